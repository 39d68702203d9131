import { randomBytes } from "node:crypto";
import { link, mkdir, readdir, readFile, rm, unlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { cannotWrite, hasCode, unlessAbsent } from "../core/errors.ts";
import { mapPaced } from "./pace.ts";
import { replace } from "./replace.ts";

/** Holds each file until it is whole, under a name that starts with its writer's process id. */
const STAGING = "tmp";

/** A file in the state folder that this version cannot make sense of. */
export class UnreadableFile extends Error {}

/** A folder that only the user can enter. Every write is atomic, so any number of processes can share it. */
export class StateFolder {
  readonly path: string;
  #swept: Promise<unknown> | undefined;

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

  /** Every JSON file of a folder, with a notice for each that is skipped. */
  async readAll<Schema extends v.GenericSchema>(
    folder: string,
    schema: Schema,
  ): Promise<{ files: v.InferOutput<Schema>[]; notices: string[] }> {
    const notices: string[] = [];
    const names = (await this.list(folder)).filter((name) => name.endsWith(".json"));
    const files = await mapPaced(names, (name) =>
      this.readJson(`${folder}/${name}`, schema).catch((error) => {
        if (!(error instanceof UnreadableFile)) throw error;
        notices.push(error.message);
        return null;
      }),
    );
    return { files: files.filter((file) => file !== null), notices };
  }

  async list(folder: string): Promise<string[]> {
    return (await unlessAbsent(readdir(join(this.path, folder)))) ?? [];
  }

  /** Without `flush` it is much faster, and a power cut may leave the file damaged. */
  write(name: string, data: string | Buffer, flush = true): Promise<void> {
    return this.#place(name, data, replace, flush);
  }

  /** Writes a file unless it exists. Of several processes that try at once, all get the same content back. */
  async writeOnce(name: string, data: Buffer): Promise<Buffer> {
    await this.#place(name, data, async (staged, file) => {
      await link(staged, file).catch((error) => {
        if (!hasCode(error, "EEXIST")) throw error;
      });
      await unlink(staged);
    });
    return readFile(join(this.path, name));
  }

  async makeFolder(name: string): Promise<void> {
    await mkdir(join(this.path, name), { recursive: true, mode: 0o700 }).catch((cause) => this.#cannotWrite(cause));
  }

  async remove(name: string): Promise<void> {
    await unlessAbsent(rm(join(this.path, name), { recursive: true })).catch((cause) => this.#cannotWrite(cause));
  }

  /** A place for this process alone. What is there is cleared once the process has ended. */
  async scratchName(name: string): Promise<string> {
    await this.makeFolder(STAGING);
    return this.#scratchPath(name);
  }

  async #scratchPath(name: string): Promise<string> {
    // Leftovers do no harm, so failing to clear them fails no write.
    this.#swept ??= Promise.allSettled([this.#sweep()]);
    await this.#swept;
    return join(this.path, STAGING, `${process.pid}-${name}`);
  }

  /** Not write-file-atomic, which takes the short write of a nearly full disk for a whole one. */
  async #place(
    name: string,
    data: string | Buffer,
    put: (staged: string, file: string) => Promise<void>,
    flush = true,
  ) {
    const staged = await this.#scratchPath(randomBytes(8).toString("hex"));
    // Folders are made only once they prove to be missing, since thousands of objects may be on their way.
    const within = (folder: string, work: () => Promise<void>) =>
      work().catch(async (error) => {
        if (!hasCode(error, "ENOENT")) throw error;
        await mkdir(join(this.path, folder), { recursive: true, mode: 0o700 });
        await work();
      });
    try {
      await within(STAGING, () => writeFile(staged, data, { mode: 0o600, flush }));
      await within(dirname(name), () => put(staged, join(this.path, name)));
    } catch (cause) {
      await Promise.allSettled([unlink(staged)]);
      this.#cannotWrite(cause);
    }
  }

  /** Clears what killed processes were writing. */
  async #sweep(): Promise<void> {
    for (const name of await this.list(STAGING)) {
      if (!isRunning(Number.parseInt(name, 10))) await this.remove(`${STAGING}/${name}`);
    }
  }

  #cannotWrite(cause: unknown): never {
    throw cannotWrite(this.path, cause);
  }
}

/** Whether the user has a process with this id. */
export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    if (hasCode(error, "ESRCH", "EPERM", "ERR_INVALID_ARG_TYPE")) return false;
    throw error;
  }
}
