import { Written } from "../core/action.ts";
import { mapPaced } from "../workspace/pace.ts";
import { type StateFolder, UnreadableFile } from "../workspace/state-folder.ts";
import { nameOfWorkspace } from "./last-review.ts";

/** Every write to one workspace, one file each. It is in the state folder, so that undo outlives the log. */
export class Journal {
  /** Oldest first. */
  entries: readonly Written[] = [];
  notices: string[] = [];
  readonly #folder: StateFolder;
  readonly #name: string;

  constructor(folder: StateFolder, root: string) {
    this.#folder = folder;
    this.#name = `journal/${nameOfWorkspace(root)}`;
  }

  async load(): Promise<void> {
    this.notices = [];
    const entries = await mapPaced(await this.#folder.list(this.#name), (file) =>
      this.#folder.readJson(`${this.#name}/${file}`, Written).catch((error) => {
        if (!(error instanceof UnreadableFile)) throw error;
        this.notices.push(error.message);
        return null;
      }),
    );
    this.entries = entries.filter((entry) => entry !== null).sort((a, b) => a.at - b.at);
  }

  async add(entry: Written): Promise<void> {
    await this.#folder.write(`${this.#name}/${entry.id}.json`, JSON.stringify(entry));
    this.entries = [...this.entries, entry];
  }

  /** For a write that did not happen after all. */
  async withdraw(id: string): Promise<void> {
    this.entries = this.entries.filter((entry) => entry.id !== id);
    await this.#folder.remove(`${this.#name}/${id}.json`);
  }
}
