import { diffLines, lengthOf, type Range } from "./diff.ts";
import type { LineAnchor } from "./thread.ts";
import { type Entry, hasBytes } from "./version.ts";

/** Where a comment's lines are in some version of its file. */
export interface Place extends Range {
  /** The lines were rewritten or removed, and the range is only the nearest spot. */
  readonly outdated: boolean;
}

const QUOTE_LINES = 6;
const QUOTE_WIDTH = 200;

/** A short excerpt of the lines, for people and agents to recognise them by. */
export function quoteOf(lines: readonly string[], range: Range): string {
  const all = lines.slice(range.start, range.end);
  const kept = all.length > QUOTE_LINES ? [...all.slice(0, QUOTE_LINES - 2), "…", ...all.slice(-1)] : all;
  return kept
    .map((line) => (line.length > QUOTE_WIDTH ? `${line.slice(0, QUOTE_WIDTH).replace(/\p{Cs}$/u, "")}…` : line))
    .join("\n");
}

/** Maps lines of `before` to `after`. Either is `null` when that version is gone or is not text. */
export function follow(range: Range, before: readonly string[] | null, after: readonly string[] | null): Place {
  if (before === null || after === null) return { start: range.start, end: range.end, outdated: true };
  let { start, end } = range;
  for (const hunk of diffLines(before, after).hunks) {
    if (hunk.before.start >= range.end) break;
    const growth = lengthOf(hunk.after) - lengthOf(hunk.before);
    if (hunk.before.end <= range.start) start += growth;
    else if (lengthOf(hunk.before) > 0) {
      const into = Math.min(range.start - hunk.before.start, Math.max(0, lengthOf(hunk.after) - 1));
      const nearest = Math.max(0, Math.min(into < 0 ? start : hunk.after.start + into, after.length - 1));
      return moved(range, before, after) ?? { start: nearest, end: nearest + 1, outdated: true };
    }
    end += growth;
  }
  return { start, end, outdated: false };
}

/** A diff shows a move as a removal. It is the same code only if it stands exactly once in each version. */
function moved(range: Range, before: readonly string[], after: readonly string[]): Place | null {
  const block = `\n${before.slice(range.start, range.end).join("\n")}\n`;
  const start = onlyOccurrence(block, before) === null ? null : onlyOccurrence(block, after);
  return start === null ? null : { start, end: start + lengthOf(range), outdated: false };
}

function onlyOccurrence(block: string, lines: readonly string[]): number | null {
  const text = `\n${lines.join("\n")}\n`;
  const at = text.indexOf(block);
  if (lines.length === 0 || at < 0 || text.includes(block, at + 1)) return null;
  return text.slice(0, at).split("\n").length - 1;
}

/** One-based and inclusive, as people count: `7` or `7-9`. */
export function lineLabel({ start, end }: Range): string {
  return end - start > 1 ? `${start + 1}-${end}` : `${start + 1}`;
}

/** Where an anchor is in `entry`. `linesOf` gives a blob's lines, or `null` where it has none. */
export async function placeIn(
  anchor: LineAnchor,
  entry: Entry,
  linesOf: (blob: string) => Promise<readonly string[] | null>,
): Promise<Place> {
  if (anchor.blob === null || !hasBytes(entry)) return follow(anchor, null, null);
  if (anchor.blob === entry.id) return { start: anchor.start, end: anchor.end, outdated: false };
  const [before, after] = await Promise.all([linesOf(anchor.blob), linesOf(entry.id)]);
  return follow(anchor, before, after);
}
