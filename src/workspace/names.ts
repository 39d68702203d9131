import { isUtf8 } from "node:buffer";
import { realpath } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";

// File names are bytes. In a name that is not UTF-8, each high byte becomes a lone surrogate, which no valid name
// contains and JSON keeps. So every path is a string, and goes back to the same bytes.
const ESCAPED = 0xdc00;

export function decodePath(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const decodeName = (latin1: string) => {
    const name = Buffer.from(latin1, "latin1");
    return isUtf8(name) ? name.toString() : String.fromCharCode(...Array.from(name, escapeByte));
  };
  return bytes.toString("latin1").split("/").map(decodeName).join("/");
}

function escapeByte(byte: number): number {
  return byte < 0x80 ? byte : ESCAPED + byte;
}

export function encodePath(path: string): Buffer {
  if (path.isWellFormed()) return Buffer.from(path);
  return Buffer.concat(
    Array.from(path, (character) =>
      character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - ESCAPED),
    ),
  );
}

/** A path as git reads it from a line of its input. */
export function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\n")}"`;
}

/** Splits what git prints under `-z`. */
export function decodeRecords(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split("\0").slice(0, -1);
  const records = output.toString("latin1").split("\0").slice(0, -1);
  return records.map((record) => decodePath(Buffer.from(record, "latin1")));
}

/** With forward slashes on every platform. */
export function pathFrom(root: string, file: string): string {
  return relative(root, file).replaceAll(sep, "/");
}

/** A path that is typed starts from the current folder, which may be reached through a symlink. */
export async function typedPath(root: string, cwd: string, typed: string): Promise<string> {
  return pathFrom(root, resolve(await realpath(cwd), relative(cwd, resolve(cwd, typed))));
}
