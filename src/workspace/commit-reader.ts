import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { LIMITS } from "../core/limits.ts";
import type { Entry } from "../core/version.ts";
import { type Git, GitError } from "./git.ts";
import { modeOfDigits } from "./git-format.ts";
import { GitPipe } from "./git-pipe.ts";
import { decodePath, decodeRecords } from "./names.ts";
import { mapPaced, paced } from "./pace.ts";

export interface GitObject {
  readonly type: string;
  readonly size: number;
  /** `null` for a blob past the content limit. */
  readonly bytes: Buffer | null;
}

/** Stands for a path inside a submodule, which only that can answer for. */
export interface Link {
  readonly folder: string;
  readonly commit: string;
}

/** How two commits differ. */
export interface Differing {
  readonly paths: readonly string[];
  /** Those that are a submodule in either. */
  readonly submodules: readonly string[];
}

const SPACE = 32;
/** The second digit of the mode 160000, which no other mode has. */
const SUBMODULE_DIGIT = "6".charCodeAt(0);

/** Reads one repository's commits, trees and blobs through one `git cat-file` process. */
export class CommitReader {
  readonly #git: Git;
  readonly #pipe: GitPipe;
  readonly #emptyTree: string;
  readonly #entries = new LRUCache<string, Map<string, Entry | Link>>({ max: 8 });
  /** A changed file's committed blob is read for its counts, for its diff and for its delta. */
  readonly #blobs = new LRUCache<string, GitObject>({ maxSize: 16 * 2 ** 20, maxEntrySize: LIMITS.delta });
  readonly #differences = new LRUCache<string, Differing>({ max: 8 });

  constructor(git: Git, algorithm: string) {
    this.#git = git;
    this.#pipe = new GitPipe(git, ["cat-file", "--batch"]);
    this.#emptyTree = createHash(algorithm).update("tree 0\0").digest("hex");
  }

  /** `null` when the repository has no such object. */
  async object(name: string): Promise<GitObject | null> {
    const object = this.#blobs.get(name) ?? (await this.#read(name));
    if (object?.type === "blob") this.#blobs.set(name, object, { size: object.size + 1 });
    return object;
  }

  /** Git dies at an object that a partial clone has not fetched, and takes the questions after it along. */
  async #read(name: string): Promise<GitObject | null> {
    try {
      return await this.#ask(name);
    } catch (error) {
      const [, unfetched] =
        (error instanceof GitError && /could not fetch (\w+) from promisor/.exec(error.message)) || [];
      if (unfetched === undefined) throw error;
      return unfetched === name ? null : this.#read(name);
    }
  }

  #ask(name: string): Promise<GitObject | null> {
    return this.#pipe.ask(`${name}\n`, async (answers) => {
      const [, type = "", length] = (await answers.until("\n")).toString().split(" ");
      if (length === undefined) return null;
      const size = Number(length);
      const bytes = type === "blob" && size > LIMITS.content ? undefined : Buffer.allocUnsafe(size);
      await answers.take(size + 1, bytes);
      return { type, size, bytes: bytes ?? null };
    });
  }

  async has(commit: string | null): Promise<boolean> {
    return commit === null || (await this.object(commit))?.type === "commit";
  }

  async entries(commit: string | null, paths: readonly string[]): Promise<(Entry | Link)[]> {
    if (commit === null) return paths.map(() => null);
    const known = this.#entries.get(commit) ?? new Map<string, Entry | Link>();
    this.#entries.set(commit, known);
    const unknown = paths.filter((path) => !known.has(path));
    if (unknown.length > 0) {
      const tree = /^tree (\w+)/.exec(String((await this.object(commit))?.bytes))?.[1];
      await this.#descend(tree ?? commit, 0, unknown, known);
      for (const path of unknown) if (!known.has(path)) known.set(path, null);
    }
    return paths.map((path) => known.get(path) ?? null);
  }

  /** Finds `paths`, whose first `offset` characters lead to this tree. Reads each tree on the way once. */
  async #descend(
    tree: string,
    offset: number,
    paths: readonly string[],
    found: Map<string, Entry | Link>,
  ): Promise<void> {
    const bytes = (await this.object(tree))?.bytes;
    if (!bytes) throw new Error(`The repository has lost the object ${tree}. Run git fsck.`);
    const subtrees = await paced(() => {
      const wanted = Map.groupBy(paths, (path) => path.slice(offset, path.indexOf("/", offset) + 1 || undefined));
      const below: { id: string; offset: number; paths: string[] }[] = [];
      const idLength = this.#emptyTree.length / 2;
      for (let at = 0; at < bytes.length && wanted.size > 0;) {
        const modeEnd = bytes.indexOf(SPACE, at);
        const nameEnd = bytes.indexOf(0, modeEnd);
        const isTree = modeEnd - at === "40000".length || bytes.toString("latin1", at, modeEnd) === "040000";
        const name = decodePath(bytes.subarray(modeEnd + 1, nameEnd)) + (isTree ? "/" : "");
        const matches = wanted.get(name);
        if (matches) {
          wanted.delete(name);
          const id = bytes.toString("hex", nameEnd + 1, nameEnd + 1 + idLength);
          const mode = modeOfDigits(bytes.toString("latin1", at, modeEnd));
          if (isTree) below.push({ id, offset: offset + name.length, paths: matches });
          else for (const path of matches) found.set(path, { id, mode });
        }
        if (bytes[at + 1] === SUBMODULE_DIGIT) {
          const commit = bytes.toString("hex", nameEnd + 1, nameEnd + 1 + idLength);
          for (const path of wanted.get(`${name}/`) ?? [])
            found.set(path, { folder: path.slice(0, offset + name.length), commit });
        }
        at = nameEnd + 1 + idLength;
      }
      return below;
    });
    await mapPaced(subtrees, (subtree) => this.#descend(subtree.id, subtree.offset, subtree.paths, found));
  }

  async differing(a: string | null, b: string | null): Promise<Differing> {
    const trees = [a ?? this.#emptyTree, b ?? this.#emptyTree].sort();
    const known = this.#differences.get(trees.join());
    if (known) return known;
    const [paths, submodules]: [string[], string[]] = [[], []];
    let modes: string | undefined;
    const options = ["-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
    await this.#git.records(["diff-tree", ...options, ...trees, "--"], (records) => {
      // They alternate: the modes and ids, then the path.
      for (const record of decodeRecords(records)) {
        if (modes !== undefined) paths.push(record);
        if (modes?.includes("160000")) submodules.push(record);
        modes = modes === undefined ? record.slice(0, ":000000 000000".length) : undefined;
      }
    });
    this.#differences.set(trees.join(), { paths, submodules });
    return { paths, submodules };
  }

  close(): void {
    this.#pipe.close();
  }
}
