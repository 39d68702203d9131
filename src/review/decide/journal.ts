import { Written } from "../../core/action.ts";
import { nameOfWorkspace } from "../../workspace/names.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";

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
    const { files, notices } = await this.#folder.readAll(this.#name, Written);
    [this.entries, this.notices] = [files.sort((a, b) => a.at - b.at), notices];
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
