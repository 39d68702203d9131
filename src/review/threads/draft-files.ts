import pLimit from "p-limit";
import * as v from "valibot";
import { Draft } from "../../core/thread.ts";
import { isRunning, type StateFolder } from "../../workspace/state-folder.ts";

const DraftFile = v.object({
  version: v.literal(1),
  /** The id of the log's start entry. */
  review: v.string(),
  workspace: v.string(),
  pid: v.number(),
  /** A copy of a saved comment. A log may never reach the disk, as with a pi session that has no message. */
  saved: v.boolean(),
  draft: Draft,
});
export type DraftFile = v.InferOutput<typeof DraftFile>;

const FOLDER = "drafts";

/** One file for each comment that has not been sent, so that processes never overwrite each other's. */
export class DraftFiles {
  readonly #folder: StateFolder;
  readonly #writes = pLimit(1);
  readonly #waiting = new Map<string, Promise<void>>();

  constructor(folder: StateFolder) {
    this.#folder = folder;
  }

  readAll(): Promise<{ files: DraftFile[]; notices: string[] }> {
    return this.#folder.readAll(FOLDER, DraftFile);
  }

  /** Writes what `current` returns when its turn comes, so keystrokes that arrive during a write share the next. */
  sync(id: string, current: () => Omit<DraftFile, "version" | "pid"> | null): Promise<void> {
    const writing =
      this.#waiting.get(id) ??
      this.#writes(() => {
        this.#waiting.delete(id);
        const file = current();
        const name = `${FOLDER}/${id}.json`;
        if (file === null) return this.#folder.remove(name);
        return this.#folder.write(name, JSON.stringify({ version: 1, pid: process.pid, ...file }));
      });
    this.#waiting.set(id, writing);
    return writing;
  }
}

/** Whether the process that wrote a draft is another one, and still runs. */
export function isInUseElsewhere({ pid }: DraftFile): boolean {
  return pid !== process.pid && isRunning(pid);
}
