import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** How much the detector reads after the first byte that is not ASCII. More would block pi for longer. */
const DETECTOR_SAMPLE = 16_000;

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
export function detect(bytes: Buffer): string {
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
