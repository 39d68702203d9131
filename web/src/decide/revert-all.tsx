import { signal, useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { SAME_TURN_WARNING } from "../../../src/core/feedback.ts";
import type { Choice, PlannedRevert } from "../../../src/core/protocol.ts";
import { plural, printablePath } from "../../../src/core/text.ts";
import { ask } from "../state/host.ts";
import { showError } from "../state/toasts.ts";
import { Dialog } from "../ui/dialog.tsx";
import { useVirtualRows } from "../ui/use-virtual-rows.ts";
import { revert } from "./commands.ts";

const ROW_HEIGHT = 30;
/** Fixed when the dialog opens, so that what is confirmed is what was listed. */
const plan = signal<readonly PlannedRevert[] | null>(null);

export function askToRevertAll(): void {
  ask({ type: "plan-revert" }).then((files) => {
    plan.value = files.toSorted((a, b) => Number(a.whose === "agent") - Number(b.whose === "agent"));
  }, showError);
}

function close(): void {
  plan.value = null;
}

function Row({ file, chosen, choose }: { file: PlannedRevert; chosen?: Choice; choose: (choice?: Choice) => void }) {
  const { choice, whose, agentOnly } = file;
  const path = printablePath(choice.path);
  return (
    <>
      <label title={path}>
        <input
          type="checkbox"
          disabled={whose === "fixed"}
          checked={chosen !== undefined}
          onChange={() => choose(chosen ? undefined : (agentOnly ?? choice))}
        />
        <span>{path}</span>
      </label>
      {chosen?.before === null && <span class="tag error">deletes it</span>}
      {whose === "fixed" && <span class="tag">too large, or not a file</span>}
      {whose === "mixed" && <span class="tag warning">changed outside any turn</span>}
      {agentOnly && (
        <select
          aria-label={`How far to revert ${path}`}
          value={chosen === choice ? "all" : "agent"}
          onChange={({ currentTarget }) => choose(currentTarget.value === "all" ? choice : agentOnly)}
        >
          <option value="agent">Only the agent's edits</option>
          <option value="all">Everything</option>
        </select>
      )}
    </>
  );
}

function Files({ files }: { files: readonly PlannedRevert[] }) {
  const chosen = useSignal(new Map(files.map((file) => [file, file.whose === "agent" ? file.choice : undefined])));
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualRows(scroller, files.length, ROW_HEIGHT);
  const choices = [...chosen.value.values()].filter((choice) => choice !== undefined);
  return (
    <div class="revert-all">
      <p class="muted">Ticked files go back to their reviewed state, and Undo brings them back. {SAME_TURN_WARNING}</p>
      <div class="files" ref={scroller} style={{ height: `${files.length * ROW_HEIGHT}px` }}>
        <div style={{ height: `${rows.getTotalSize()}px` }}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const file = files[index] as PlannedRevert;
            const choose = (choice?: Choice) => {
              chosen.value = new Map(chosen.value).set(file, choice);
            };
            return (
              <div key={index} style={{ top: `${start}px`, height: `${ROW_HEIGHT}px` }}>
                <Row file={file} chosen={chosen.value.get(file)} choose={choose} />
              </div>
            );
          })}
        </div>
      </div>
      <footer>
        <span class="spacer" />
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button
          type="button"
          class="strong"
          disabled={choices.length === 0}
          onClick={() => revert(choices).then(close)}
        >
          Revert {plural(choices.length, "file")}
        </button>
      </footer>
    </div>
  );
}

export function RevertAll() {
  return (
    plan.value && (
      <Dialog title="Revert all" onClose={close}>
        <Files files={plan.value} />
      </Dialog>
    )
  );
}
