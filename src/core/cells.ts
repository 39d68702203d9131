import { eastAsianWidth } from "get-east-asian-width";

/** Made when a name first needs it, as that takes 10 ms. */
let segmenter: Intl.Segmenter | undefined;
/** One cell a character: ASCII, and what the tree is drawn with. */
const NARROW = /^[ -~─│├└…−·←]*$/;
const EMOJI = /^\p{RGI_Emoji}$/v;
/** Terminals give a cell to Myanmar's marks and to one Arabic mark, although Unicode calls them non-spacing. */
const NO_CELL = /(?![\u1000-\u109f]|\u065f)[\p{Mn}\p{Me}\p{Default_Ignorable_Code_Point}]/u;
/** Half a flag, and what a newer Unicode may make wide. */
const TWO_CELLS = /[\p{Regional_Indicator}\p{Unassigned}]/u;

function clustersOf(text: string): string[] {
  if (NARROW.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter("en", { granularity: "grapheme" });
  return Array.from(segmenter.segment(text), (part) => part.segment);
}

/** The terminal cells that printable text takes. Where terminals disagree it errs high, since overflow crashes pi. */
export function cellsOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  let cells = 0;
  for (const cluster of clustersOf(text)) {
    if (EMOJI.test(cluster)) cells += 2;
    else {
      for (const character of cluster) {
        if (TWO_CELLS.test(character)) cells += 2;
        else if (!NO_CELL.test(character)) cells += eastAsianWidth(character.codePointAt(0) as number);
      }
    }
  }
  return cells;
}

function take(clusters: string[], width: number): string[] {
  let used = 0;
  const end = clusters.findIndex((cluster) => {
    used += cellsOf(cluster);
    return used > width;
  });
  return end < 0 ? clusters : clusters.slice(0, end);
}

/** Cuts text to `width` cells with an ellipsis, which up to `tail` cells of the text's end follow. */
export function clip(text: string, width: number, tail = 0): string {
  if (cellsOf(text) <= width) return text;
  if (width < 1) return "";
  const clusters = clustersOf(text);
  const end = take(clusters.toReversed(), Math.min(tail, width - 1))
    .reverse()
    .join("");
  return `${take(clusters, width - 1 - cellsOf(end))
    .join("")
    .trimEnd()}…${end}`;
}
