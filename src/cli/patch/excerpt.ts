import type { StructuredPatchHunk } from "diff";
import { LIMITS } from "../../core/limits.ts";
import { UNKNOWN_LINE } from "../../core/proposal.ts";

// A file that is not at hand stands as its hunks' lines, at their own numbers, with a filler for every other line.

const FILLER = Buffer.from(UNKNOWN_LINE).toString("latin1");

interface Line {
  text?: string;
  isOpenEnded?: boolean;
}

/** Both versions, from the hunks of each patch in turn. Nothing if the patches do not follow from each other. */
export function excerptOf(patches: readonly (readonly StructuredPatchHunk[])[]): [Buffer, Buffer] | undefined {
  const base: Line[] = [];
  let now: Line[] = [];
  for (const hunks of patches) {
    const next: Line[][] = [];
    let at = 0;
    for (const { oldStart, oldLines, lines } of hunks) {
      if (oldStart > LIMITS.patchLines || oldStart - 1 < at) return undefined;
      while (now.length < oldStart - 1 + oldLines) now.push(base[base.push({}) - 1] as Line);
      const kept = now.slice(at, oldStart - 1);
      at = oldStart - 1;
      let last: Line = {};
      for (const line of lines) {
        if (line.startsWith("\\")) last.isOpenEnded = true;
        else {
          last = line.startsWith("+") ? {} : (now[at++] as Line);
          last.text ??= line.slice(1);
          if (last.text !== line.slice(1)) return undefined;
          if (!line.startsWith("-")) kept.push(last);
        }
      }
      next.push(kept);
    }
    now = [...next, now.slice(at)].flat();
  }
  const bytesOf = (lines: Line[]) =>
    Buffer.from(lines.map(({ text = FILLER, isOpenEnded }) => (isOpenEnded ? text : `${text}\n`)).join(""), "latin1");
  return [bytesOf(base), bytesOf(now)];
}

/** The parts of a hunk between its fillers, which would fit no real file. */
export function withoutFillers(hunk: StructuredPatchHunk): StructuredPatchHunk[] {
  let part = { ...hunk, oldLines: 0, newLines: 0, lines: [] as string[] };
  const parts = [part];
  for (const line of hunk.lines) {
    if (line === ` ${FILLER}`) {
      const [oldStart, newStart] = [part.oldStart + part.oldLines + 1, part.newStart + part.newLines + 1];
      part = { oldStart, newStart, oldLines: 0, newLines: 0, lines: [] };
      parts.push(part);
      continue;
    }
    part.lines.push(line);
    if (/^[ -]/.test(line)) part.oldLines++;
    if (/^[ +]/.test(line)) part.newLines++;
  }
  return parts.filter(({ lines }) => lines.some((line) => /^[+-]/.test(line)));
}
