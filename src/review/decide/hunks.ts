import { isAscii } from "node:buffer";
import type { Hunk } from "../../core/diff.ts";
import type { TextContent } from "../../core/protocol.ts";
import { fit, type RawLine, splice } from "../../core/splice.ts";
import { decode } from "../../workspace/decode.ts";

/** `before` with these hunks as they are in `after`. It moves bytes, in the lines that the editor numbered.
 * `b` says how `after` is encoded. */
export function applyHunks(before: Buffer, after: Buffer, hunks: readonly Hunk[], b = decode(after)): Buffer {
  const a = decode(before);
  if (a.kind !== "text" || b.kind !== "text") throw new Error("Only text has hunks. Act on the whole file.");
  const family = ({ encoding }: TextContent) => (encoding.startsWith("UTF") ? encoding : "legacy");
  const isWide = [a, b].some(({ encoding }) => encoding.startsWith("UTF-16"));
  const mixes = family(a) !== family(b) && (isWide || !(isAscii(before) || isAscii(after)));
  if (mixes || (a.lineEnds && b.lineEnds && (a.lineEnds === "CR") !== (b.lineEnds === "CR"))) {
    throw new Error(
      "The two versions differ in encoding or line ends, so their lines do not mix. Act on the whole file.",
    );
  }
  // In either form, a character stands for its own bytes alone.
  const form = isWide ? "utf16le" : "latin1";
  const ordered = (bytes: Buffer) => (a.encoding === "UTF-16BE" ? Buffer.from(bytes).swap16() : bytes);
  const markOf = ({ bom }: TextContent) => (!bom ? "" : isWide ? "\ufeff" : "\xef\xbb\xbf");
  const linesOf = (bytes: Buffer, content: TextContent): RawLine[] => {
    const parts = ordered(bytes)
      .toString(form)
      .slice(markOf(content).length)
      .split(content.lineEnds === "CR" ? /(\r)/ : /(\r?\n)/);
    return parts.flatMap((text, at) =>
      at % 2 === 1 || (text === "" && at === parts.length - 1) ? [] : { text, end: parts[at + 1] ?? "" },
    );
  };
  const [target, source] = [linesOf(before, a), linesOf(after, b)];
  if (!fit(hunks, target.length, source.length)) throw new Error("Those hunks are not in these versions of the file.");
  // Between files that each have one kind of line end, lines take that of their new file.
  const adapts = a.lineEnds && a.lineEnds !== "mixed" && b.lineEnds !== "mixed";
  const lines = adapts ? source.map(({ text, end }) => ({ text, end: end && (target[0]?.end ?? end) })) : source;
  return ordered(Buffer.from(markOf(a) + splice(target, lines, hunks), form));
}
