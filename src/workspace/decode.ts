import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import type { Content, TextContent } from "../core/protocol.ts";
import { detect } from "./chardetng.ts";

/** As much of a file as git looks at to call it binary. */
const BINARY_SAMPLE = 8000;
/** By byte order mark, in hex. */
const UTF_16: Partial<Record<string, string>> = { fffe: "UTF-16LE", feff: "UTF-16BE" };

/** Bytes as the editor shows them. Lines are numbered as git and the agent's tools number them. Never throws. */
export function decode(bytes: Buffer): Content {
  const size = bytes.length;
  const wide = size % 2 === 0 ? UTF_16[bytes.toString("hex", 0, 2)] : undefined;
  if (!wide && bytes.subarray(0, BINARY_SAMPLE).includes(0)) return { kind: "binary", size };
  const encoding = wide ?? (isUtf8(bytes) || bytes.toString("hex", 0, 3) === "efbbbf" ? "UTF-8" : detect(bytes));
  const raw = wide ? fromUtf16(bytes, wide) : toTextWithoutLoss(bytes, encoding);
  if (wide && raw.slice(0, BINARY_SAMPLE).includes("\0")) return { kind: "binary", size };
  const bom = raw.startsWith("\ufeff");
  const lineEnds = lineEndsOf(raw);
  // Monaco would break a line at a stray CR, and so number the rest differently.
  const text = raw.slice(bom ? 1 : 0).replace(/\r\n?/g, (end) => (end === "\r" && lineEnds !== "CR" ? "␍" : "\n"));
  return { kind: "text", size, text, encoding, bom, lineEnds };
}

/** Keeps half a surrogate pair as it is, where decoders give one sign for all. */
function fromUtf16(bytes: Buffer, encoding: string): string {
  return (encoding === "UTF-16BE" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le");
}

/** Not `TextDecoder`: Node's lacks the Korean and Hong Kong characters that Windows writes. */
function toText(bytes: Buffer, encoding: string): string {
  return encoding === "UTF-8" ? bytes.toString() : iconv.decode(bytes, encoding, { stripBOM: false });
}

/** A decoder gives one sign for all invalid bytes, which would hide a change in them. Their words are spelled out. */
function toTextWithoutLoss(bytes: Buffer, encoding: string): string {
  const text = toText(bytes, encoding);
  if (!text.includes("\ufffd") || isUtf8(bytes)) return text;
  // In every encoding that the detector names, a byte below "0" is a character of its own.
  return bytes.toString("latin1").replace(/[0-\xff]+/g, (word) => {
    if (!/[\x80-\xff]/.test(word)) return word;
    const decoded = toText(Buffer.from(word, "latin1"), encoding);
    if (!decoded.includes("\ufffd")) return decoded;
    const mark = decoded.startsWith("\ufeff") ? "\ufeff" : "";
    return mark + word.slice(mark ? 3 : 0).replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  });
}

function lineEndsOf(text: string): TextContent["lineEnds"] {
  if (text.includes("\r\n")) return /(?<!\r)\n/.test(text) ? "mixed" : "CRLF";
  if (text.includes("\n")) return "LF";
  return text.includes("\r") ? "CR" : null;
}
