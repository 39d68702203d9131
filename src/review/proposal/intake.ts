import { LIMITS } from "../../core/limits.ts";
import { folderOf, isWorkspacePath } from "../../core/paths.ts";
import { printablePath } from "../../core/text.ts";
import type { Entry } from "../../core/version.ts";
import { DiskReader } from "../../workspace/capture.ts";
import type { ObjectStore } from "../../workspace/object-store.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type FileState, readPresent } from "../../workspace/writer.ts";
import { differs, type Submission } from "./submission.ts";

/** Takes in the bytes of one proposal. Its errors are for the agent. */
export class Intake {
  readonly workspace: Workspace;
  readonly #store: ObjectStore;
  readonly #reader: DiskReader;

  constructor(workspace: Workspace, store: ObjectStore) {
    this.workspace = workspace;
    this.#store = store;
    this.#reader = new DiskReader(workspace);
  }

  async keep(path: string, state: FileState | null): Promise<Entry> {
    if (state === null) return null;
    if (state.bytes.length > LIMITS.content) throw tooLarge(path);
    const id = this.workspace.blobId(path, state.bytes);
    await this.#store.put(id, state.bytes);
    return { id, mode: state.mode };
  }

  check(path: string): void {
    if (path === "") throw new Error("The workspace is a folder. Name files in it.");
    if (!isWorkspacePath(path)) throw new Error(`${printablePath(path)} is outside the workspace, or in .git.`);
    for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder)) {
      if (this.#reader.stat(folder)?.isSymbolicLink())
        throw new Error(
          `${printablePath(path)} is behind the symlink ${printablePath(folder)}, and so may be outside the workspace.`,
        );
    }
  }

  /** `undefined` for what is there, but is too large or no file. */
  async onDisk(path: string): Promise<FileState | null | undefined> {
    this.check(path);
    return (await readPresent(this.#reader, path, null))?.state;
  }

  /** New contents, or `null` for a deletion, against the disk as it is now. A plain file keeps an executable's mode. */
  async contents(files: ReadonlyMap<string, FileState | null>): Promise<Submission> {
    const changes = await mapPaced(files, async ([path, wanted]) => {
      const present = await this.onDisk(path);
      const spelled = await this.#reader.spelling(path);
      if (spelled !== path && files.get(spelled) !== null)
        throw new Error(`${printablePath(path)} is spelled ${printablePath(spelled)} on disk.`);
      if (present === undefined) throw tooLarge(path);
      if (present === null && wanted === null) throw new Error(`There is no file ${printablePath(path)} to delete.`);
      const mode = wanted?.mode === "file" && present?.mode === "executable" ? present.mode : wanted?.mode;
      const after = await this.keep(path, wanted && mode ? { ...wanted, mode } : null);
      return { path, before: await this.keep(path, present), after };
    });
    await mapPaced(files, ([path, wanted]) => wanted && this.#checkRoom(path, files));
    const differing = changes.filter(differs);
    if (differing.length === 0) throw new Error("The proposal is empty: it has no file that differs from the disk.");
    const leftOut = async (path: string) => this.keep(path, (await this.onDisk(path)) ?? null);
    return { source: "contents", changes: differing, leftOut };
  }

  /** A file cannot stand where a folder stays, or below a file that stays. */
  #checkRoom(path: string, files: ReadonlyMap<string, FileState | null>): void {
    const isEmptied = () => [...files].some(([other, wanted]) => wanted === null && other.startsWith(`${path}/`));
    if (this.#reader.stat(path)?.isDirectory() && !isEmptied()) throw new Error(`${printablePath(path)} is a folder.`);
    for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder)) {
      const isFile = files.has(folder) ? files.get(folder) : this.#reader.stat(folder)?.isDirectory() === false;
      if (isFile) throw new Error(`${printablePath(folder)} is a file, so it cannot hold ${printablePath(path)}.`);
    }
  }
}

export function tooLarge(path: string): Error {
  return new Error(`${printablePath(path)} is not a regular file of at most ${LIMITS.content / 2 ** 20} MiB.`);
}
