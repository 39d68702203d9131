import { createHash, type Hash } from "node:crypto";
import type { Version } from "../core/version.ts";

export const MODE_DIGITS = { file: "100644", executable: "100755", symlink: "120000", repository: "160000" } as const;

const MODES = new Map(Object.entries(MODE_DIGITS).map(([mode, digits]) => [digits as string, mode as Version["mode"]]));

export function modeOfDigits(digits: string): Version["mode"] {
  return MODES.get(digits) ?? "file";
}

/** What precedes a blob's bytes, both in its hash and in its loose object. */
export function blobHeader(size: number): Buffer {
  return Buffer.from(`blob ${size}\0`);
}

/** A hash that yields a blob id once it has been fed `size` bytes. */
export function blobHash(algorithm: string, size: number): Hash {
  return createHash(algorithm).update(blobHeader(size));
}
