import { existsSync } from "node:fs";
import { stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { deflate, deflateSync, inflate, inflateSync } from "node:zlib";
import { hasCode } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { blobHeader } from "./git-format.ts";
import { mapPaced } from "./pace.ts";
import type { StateFolder } from "./state-folder.ts";

/** Up to this size, zlib's work takes less time than handing it to another thread. */
const SMALL = 32 * 1024;

/**
 * Loose blobs in a bare repository that `git cat-file` can read: `objects` has those that do not fit in the log, `undo` what
 * was overwritten, and `turns` those of the snapshots around turns and of proposals, which expire and are not worth a flush each.
 */
export class ObjectStore {
  readonly #folder: StateFolder;
  readonly #name: string;
  #isCreated = false;

  constructor(folder: StateFolder, name: "objects" | "turns" | "undo") {
    this.#folder = folder;
    this.#name = `${name}.git`;
  }

  #fileOf(id: string): string {
    return `${this.#name}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  /** It replaces a damaged copy. */
  async put(id: string, bytes: Buffer): Promise<void> {
    const file = this.#fileOf(id);
    if ((await this.get(id))?.equals(bytes)) return utimes(join(this.#folder.path, file), new Date(), new Date());
    if (!this.#isCreated) {
      await this.#folder.makeFolder(`${this.#name}/refs`);
      await this.#folder.write(`${this.#name}/HEAD`, "ref: refs/heads/none\n", false);
      this.#isCreated = true;
    }
    const pack = bytes.length > SMALL ? promisify(deflate) : deflateSync;
    const object = await pack(Buffer.concat([blobHeader(bytes.length), bytes]), { level: 1 });
    await this.#folder.write(file, object, this.#name !== "turns.git");
  }

  /** Deletes the objects that have not been put for as long as turns are kept. */
  async expire(): Promise<void> {
    const oldest = Date.now() - LIMITS.turnDays * 24 * 60 * 60 * 1000;
    const objects = `${this.#name}/objects`;
    for (const prefix of await this.#folder.list(objects)) {
      await mapPaced(await this.#folder.list(`${objects}/${prefix}`), async (rest) => {
        const file = `${objects}/${prefix}/${rest}`;
        if ((await stat(join(this.#folder.path, file))).mtimeMs < oldest) await this.#folder.remove(file);
      });
    }
  }

  /** `null` for an object that is absent or does not inflate. The caller checks the bytes against the id. */
  async get(id: string): Promise<Buffer | null> {
    // Most lookups miss, and a failed read costs ten times this.
    if (!existsSync(join(this.#folder.path, this.#fileOf(id)))) return null;
    try {
      const object = await this.#folder.read(this.#fileOf(id));
      const wrapped = object && (await (object.length > SMALL / 8 ? promisify(inflate) : inflateSync)(object));
      return wrapped?.subarray(wrapped.indexOf(0) + 1) ?? null;
    } catch (error) {
      if (hasCode(error, "Z_DATA_ERROR", "Z_BUF_ERROR", "Z_NEED_DICT", "EACCES")) return null;
      throw error;
    }
  }
}
