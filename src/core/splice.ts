import type { Hunk } from "./diff.ts";

/** A line as it is stored. Only a file's last can have an empty `end`. */
export interface RawLine {
  readonly text: string;
  readonly end: string;
}

export function flip({ before, after }: Hunk): Hunk {
  return { before: after, after: before };
}

/** Whether the hunks are in order, apart, and inside files of these lengths. */
export function fit(hunks: readonly Hunk[], beforeLength: number, afterLength: number): boolean {
  const ascends = (side: "before" | "after", length: number) =>
    [...hunks.flatMap((hunk) => [hunk[side].start, hunk[side].end]), length].every(
      (line, at, all) => line >= (all[at - 1] ?? 0),
    );
  return ascends("before", beforeLength) && ascends("after", afterLength);
}

/** `before` with these hunks as they are in `after`. A hunk at the end of both decides about the final newline too. */
export function splice(before: readonly RawLine[], after: readonly RawLine[], hunks: readonly Hunk[]): string {
  const pieces = hunks.flatMap((hunk, at) => [
    before.slice(hunks[at - 1]?.before.end ?? 0, hunk.before.start),
    after.slice(hunk.after.start, hunk.after.end),
  ]);
  const last = hunks.at(-1);
  const lines = [...pieces, before.slice(last?.before.end ?? 0)].flat();
  const isAtEnd = last?.before.end === before.length && last.after.end === after.length;
  const isOpenEnded = (isAtEnd ? after : before).at(-1)?.end === "";
  const usualEnd = after[(last?.after.start ?? 0) - 1]?.end || before[0]?.end || after[0]?.end || "\n";
  return lines
    .map(({ text, end }, at) => (isOpenEnded && at === lines.length - 1 ? text : text + (end || usualEnd)))
    .join("");
}
