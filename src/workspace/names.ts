import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { isWorkspacePath } from "../core/paths.ts";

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

/** Splits what git prints under `-z`. One by one, since a piece of a string keeps all of it in memory. */
export function decodeRecords(output: Buffer): string[] {
  const records: string[] = [];
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start))
    records.push(decodePath(output.subarray(start, end)));
  return records;
}

/** A relative path with forward slashes and, as git has them on macOS, composed characters. */
export function gitForm(path: string): string {
  return (process.platform === "darwin" ? path.normalize() : path).replaceAll(sep, "/");
}

export function pathFrom(root: string, file: string): string {
  return gitForm(relative(root, file));
}

/** An absolute path may reach `root` through a symlink, as /tmp does on macOS. Symlinks below it stay in the path. */
export async function pathIn(root: string, file: string): Promise<string> {
  if (isWorkspacePath(pathFrom(root, file))) return pathFrom(root, file);
  for (let above = file; above !== dirname(above); above = dirname(above)) {
    const [real] = await Promise.allSettled([realpath(above)]);
    if (real.status === "fulfilled" && relative(root, real.value) === "") return pathFrom(above, file);
  }
  return pathFrom(root, file);
}

/** A path that is typed starts from the current folder, which may be reached through a symlink. */
export async function typedPath(root: string, cwd: string, typed: string): Promise<string> {
  const below = relative(cwd, resolve(cwd, typed));
  return pathIn(root, isAbsolute(typed) && below.startsWith("..") ? typed : resolve(await realpath(cwd), below));
}

/** What the state folder calls a workspace. */
export function nameOfWorkspace(root: string): string {
  return createHash("sha256").update(root).digest("hex").slice(0, 32);
}
