import { diffArrays } from "diff";

/** Lines counted from zero; `end` is the first line outside. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Hunk {
  readonly before: Range;
  readonly after: Range;
}

export interface LineDiff {
  readonly hunks: Hunk[];
  /** False when the budget ran out, so that a hunk covers unchanged lines too. */
  readonly minimal: boolean;
}

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
}

/** Search time grows with the square of this. At 800 it stays within a frame. */
const EDIT_BUDGET = 800;

export function lengthOf(range: Range): number {
  return range.end - range.start;
}

export function diffLines(before: readonly string[], after: readonly string[]): LineDiff {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shortest && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;

  // A line that only one side has can match nothing. Leaving those out makes a rewrite as cheap as a small edit.
  const left = before.slice(head, before.length - tail);
  const right = after.slice(head, after.length - tail);
  const leftShared = sharedLines(left, right, head);
  const rightShared = sharedLines(right, left, head);
  const parts = diffArrays(leftShared.lines, rightShared.lines, { maxEditLength: EDIT_BUDGET });

  const hunks: Hunk[] = [];
  let nextLeft = head;
  let nextRight = head;
  const matched = (leftLine: number, rightLine: number) => {
    if (leftLine > nextLeft || rightLine > nextRight) {
      hunks.push({ before: { start: nextLeft, end: leftLine }, after: { start: nextRight, end: rightLine } });
    }
    nextLeft = leftLine + 1;
    nextRight = rightLine + 1;
  };
  let i = 0;
  let j = 0;
  for (const { added, removed, count } of parts ?? []) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let n = 0; n < count; n++) matched(leftShared.numbers[i++] as number, rightShared.numbers[j++] as number);
  }
  matched(before.length - tail, after.length - tail);
  return { hunks, minimal: parts !== undefined };
}

function sharedLines(side: string[], other: string[], offset: number): { lines: string[]; numbers: number[] } {
  const present = new Set(other);
  const lines: string[] = [];
  const numbers: number[] = [];
  side.forEach((line, index) => {
    if (!present.has(line)) return;
    lines.push(line);
    numbers.push(offset + index);
  });
  return { lines, numbers };
}
