import { diffLines, type Hunk, lengthOf } from "./diff.ts";

export interface Merged<T> {
  readonly result: T;
  /** False if some of the changes were left out. */
  readonly whole: boolean;
}

/**
 * Applies to `onto` the changes from `before` to `after`. A change is left out where `onto` has changed the same
 * lines differently, or has put lines in the same place, so that their order would be a guess.
 */
export function mergeLines(
  before: readonly string[],
  after: readonly string[],
  onto: readonly string[],
): Merged<string[]> {
  const own = diffLines(before, onto).hunks;
  const pieces: (readonly string[])[] = [];
  let whole = true;
  let copied = 0;
  let next = 0;
  let shift = 0;
  for (const hunk of diffLines(before, after).hunks) {
    let other = own[next];
    for (; other && other.before.start < hunk.before.start && !collide(hunk, other); other = own[++next]) {
      shift = other.after.end - other.before.end;
    }
    const lines = after.slice(hunk.after.start, hunk.after.end);
    if (other && collide(hunk, other)) {
      const isSameSpot = other.before.start === hunk.before.start && other.before.end === hunk.before.end;
      whole &&= isSameSpot && onto.slice(other.after.start, other.after.end).join("\n") === lines.join("\n");
      continue;
    }
    pieces.push(onto.slice(copied, hunk.before.start + shift), lines);
    copied = hunk.before.end + shift;
  }
  return { result: [...pieces, onto.slice(copied)].flat(), whole };
}

/** An insertion has no lines of its own to go by, so it also collides with what it touches. */
function collide({ before: a }: Hunk, { before: b }: Hunk): boolean {
  const reach = lengthOf(a) === 0 || lengthOf(b) === 0 ? 1 : 0;
  return a.start < b.end + reach && b.start < a.end + reach;
}
