import { lstat, realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { hasCode } from "../core/errors.ts";
import { isInside, joinPath, within } from "../core/paths.ts";
import type { Base, Commits } from "../core/snapshot.ts";
import type { Entry } from "../core/version.ts";
import type { Link } from "./commit-reader.ts";
import { GitError } from "./git.ts";
import { paced } from "./pace.ts";
import { type GitSetup, Repository } from "./repository.ts";

/** One repository that is at another commit in two bases. */
export interface Shift {
  readonly folder: string;
  readonly repository: Repository;
  readonly from: string | null;
  readonly to: string | null;
}

interface Inner {
  /** Of its `.git`. Another one is another repository. */
  readonly inode: number;
  readonly opening: Promise<Repository | GitError | null>;
}

/**
 * The top repository and those inside it, as one tree of commits. Where an inner repository or its commit is gone,
 * its files are in no base, so those on disk show as added.
 */
export class Repositories implements Commits {
  readonly top: Repository;
  readonly #setup: GitSetup;
  readonly #inner = new Map<string, Inner>();
  #closed = false;

  constructor(top: Repository, setup: GitSetup) {
    this.#setup = setup;
    this.top = top;
  }

  /** The repository whose root is `folder`, or why git refuses it. */
  async at(folder: string): Promise<Repository | GitError | null> {
    if (folder === "") return this.top;
    const root = join(this.top.root, folder);
    const inode = await inodeOfGit(root);
    if (this.#inner.get(folder)?.inode !== inode) this.#forget(folder);
    if (inode === null || this.#closed) return null;
    const inner = this.#inner.get(folder) ?? { inode, opening: openInner(root, this.#setup) };
    this.#inner.set(folder, inner);
    try {
      const found = await inner.opening;
      // It may be in the middle of being made, so only success is remembered.
      if (!(found instanceof Repository)) this.#inner.delete(folder);
      return found;
    } catch (error) {
      this.#inner.delete(folder);
      throw error;
    }
  }

  #forget(folder: string): void {
    const closing = this.#inner.get(folder)?.opening.then((found) => found instanceof Repository && found.close());
    // One that failed to open has nothing to close, and whoever asked for it has the error.
    void Promise.allSettled([closing]);
    this.#inner.delete(folder);
  }

  /** The repository at `folder`, if it has this commit. */
  async holding(folder: string, commit: string | null): Promise<Repository | null> {
    const found = await this.at(folder);
    return found instanceof Repository && (await found.commits.has(commit)) ? found : null;
  }

  /** The repositories that may have a blob of `path`, the innermost first, each with the path as it knows it. */
  async around(path: string): Promise<{ repository: Repository; path: string }[]> {
    const folders = [...this.#inner.keys()].filter((folder) => isInside(folder, path)).sort();
    const found = [{ repository: this.top, path }];
    for (const folder of folders) {
      const repository = await this.at(folder);
      if (repository instanceof Repository) found.unshift({ repository, path: within(folder, path) });
    }
    return found;
  }

  /** Every operation on whole snapshots comes through here, so this is where they give way to pi. */
  async entries(base: Base, paths: readonly string[]): Promise<Entry[]> {
    const entries = await paced(() => this.#entriesIn("", base.commit, base, paths));
    return paced(() => entries);
  }

  async #entriesIn(folder: string, commit: string | null, base: Base, paths: readonly string[]): Promise<Entry[]> {
    const repository = folder === "" ? this.top : await this.holding(folder, commit);
    const found = await repository?.commits.entries(
      commit,
      folder === "" ? paths : paths.map((path) => within(folder, path)),
    );
    const named = base.inner.filter((inner) => isInside(folder, inner.folder));
    const deeper = new Map<string, { commit: string | null; indexes: number[] }>();
    const entries = paths.map((path, index) => {
      const entry = found?.[index] ?? null;
      const link = isLink(entry) ? { folder: joinPath(folder, entry.folder), commit: entry.commit } : undefined;
      // A base lists outer repositories first.
      const first = named.find((inner) => isInside(inner.folder, path));
      const next = link && (!first || isInside(link.folder, first.folder)) ? link : first;
      if (next) {
        const group = deeper.get(next.folder) ?? { commit: next.commit, indexes: [] };
        deeper.set(next.folder, group);
        group.indexes.push(index);
      }
      return isLink(entry) ? null : entry;
    });
    for (const [inner, { commit, indexes }] of deeper) {
      const below = await this.#entriesIn(
        inner,
        commit,
        base,
        indexes.map((index) => paths[index] as string),
      );
      indexes.forEach((index, at) => {
        entries[index] = below[at] ?? entries[index] ?? null;
      });
    }
    return entries;
  }

  /** The commit that a base has for the inner repository at `folder`. */
  async commitAt(base: Base, folder: string): Promise<string | null> {
    const named = base.inner.find((inner) => inner.folder === folder);
    if (named) return named.commit;
    const [entry] = await this.entries(base, [folder]);
    return entry?.mode === "repository" ? entry.id : null;
  }

  async shifts(a: Base, b: Base): Promise<Shift[]> {
    const shifts: Shift[] = [];
    // Grows while it is walked.
    const folders = new Set(["", ...[...a.inner, ...b.inner].map(({ folder }) => folder)]);
    for (const folder of folders) {
      const commitIn = async (base: Base) => {
        if (folder === "") return base.commit;
        const commit = await this.commitAt(base, folder);
        return (await this.holding(folder, commit)) && commit;
      };
      const [repository, from, to] = [await this.at(folder), await commitIn(a), await commitIn(b)];
      if (from === to || !(repository instanceof Repository)) continue;
      shifts.push({ folder, repository, from, to });
      for (const path of (await repository.commits.differing(from, to)).submodules) folders.add(joinPath(folder, path));
    }
    return shifts;
  }

  async differingPaths(a: Base, b: Base): Promise<string[]> {
    const lists: string[][] = [];
    for (const { folder, repository, from, to } of await this.shifts(a, b)) {
      lists.push((await repository.commits.differing(from, to)).paths.map((path) => joinPath(folder, path)));
    }
    return lists.flat();
  }

  close(): void {
    this.#closed = true;
    this.top.close();
    for (const folder of this.#inner.keys()) this.#forget(folder);
  }
}

function isLink(entry: Entry | Link): entry is Link {
  return entry !== null && "folder" in entry;
}

/** `null` where there is none, or only behind a symlink. */
async function inodeOfGit(root: string): Promise<number | null> {
  try {
    const [{ ino }, real] = await Promise.all([lstat(join(root, ".git")), realpath(root)]);
    return relative(real, root) === "" ? ino : null;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES", "ELOOP")) return null;
    throw error;
  }
}

async function openInner(root: string, setup: GitSetup): Promise<Repository | GitError | null> {
  try {
    const repository = await Repository.open(root, setup);
    return repository && relative(repository.root, root) === "" ? repository : null;
  } catch (error) {
    if (error instanceof GitError) return error;
    throw error;
  }
}
