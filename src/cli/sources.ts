import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { causeOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { baseAt, compare, lookUp, type Snapshot, snapshotOf } from "../core/snapshot.ts";
import { printablePath } from "../core/text.ts";
import { hasBytes } from "../core/version.ts";
import { type Intake, tooLarge } from "../review/proposal/intake.ts";
import type { Submission } from "../review/proposal/submission.ts";
import type { ChangeReader } from "../review/views/change-reader.ts";
import { pathFrom, typedPath } from "../workspace/names.ts";
import { mapPaced } from "../workspace/pace.ts";
import { resolveRange, resolveRevision } from "../workspace/revisions.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { FileState } from "../workspace/writer.ts";
import { CWD } from "./places.ts";

// What `review-loop review` can open, but for patches.

function entryIn(snapshot: Snapshot, { commits }: Workspace) {
  return async (path: string) => (await lookUp(snapshot, [path], commits))(path);
}

export async function fromWorktree(reader: ChangeReader, base: string | undefined): Promise<Submission> {
  const { workspace, blobs, turnStore } = reader;
  const survey = await workspace.survey({ listsIndex: true });
  const { committed } = survey.position;
  const isHead = base === undefined || base === "HEAD";
  const from = isHead ? committed : baseAt(await resolveRevision(workspace.top.git, base), committed.inner);
  const disk = await reader.snapshot(survey);
  const changes = await compare(snapshotOf(from), disk, workspace.commits);
  const start = workspace.isPlain ? "this folder's first capture" : (base ?? "HEAD");
  if (changes.length === 0) throw new Error(`The diff is empty: the working tree is the same as ${start}.`);
  await mapPaced(changes, async ({ path, after }) => {
    const bytes = hasBytes(after) && disk.files.has(path) && (await blobs.bytes(path, after.id));
    if (bytes) await turnStore.put(after.id, bytes);
  });
  return { source: "worktree", changes, leftOut: entryIn(disk, workspace) };
}

export async function fromCommits(workspace: Workspace, range: string): Promise<Submission> {
  const { from, to } = await resolveRange(workspace.top.git, range);
  const [before, after] = [snapshotOf(baseAt(from)), snapshotOf(baseAt(to))];
  const changes = await compare(before, after, workspace.commits);
  if (changes.length === 0) throw new Error(`The diff is empty: ${range} changes nothing.`);
  return { source: "commit", changes, leftOut: entryIn(after, workspace) };
}

export async function fromFiles(intake: Intake, typed: readonly string[]): Promise<Submission> {
  const files = await mapPaced(typed, async (name) => {
    const path = await typedPath(intake.workspace.root, CWD, name);
    const state = await intake.onDisk(path);
    if (state === undefined) throw tooLarge(path);
    if (state === null) throw new Error(`There is no file ${printablePath(name)} in ${CWD}.`);
    return path;
  });
  return { source: "files", changes: [], files: [...new Set(files)] };
}

/** `folder` mirrors the workspace, and so do the paths of `deleted`. */
export async function fromMirror(
  intake: Intake,
  folder: string | undefined,
  deleted: readonly string[],
): Promise<Submission> {
  const files = new Map<string, FileState | null>(folder === undefined ? [] : await readMirror(resolve(CWD, folder)));
  for (const typed of deleted) {
    const path = await typedPath(intake.workspace.root, intake.workspace.root, typed);
    if (files.get(path)) throw new Error(`${printablePath(path)} is both proposed and deleted.`);
    files.set(path, null);
  }
  return intake.contents(files);
}

async function readMirror(folder: string): Promise<[string, FileState][]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch((cause) => {
    throw new Error(`Cannot read the proposal ${folder} (${causeOf(cause)}).`, { cause });
  });
  const files = entries.filter((entry) => !entry.isDirectory() && entry.name !== ".DS_Store");
  if (files.length > LIMITS.changedFiles) throw new Error(`A proposal has at most ${LIMITS.changedFiles} files.`);
  return mapPaced(files, async ({ parentPath, name }): Promise<[string, FileState]> => {
    const file = join(parentPath, name);
    const [path, stats] = [pathFrom(folder, file), await lstat(file)];
    if (stats.isSymbolicLink()) return [path, { bytes: await readlink(file, "buffer"), mode: "symlink" }];
    if (!stats.isFile() || stats.size > LIMITS.content) throw tooLarge(path);
    return [path, { bytes: await readFile(file), mode: stats.mode & 0o100 ? "executable" : "file" }];
  });
}
