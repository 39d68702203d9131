import iconv from "iconv-lite";
import { placeIn } from "../../core/anchor.ts";
import { suggestionIn } from "../../core/conversation.ts";
import { lengthOf } from "../../core/diff.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Thread } from "../../core/thread.ts";
import type { Version } from "../../core/version.ts";
import { decode } from "../../workspace/decode.ts";
import type { Blobs } from "../views/blobs.ts";
import { applyHunks } from "./hunks.ts";

/** The file with a comment's suggestion in it, in its own encoding and line ends. `null` if those lines have changed. */
export async function withSuggestion(
  thread: Thread,
  path: string,
  version: Version,
  bytes: Buffer,
  blobs: Blobs,
): Promise<Buffer | null> {
  const lines = suggestionIn(thread)?.lines;
  const anchor = thread.anchor?.lines;
  const content = decode(bytes);
  if (!lines || anchor?.side !== "current" || content.kind !== "text")
    throw new Error("That comment has no suggestion to apply.");
  const place = await placeIn(anchor, version, (id) => blobs.lines(path, id, LIMITS.content));
  if (place.outdated || lengthOf(place) !== lengthOf(anchor)) return null;
  const isCrlf =
    content.lineEnds === "CRLF" ||
    (content.lineEnds === "mixed" && bytes.toString("latin1").split("\n")[place.start]?.endsWith("\r"));
  const end = isCrlf ? "\r\n" : content.lineEnds === "CR" ? "\r" : "\n";
  // The line before it gives the splice the file's line end and final newline, even if the suggestion is empty.
  const text =
    (content.bom ? "\ufeff" : "") +
    ["-", ...lines].join(end) +
    (content.text.endsWith("\n") || lines.at(-1) === "" ? end : "");
  const source = Buffer.from(iconv.encode(text, content.encoding));
  if (iconv.decode(source, content.encoding, { stripBOM: false }) !== text) {
    throw new Error(`The suggestion has characters that the file's encoding, ${content.encoding}, lacks.`);
  }
  return applyHunks(bytes, source, [{ before: place, after: { start: 1, end: lines.length + 1 } }], content);
}
