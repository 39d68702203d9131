import { randomBytes } from "node:crypto";
import { link, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as v from "valibot";
import writeFileAtomic from "write-file-atomic";
import { causeOf, hasCode, unlessAbsent } from "../core/errors.ts";

/** A file in the state folder that this version cannot make sense of. */
export class UnreadableFile extends Error {}

/** A folder that only the user can enter. Every write is atomic, so any number of processes can share it. */
export class StateFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  read(name: string): Promise<Buffer | null> {
    return unlessAbsent(readFile(join(this.path, name)));
  }

  async readJson<Schema extends v.GenericSchema>(name: string, schema: Schema): Promise<v.InferOutput<Schema> | null> {
    const bytes = await this.read(name);
    if (bytes === null) return null;
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), bytes.toString());
    if (parsed.success) return parsed.output;
    throw new UnreadableFile(`Skipped ${join(this.path, name)}: it is damaged, or from a newer version.`);
  }

  async list(folder: string): Promise<string[]> {
    return (await unlessAbsent(readdir(join(this.path, folder)))) ?? [];
  }

  async write(name: string, data: string | Buffer): Promise<void> {
    const file = join(this.path, name);
    try {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFileAtomic(file, data, { mode: 0o600 });
    } catch (cause) {
      throw new Error(`Cannot write to ${this.path} (${causeOf(cause)}). Free some space, or check its permissions.`, {
        cause,
      });
    }
  }

  /** Writes a file unless it exists. Of several processes that try at once, all get the same content back. */
  async writeOnce(name: string, data: Buffer): Promise<Buffer> {
    const staged = `${name}.${randomBytes(8).toString("hex")}`;
    await this.write(staged, data);
    try {
      await link(join(this.path, staged), join(this.path, name));
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    } finally {
      await this.remove(staged);
    }
    return readFile(join(this.path, name));
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true, recursive: true });
  }
}
