import pLimit from "p-limit";
import * as v from "valibot";
import { DEFAULT_PREFERENCES, Preferences } from "../core/preferences.ts";
import { type StateFolder, UnreadableFile } from "../workspace/state-folder.ts";

const FILE = "preferences.json";

/** How the user likes the window, for every workspace. */
export class PreferenceFile {
  readonly #folder: StateFolder;
  readonly #writes = pLimit(1);

  constructor(folder: StateFolder) {
    this.#folder = folder;
  }

  /** A damaged file reads as the defaults, and the next change replaces it. */
  async read(): Promise<Preferences> {
    const stored = await this.#folder.readJson(FILE, v.partial(Preferences)).catch((error) => {
      if (error instanceof UnreadableFile) return null;
      throw error;
    });
    return { ...DEFAULT_PREFERENCES, ...stored };
  }

  /** Keeps what another window has changed meanwhile. */
  change(changes: Partial<Preferences>): Promise<void> {
    return this.#writes(async () => this.#folder.write(FILE, JSON.stringify({ ...(await this.read()), ...changes })));
  }
}
