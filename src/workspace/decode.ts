import { isUtf8 } from "node:buffer";
import { detect } from "chardet";
import type { Content, TextContent } from "../core/protocol.ts";

/** As much of a file as git looks at to call it binary. */
const SAMPLE = 8000;
/** chardet knows these, and `TextDecoder` does not. */
const UNDECODABLE = /^(UTF-32|ISO-2022-(KR|CN))/;

/** Bytes as the editor shows them. Lines are numbered as git and the agent's tools number them. */
export function decode(bytes: Buffer): Content {
  const size = bytes.length;
  const sample = bytes.subarray(0, SAMPLE);
  const encoding = isUtf8(bytes) ? "UTF-8" : detect(sample.includes(0) ? sample : aroundFirstHighByte(bytes));
  if (encoding === null || UNDECODABLE.test(encoding) || (sample.includes(0) && !encoding.startsWith("UTF-16")))
    return { kind: "binary", size };
  const raw = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  const bom = raw.startsWith("\ufeff");
  // Without its mark, UTF-16 cannot be told from other data that has zero bytes.
  if (sample.includes(0) && !bom) return { kind: "binary", size };
  const lineEnds = lineEndsOf(raw);
  // Monaco would break a line at a stray CR, and so number the rest differently.
  const text = raw.slice(bom ? 1 : 0).replace(/\r\n?/g, (end) => (end === "\r" && lineEnds !== "CR" ? "␍" : "\n"));
  return { kind: "text", size, text, encoding, bom, lineEnds };
}

/** Detection is slow, and learns nothing from ASCII. */
function aroundFirstHighByte(bytes: Buffer): Buffer {
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - SAMPLE / 2);
  return bytes.subarray(start, start + SAMPLE);
}

function lineEndsOf(text: string): TextContent["lineEnds"] {
  if (text.includes("\r\n")) return /(?<!\r)\n/.test(text) ? "mixed" : "CRLF";
  if (text.includes("\n")) return "LF";
  return text.includes("\r") ? "CR" : null;
}
