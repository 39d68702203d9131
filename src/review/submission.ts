import { randomUUID } from "node:crypto";
import { LIMITS } from "../core/limits.ts";
import { folderOf, isWorkspacePath } from "../core/paths.ts";
import type { Proposal } from "../core/proposal.ts";
import type { Change } from "../core/snapshot.ts";
import { oneLine, printablePath } from "../core/text.ts";
import { type Entry, sameEntry } from "../core/version.ts";
import { DiskReader } from "../workspace/capture.ts";
import type { ObjectStore } from "../workspace/object-store.ts";
import { mapPaced } from "../workspace/pace.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type FileState, readPresent } from "../workspace/writer.ts";
import type { Blobs } from "./blobs.ts";
import type { ReviewLog } from "./log.ts";
import { carryTicks, type TickFiles } from "./ticks.ts";

/** A proposal on its way into the log. Its blobs are stored, or in the repository. */
export interface Submission
  extends Pick<Proposal, "source" | "changes">,
    Partial<Pick<Proposal, "files" | "excerpts">> {
  /** What a file of the round before holds, now that it is left out. Without this, what it held before that round. */
  readonly leftOut?: (path: string) => Promise<Entry>;
}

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

  async check(path: string): Promise<void> {
    if (path === "") throw new Error("The workspace is a folder. Name files in it.");
    if (!isWorkspacePath(path)) throw new Error(`${printablePath(path)} is outside the workspace, or in .git.`);
    for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder)) {
      if ((await this.#reader.stat(folder))?.isSymbolicLink())
        throw new Error(
          `${printablePath(path)} is behind the symlink ${printablePath(folder)}, and so may be outside the workspace.`,
        );
    }
  }

  /** `undefined` for what is there, but is too large or no file. */
  async onDisk(path: string): Promise<FileState | null | undefined> {
    await this.check(path);
    return (await readPresent(this.#reader, path, null))?.state;
  }

  /** New contents, or `null` for a deletion, against the disk as it is now. A plain file keeps an executable's mode. */
  async contents(files: ReadonlyMap<string, FileState | null>): Promise<Submission> {
    const changes = await mapPaced(files, async ([path, wanted]) => {
      const present = await this.onDisk(path);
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
  async #checkRoom(path: string, files: ReadonlyMap<string, FileState | null>): Promise<void> {
    const isEmptied = () => [...files].some(([other, wanted]) => wanted === null && other.startsWith(`${path}/`));
    if ((await this.#reader.stat(path))?.isDirectory() && !isEmptied())
      throw new Error(`${printablePath(path)} is a folder.`);
    for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder)) {
      const isFile = files.has(folder) ? files.get(folder) : (await this.#reader.stat(folder))?.isDirectory() === false;
      if (isFile) throw new Error(`${printablePath(folder)} is a file, so it cannot hold ${printablePath(path)}.`);
    }
  }
}

export function tooLarge(path: string): Error {
  return new Error(`${printablePath(path)} is not a regular file of at most ${LIMITS.content / 2 ** 20} MiB.`);
}

export function differs({ before, after }: Change): boolean {
  return !sameEntry(before, after);
}

/** `previous` is the round before it, if it is not the first. */
export async function logProposal(
  { log, blobs, tickFiles }: { log: ReviewLog; blobs: Blobs; tickFiles: TickFiles },
  { leftOut, ...submission }: Submission,
  title: string | undefined,
  previous: Proposal | null,
): Promise<Proposal> {
  const earlier = new Map(previous?.changes.map((change) => [change.path, change]));
  const now = new Set(submission.changes.map(({ path }) => path));
  const kept = submission.changes.map(({ path, before, after }) => {
    const last = earlier.get(path);
    // If the file itself has changed since, only the whole change shows what would be lost of that.
    return { path, before: last && sameEntry(last.before, before) ? last.after : before, after };
  });
  const gone = await mapPaced(earlier.values(), async ({ path, before, after }) =>
    now.has(path) ? [] : { path, before: after, after: leftOut ? await leftOut(path) : before },
  );
  const proposal = {
    id: randomUUID(),
    createdAt: Date.now(),
    title: oneLine(title ?? "").slice(0, 200) || (previous?.title ?? ""),
    round: (previous?.round ?? 0) + 1,
    revised: earlier.size > 0 && now.size > 0 ? [...kept, ...gone.flat()].filter(differs) : [],
    files: [],
    excerpts: [],
    ticks: previous
      ? await carryTicks(await tickFiles.read(previous), previous.changes, submission.changes, blobs)
      : [],
    ...submission,
  };
  await log.append({ event: { type: "proposal", proposal } });
  if (previous) await tickFiles.remove(previous);
  return proposal;
}
