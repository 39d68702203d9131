import { randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { chmod, mkdir, rm, rmdir, symlink, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, hasCode } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { folderOf, isWorkspacePath, joinPath } from "../core/paths.ts";
import { printablePath } from "../core/text.ts";
import type { Version } from "../core/version.ts";
import { DiskReader, stampOf } from "./capture.ts";
import { mapPaced } from "./pace.ts";
import { replace } from "./replace.ts";
import type { Workspace } from "./workspace.ts";

// The only code that writes into the user's project.

export interface FileState {
  readonly bytes: Buffer;
  readonly mode: Version["mode"];
  /** Without them, those of the file that is replaced apply, or the default. */
  readonly permissions?: number;
}

/** A path as it was just read. */
export interface Present {
  readonly state: FileState | null;
  readonly stamp: string | null;
}

export interface Write {
  readonly path: string;
  readonly present: Present;
  readonly wanted: FileState | null;
}

class ChangedMeanwhile extends Error {}

/** `null` for what could not be put back once overwritten. `like` is its mode where the disk cannot express one. */
export async function readPresent(reader: DiskReader, path: string, like: Version | null): Promise<Present | null> {
  const stats = reader.stat(path);
  const {
    capture: { entry, size },
    bytes: read,
  } = await reader.capture(path, like);
  if (entry === null) return { state: null, stamp: null };
  const bytes = entry.mode === "opaque" || size > LIMITS.content ? null : (read ?? (await reader.read(path)));
  return (
    stats && bytes && { state: { bytes, mode: entry.mode, permissions: stats.mode & 0o7777 }, stamp: stampOf(stats) }
  );
}

/**
 * Writes all or nothing. Returns the path of a file that has changed since it was read, if there is one.
 * If putting back fails too, the error says so with `isPartial`.
 */
export async function writeAll(workspace: Workspace, writes: readonly Write[]): Promise<string | null> {
  const done: Write[] = [];
  let failure: { path: string; cause: unknown } | undefined;
  const attempt = async (write: Write) => {
    if (failure) return;
    await put(workspace, write.path, write.wanted, write.present).then(
      () => done.push(write),
      (cause) => (failure ??= { path: write.path, cause }),
    );
  };
  // Deletions go first, since a file may take the place of a folder, or the reverse.
  const { deletions = [], others = [] } = Object.groupBy(writes, ({ wanted }) => (wanted ? "others" : "deletions"));
  for (const some of [deletions, others]) await mapPaced(some, attempt);
  if (!failure) return null;

  const { path, cause } = failure;
  const stuck: string[] = [];
  for (const write of done.reverse())
    await put(workspace, write.path, write.present.state).catch(() => stuck.push(write.path));
  if (cause instanceof ChangedMeanwhile && stuck.length === 0) return path;
  const outcome =
    stuck.length === 0 ? "Nothing was changed." : `Undo puts back ${stuck.map(printablePath).join(", ")}.`;
  const message = `Cannot write ${printablePath(path)} (${causeOf(cause)}). ${outcome}`;
  throw Object.assign(new Error(message, { cause }), { isPartial: stuck.length > 0 });
}

async function put(workspace: Workspace, path: string, state: FileState | null, expected?: Present): Promise<void> {
  if (!isWorkspacePath(path)) throw new Error("it is outside the workspace");
  const location = workspace.locate(path);
  const checked = () => {
    const stats = new DiskReader(workspace).stat(path);
    if (expected && (stats && !stats.isDirectory() ? stampOf(stats) : null) !== expected.stamp)
      throw new ChangedMeanwhile("it has changed");
    return stats;
  };
  if (state === null) {
    if (checked()) await unlink(location);
    return removeEmpty(workspace, folderOf(path));
  }
  await makeFolder(workspace, folderOf(path));
  const staged = workspace.locate(joinPath(folderOf(path), `.review-loop-${randomBytes(6).toString("hex")}`));
  try {
    await stage(workspace, path, staged, state, expected?.state);
    // Removing a folder fails unless it is empty.
    await replace(staged, location, async () => checked()?.isDirectory() && rmdir(location));
  } catch (error) {
    await rm(staged, { force: true });
    throw error;
  }
}

async function stage(
  workspace: Workspace,
  path: string,
  staged: Buffer,
  state: FileState,
  old?: FileState | null,
): Promise<void> {
  const { symlinks } = await workspace.ownerOf(path).repository.diskSupport();
  if (state.mode === "symlink" && symlinks) return symlink(state.bytes, staged);
  const isExecutable = state.mode === "executable";
  const kept = old?.mode === "symlink" ? undefined : old?.permissions;
  // Whoever may read it may run it, as in git.
  const switched = kept && (isExecutable ? kept | ((kept & 0o444) >> 2) : kept & ~0o111);
  const permissions = state.permissions ?? (old?.mode === state.mode ? kept : switched);
  await writeFile(staged, state.bytes, {
    flag: "wx",
    mode: permissions ?? (isExecutable ? 0o777 : 0o666),
  });
  if (permissions !== undefined) await chmod(staged, permissions);
}

/** Step by step, so that it never follows a symlink. */
async function makeFolder(workspace: Workspace, folder: string): Promise<void> {
  if (folder === "") return;
  await makeFolder(workspace, folderOf(folder));
  const stats = lstatSync(workspace.locate(folder), { throwIfNoEntry: false });
  // Recursive only because another write may be making it too. What is above it stands.
  if (!stats) await mkdir(workspace.locate(folder), { recursive: true });
  else if (!stats.isDirectory())
    throw new Error(`${printablePath(folder)} is ${stats.isSymbolicLink() ? "a symlink" : "no folder"}`);
}

/** As git does, but for the folder that the agent works in. */
async function removeEmpty(workspace: Workspace, folder: string): Promise<void> {
  if (folder === "" || join(workspace.root, folder) === process.cwd()) return;
  try {
    await rmdir(workspace.locate(folder));
  } catch (error) {
    if (hasCode(error, "ENOTEMPTY", "EEXIST", "ENOENT", "ENOTDIR", "EBUSY", "EACCES", "EPERM")) return;
    throw error;
  }
  await removeEmpty(workspace, folderOf(folder));
}
