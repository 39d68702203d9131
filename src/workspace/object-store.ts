import { promises as fs } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { deflate, inflate } from "node:zlib";
import { init, readObject, writeObject } from "isomorphic-git";
import { hasCode } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { mapPaced } from "./pace.ts";
import type { StateFolder } from "./state-folder.ts";

/**
 * Blobs in a bare repository that `git cat-file` can read: `objects` has those that do not fit in the log, `undo` what was
 * overwritten, and `turns` those of the snapshots around turns, which expire and are not worth a flush each.
 * Objects go in and out already deflated: isomorphic-git would do that on the event loop, and only knows SHA-1.
 */
export class ObjectStore {
  readonly #folder: StateFolder;
  readonly #objects: string;
  readonly #repository: { fs: { promises: typeof fs }; gitdir: string };
  #created = false;

  constructor(folder: StateFolder, name: "objects" | "turns" | "undo") {
    this.#objects = `${name}.git/objects`;
    this.#folder = folder;
    const writeFile = (file: unknown, data: unknown) =>
      folder.write(relative(folder.path, String(file)), data as string | Buffer, name !== "turns");
    const mkdir = (path: unknown) => folder.makeFolder(relative(folder.path, String(path)));
    this.#repository = {
      fs: { promises: { ...fs, writeFile, mkdir } as typeof fs },
      gitdir: join(folder.path, `${name}.git`),
    };
  }

  async put(id: string, bytes: Buffer): Promise<void> {
    const name = `${this.#objects}/${id.slice(0, 2)}/${id.slice(2)}`;
    if ((await this.get(id))?.equals(bytes)) return fs.utimes(join(this.#folder.path, name), new Date(), new Date());
    // isomorphic-git never overwrites an object, not even a damaged one.
    await this.#folder.remove(name);
    if (!this.#created) await init({ ...this.#repository, bare: true });
    this.#created = true;
    const object = await promisify(deflate)(Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
    await writeObject({ ...this.#repository, type: "blob", format: "deflated", oid: id, object });
  }

  /** Deletes the objects that have not been put for as long as turns are kept. */
  async expire(): Promise<void> {
    const oldest = Date.now() - LIMITS.turnDays * 24 * 60 * 60 * 1000;
    for (const prefix of await this.#folder.list(this.#objects)) {
      await mapPaced(await this.#folder.list(`${this.#objects}/${prefix}`), async (rest) => {
        const name = `${this.#objects}/${prefix}/${rest}`;
        if ((await fs.stat(join(this.#folder.path, name))).mtimeMs < oldest) await this.#folder.remove(name);
      });
    }
  }

  /** `null` for an object that is absent or does not inflate. The caller checks the bytes against the id. */
  async get(id: string): Promise<Buffer | null> {
    try {
      const { object } = await readObject({ ...this.#repository, oid: id, format: "deflated" });
      const wrapped = await promisify(inflate)(object as Uint8Array);
      return wrapped.subarray(wrapped.indexOf(0) + 1);
    } catch (error) {
      if (hasCode(error, "NotFoundError", "Z_DATA_ERROR", "Z_BUF_ERROR")) return null;
      throw error;
    }
  }
}
