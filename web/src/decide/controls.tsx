import { Check, RotateCcw } from "lucide";
import type { Hunk } from "../../../src/core/diff.ts";
import type { Surface } from "../diff/surface.ts";
import { Icon, IconButton, once } from "../ui/icon.tsx";
import { acceptFile, acceptHunk, revertHunk, revertShown } from "./commands.ts";
import { currentHunk, hunks, powers, setUnticked, toggleTick, unticked } from "./hunks.ts";
import "./decide.css";

export function FileButtons() {
  const { accept, revert } = powers.value;
  return (
    <>
      {revert && (
        <button type="button" title="Put the file back as it is on the left (D)" onClick={once(() => revertShown())}>
          <Icon icon={RotateCcw} size={13} />
          Revert file
        </button>
      )}
      {accept && (
        <button
          type="button"
          class="strong"
          title="Mark it as reviewed, and go to the next (m)"
          onClick={once(acceptFile)}
        >
          <Icon icon={Check} size={13} />
          Accept file
        </button>
      )}
    </>
  );
}

function controlOf(hunk: Hunk, number: number, surface: Surface) {
  const place = surface.placeOf(hunk);
  if (!place) return null;
  const { top, bottom, left, right } = place;
  const line = surface.pointed.value;
  const isPointed = line >= hunk.after.start - 1 && line <= hunk.after.end;
  return (
    <div
      key={number}
      class={`hunk ${hunk === currentHunk.value ? "current" : ""} ${isPointed ? "pointed" : ""}`}
      style={{ top: `${top}px`, left: `${left}px`, width: `${right - left}px` }}
    >
      <input
        type="checkbox"
        aria-label={`Keep hunk ${number}`}
        title="Keep this hunk (x)"
        checked={!unticked.value.includes(hunk)}
        onChange={() => {
          surface.select(hunk);
          toggleTick(hunk);
        }}
      />
      {unticked.value.includes(hunk) && <span class="veil" style={{ height: `${bottom - top}px` }} />}
      <div hidden={powers.value.tick}>
        <IconButton icon={RotateCcw} label={`Revert hunk ${number}`} keys="d" onClick={once(() => revertHunk(hunk))} />
        {powers.value.accept && (
          <IconButton icon={Check} label={`Accept hunk ${number}`} keys="y" onClick={once(() => acceptHunk(hunk))} />
        )}
      </div>
    </div>
  );
}

/** Over the diff: each hunk's tick and buttons, and what to do once a tick is off. */
export function HunkControls({ surface }: { surface: Surface }) {
  void surface.layouts.value;
  const out = unticked.value.length;
  return (
    <div>
      {hunks.value.map((hunk, index) => controlOf(hunk, index + 1, surface))}
      {out > 0 && !powers.value.tick && (
        <div class="tick-bar">
          <button type="button" class="quiet" onClick={() => setUnticked([])}>
            All
          </button>
          <button type="button" class="quiet" onClick={() => setUnticked(hunks.value)}>
            None
          </button>
          <button type="button" class="strong" onClick={once(() => revertShown(unticked.value))}>
            Keep {hunks.value.length - out}, revert {out}
          </button>
        </div>
      )}
    </div>
  );
}
