import type { editor } from "monaco-editor/editor";
import type { Hunk, Range } from "../../../src/core/diff.ts";
import type { DiffDocument } from "./document.ts";

/** An end of 0 marks an empty side, which comes after the line that it starts on. */
function rangeOf(first: number, last: number): Range {
  return last === 0 ? { start: first, end: first } : { start: first - 1, end: last };
}

/** The regions that Monaco draws, in the document's lines. None while its diff is that of an earlier version. */
export function hunksOf(
  changes: readonly editor.ILineChange[],
  { before, after }: DiffDocument,
  isTrimmed: boolean,
): Hunk[] {
  if (!before || !after) return [];
  const hunks = changes.map((change) => {
    const a = rangeOf(change.originalStartLineNumber, change.originalEndLineNumber);
    const b = rangeOf(change.modifiedStartLineNumber, change.modifiedEndLineNumber);
    if (a.end <= before.length && b.end <= after.length) return { before: a, after: b };
    // A model has an empty line after the final newline, which Monaco may match with a real one.
    const back = a.start > before.length || b.start > after.length ? 1 : 0;
    return {
      before: { start: a.start - back, end: before.length },
      after: { start: b.start - back, end: after.length },
    };
  });
  const between = (lines: readonly string[], side: keyof Hunk, at: number) =>
    lines
      .slice(hunks[at - 1]?.[side].end ?? 0, hunks[at]?.[side].start)
      .map((line) => `${isTrimmed ? line.trim() : line}\n`)
      .join("");
  const isCurrent = [...hunks, undefined].every(
    (_, at) => between(before, "before", at) === between(after, "after", at),
  );
  return isCurrent ? hunks : [];
}
