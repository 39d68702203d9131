import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import iconv from "iconv-lite";
import type { Content, TextContent } from "../core/protocol.ts";

/** As much of a file as git looks at to call it binary. */
const BINARY_SAMPLE = 8000;
/** How much the detector reads after the first byte that is not ASCII. More would block pi for longer. */
const DETECTOR_SAMPLE = 16_000;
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

/** What chardetng-wasm exports. Its own JavaScript needs a bundler, so package.json pins the version that has these. */
interface Chardetng {
  readonly memory: { readonly buffer: ArrayBuffer };
  /** Frees its input, and writes the address and the length of a name at `result`. */
  detect(result: number, input: number, length: number): void;
  __wbindgen_malloc(length: number): number;
  __wbindgen_free(address: number, length: number): void;
}

/** TypeScript declares it only together with the DOM. */
declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: Chardetng };
};

let chardetng: Chardetng | undefined;

function loadChardetng(): Chardetng {
  const code = readFileSync(createRequire(import.meta.url).resolve("chardetng-wasm/dist/chardetng_wasm_bg.wasm"));
  // The module's one import reports the misuse of a class that is not used here.
  const imports = { "./chardetng_wasm_bg.js": { __wbindgen_throw() {} } };
  return new WebAssembly.Instance(new WebAssembly.Module(code), imports).exports;
}

/** The encoding that Firefox's detector names. It learns nothing from the ASCII that a file starts with. */
function detect(bytes: Buffer): string {
  const first = bytes.toString("latin1").search(/[\x80-\xff]/);
  const sample = bytes.subarray(Math.max(0, first - 16), first + DETECTOR_SAMPLE);
  chardetng ??= loadChardetng();
  const { memory, __wbindgen_malloc: allocate, __wbindgen_free: free } = chardetng;
  const [result, input] = [allocate(8), allocate(sample.length)];
  sample.copy(new Uint8Array(memory.buffer), input);
  chardetng.detect(result, input, sample.length);
  const [address = 0, length = 0] = new Uint32Array(memory.buffer, result, 2);
  const name = Buffer.from(memory.buffer, address, length).toString();
  free(address, length);
  free(result, 8);
  return name;
}
