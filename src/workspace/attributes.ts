import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { unlessAbsent } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { type Git, GitError } from "./git.ts";
import { GitPipe } from "./git-pipe.ts";
import { encodePath } from "./names.ts";

export interface PathAttributes {
  /** What `linguist-generated` says, if it is there. */
  readonly generated?: boolean;
  /** Git stores something else than what is on disk, beyond line ends. */
  readonly converted: boolean;
}

const NAMES = ["linguist-generated", "filter", "ident", "working-tree-encoding"];
const FILTER_TIMEOUT_MS = 10_000;
const LFS_POINTER = /^version https:\/\/git-lfs.*\noid sha256:((\w\w)(\w\w)\w{60})\nsize (\d+)\n$/;

/** One repository's `.gitattributes`, and the conversions that they ask for. */
export class Attributes {
  readonly #git: Git;
  readonly #commonDir: string;
  readonly #pipe: GitPipe;
  readonly #checkouts: GitPipe;
  readonly #forms = new LRUCache<string, Buffer>({
    maxSize: 8 * 2 ** 20,
    sizeCalculation: (bytes) => bytes.length + 1,
  });

  constructor(git: Git, commonDir: string) {
    this.#commonDir = commonDir;
    this.#git = git;
    this.#pipe = new GitPipe(git, ["check-attr", "--stdin", "-z", ...NAMES]);
    this.#checkouts = new GitPipe(git, ["cat-file", "--batch", "--filters"]);
  }

  of(path: string): Promise<PathAttributes> {
    return this.#pipe.ask(encodePath(`${path}\0`), async (answers) => {
      // For each name: the path, the name and its value.
      const [generated, ...conversions] = (await answers.fields(3 * NAMES.length)).filter(
        (_, index) => index % 3 === 2,
      );
      return {
        generated: generated === "unspecified" ? undefined : generated !== "unset" && generated !== "false",
        converted: conversions.some((value) => value !== "unspecified" && value !== "unset"),
      };
    });
  }

  /** A committed blob as a checkout would write it, or its size if that is past the limit. `null` if that fails. */
  async workingForm(path: string, id: string, stored: Buffer): Promise<Buffer | number | null> {
    const [, oid, ...rest] = LFS_POINTER.exec(stored.toString("latin1", 0, 200)) ?? [];
    if (oid === undefined) {
      // A filter may hang or fail, so it gets a process of its own. So does a name that does not fit on a line.
      const isAlone = /^\s|[\r\n]/.test(path) || (await this.of(path)).converted;
      return isAlone ? this.#convert(path, id) : this.#withLineEnds(path, id, stored.length);
    }
    // LFS's own filter would download what it lacks, and write into the user's repository.
    const [first = "", second = "", size] = rest;
    if (Number(size) > LIMITS.content) return Number(size);
    return unlessAbsent(readFile(join(this.#commonDir, "lfs", "objects", first, second, oid)));
  }

  /** Git announces the stored size, which may be too little, so the answer to a second question marks the end. */
  #withLineEnds(path: string, id: string, size: number): Promise<Buffer> {
    const mark = randomUUID();
    return this.#checkouts.ask(encodePath(`${id} ${path}\n${mark}\n`), async (answers) => {
      await answers.until("\n");
      const start = Buffer.allocUnsafe(size);
      await answers.take(size, start);
      return Buffer.concat([start, await answers.until(`\n${mark} missing\n`)]);
    });
  }

  async #convert(path: string, id: string): Promise<Buffer | number | null> {
    const key = `${id} ${path}`;
    const known = this.#forms.get(key);
    if (known) return known;
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer) => {
      size += chunk.length;
      if (size <= LIMITS.content) chunks.push(chunk);
    };
    try {
      await this.#git.stream(["cat-file", "--filters", `--path=${path}`, id], take, FILTER_TIMEOUT_MS);
    } catch (error) {
      if (error instanceof GitError) return null;
      throw error;
    }
    if (size > LIMITS.content) return size;
    const bytes = Buffer.concat(chunks);
    this.#forms.set(key, bytes);
    return bytes;
  }

  /** Git reads its settings once per process, and the rules too. */
  forgetSettings(): void {
    this.#checkouts.restart();
  }

  forget(): void {
    this.#pipe.restart();
    this.forgetSettings();
    this.#forms.clear();
  }

  close(): void {
    this.#pipe.close();
    this.#checkouts.close();
  }
}
