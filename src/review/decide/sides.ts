import type { Choice } from "../../core/protocol.ts";
import { printablePath } from "../../core/text.ts";
import { type Entry, hasBytes } from "../../core/version.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { FileState } from "../../workspace/writer.ts";
import type { Blobs } from "../views/blobs.ts";

/** Throws for a version that cannot be written. */
export async function stateOf(
  blobs: Blobs,
  path: string,
  entry: Entry,
  form: "stored" | "working",
): Promise<FileState | null> {
  if (entry === null) return null;
  const bytes = hasBytes(entry) && (await blobs.bytes(path, entry.id, entry.mode === "symlink" ? "stored" : form));
  if (!bytes)
    throw new Error(`That version of ${printablePath(path)} is too large, gone or not a file. Nothing was changed.`);
  return { bytes, mode: entry.mode };
}

/** Both versions of a file as they would be on disk. */
export async function sidesOf(
  workspace: Workspace,
  blobs: Blobs,
  { path, from = path, before, after }: Choice,
  withAfter = true,
): Promise<{ before: FileState | null; after: FileState | null }> {
  const [left, right] = await Promise.all([
    stateOf(blobs, from, before, "working"),
    withAfter ? stateOf(blobs, path, after, "working") : null,
  ]);
  // Under `autocrlf=input` git takes CRLF away, and does not put it back.
  const lacksEnds = left && after?.cleanId && !left.bytes.includes("\r") && !left.bytes.includes(0);
  const lostItsEnds =
    lacksEnds &&
    !(await workspace.attributesOf(path)).converted &&
    (await workspace.ownerOf(path).repository.convertsOnlyInput());
  if (!lostItsEnds) return { before: left, after: right };
  return {
    before: { ...left, bytes: Buffer.from(left.bytes.toString("latin1").replaceAll("\n", "\r\n"), "latin1") },
    after: right,
  };
}

export function noHunks(): Error {
  return new Error("An added or deleted file has no hunks. Act on the whole file.");
}
