import { useEffect, useState } from "preact/hooks";
import { diffLines } from "../../../src/core/diff.ts";
import type { LineAnchor } from "../../../src/core/thread.ts";
import { linesOf } from "../state/content.ts";
import { reportUnlessDisconnected } from "../state/host.ts";

/** `undefined` while they load, and no lines for a version that is gone. */
function useLines(path: string, blob: string | null | undefined): readonly string[] | undefined {
  const [loaded, setLoaded] = useState<{ blob: string; lines: string[] }>();
  useEffect(() => {
    if (blob) linesOf(path, blob).then((lines) => setLoaded({ blob, lines: lines ?? [] }), reportUnlessDisconnected);
  }, [blob]);
  return !blob ? [] : loaded?.blob === blob ? loaded.lines : undefined;
}

function SmallDiff({ removed, added }: { removed: readonly string[]; added: readonly string[] }) {
  return (
    <pre class="small-diff">
      {removed.length > 0 && <del>{removed.map((line) => `− ${line}`).join("\n")}</del>}
      {added.length > 0 && <ins>{added.map((line) => `+ ${line}`).join("\n")}</ins>}
    </pre>
  );
}

export function SuggestedDiff({ path, anchor, lines }: { path: string; anchor: LineAnchor; lines: readonly string[] }) {
  return <SmallDiff removed={useLines(path, anchor.blob)?.slice(anchor.start, anchor.end) ?? []} added={lines} />;
}

/** What has happened to a comment's lines between its own version of the file and `now`. */
export function DiffSince({ path, anchor, now }: { path: string; anchor: LineAnchor; now?: string }) {
  const [before, after] = [useLines(path, anchor.blob), useLines(path, now)];
  if (!before || !after) return null;
  const hunks = diffLines(before, after).hunks.filter(
    (hunk) => hunk.before.start < anchor.end && hunk.before.end > anchor.start,
  );
  return (
    <>
      {hunks.map((hunk) => (
        <SmallDiff
          key={hunk.before.start}
          removed={before.slice(hunk.before.start, hunk.before.end)}
          added={after.slice(hunk.after.start, hunk.after.end)}
        />
      ))}
    </>
  );
}
