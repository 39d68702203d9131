import { type FSWatcher, watch } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { hasCode } from "../core/errors.ts";
import { folderOf, isWorkspacePath, joinPath } from "../core/paths.ts";
import { decodePath, gitForm } from "./names.ts";
import { mapPaced } from "./pace.ts";
import type { Repository } from "./repository.ts";
import type { Workspace } from "./workspace.ts";

export interface WatchListener {
  /** This path may have changed. */
  path(path: string): void;
  /** Something changed that only `git status` can sort out: HEAD, the index, or a whole folder. */
  structure(): void;
  /** Which files are ignored, or their attributes, may have changed. */
  rules(): void;
}

/** Linux has no recursive watch; Node's stand-in blocks for seconds and enters ignored folders. */
const IS_RECURSIVE = process.platform === "darwin" || process.platform === "win32";
/** Only these, since `git status` itself touches others, such as a split index's shared part. */
const GIT_FILES = new Set(["HEAD", "index", "packed-refs", "config", "sparse-checkout", "MERGE_HEAD"]);
const RULE_FILES = new Set(["exclude", "attributes"]);
const OUT_OF_REACH = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"];

/** Hints at what changed. It may miss events, so nothing depends on it but speed. */
export class Watcher {
  /** False once the system has refused a watch. */
  complete = true;
  readonly #workspace: Workspace;
  readonly #listener: WatchListener;
  readonly #folders = new Map<string, FSWatcher>();
  readonly #gitFolders = new Map<Repository, (FSWatcher | null)[]>();
  readonly #walks = pLimit(1);
  readonly #renamed = new Set<string>();
  #closed = false;

  constructor(workspace: Workspace, listener: WatchListener) {
    this.#workspace = workspace;
    this.#listener = listener;
  }

  /** Watches every repository that is known now, and every folder that is not ignored now. */
  watch(): Promise<void> {
    const repositories = new Set(this.#workspace.repositories);
    for (const [repository, watchers] of this.#gitFolders) {
      if (repositories.delete(repository)) continue;
      for (const watcher of watchers) watcher?.close();
      this.#gitFolders.delete(repository);
    }
    const onEvent = (name: string) => {
      if (GIT_FILES.has(name)) this.#listener.structure();
      if (RULE_FILES.has(name)) this.#listener.rules();
    };
    for (const repository of repositories) {
      const folders = [repository.gitDir, join(repository.gitDir, "logs"), join(repository.commonDir, "info")];
      this.#gitFolders.set(
        repository,
        folders.map((folder) => this.#watch(folder, false, onEvent)),
      );
    }
    return this.#queue(() => this.#walk([""]));
  }

  #queue(work: () => Promise<void>): Promise<void> {
    return this.#walks(work).catch(() => {
      // Whatever stopped the walk stops the scanner too, which reports it. Until then, polling covers the gap.
      this.complete = false;
    });
  }

  #watch(folder: string | Buffer, recursive: boolean, onEvent: (name: string, type: string) => void): FSWatcher | null {
    if (this.#closed) return null;
    try {
      return watch(folder, { encoding: "buffer", persistent: false, recursive }, (type, name) => {
        if (name === null) this.#listener.structure();
        else onEvent(gitForm(decodePath(name)), type);
      }).on("error", () => {
        this.complete = false;
      });
    } catch (error) {
      if (!hasCode(error, ...OUT_OF_REACH)) this.complete = false;
      return null;
    }
  }

  #add(folder: string): void {
    if (this.#folders.has(folder)) return;
    const watcher = this.#watch(this.#workspace.locate(folder), IS_RECURSIVE, (name, type) => {
      const path = joinPath(folder, name);
      if (!isWorkspacePath(path)) return;
      this.#listener.path(path);
      if (/(^|\/)\.git(ignore|attributes)$/.test(path)) this.#listener.rules();
      if (type !== "rename" || IS_RECURSIVE) return;
      if (this.#renamed.size === 0) void this.#queue(() => this.#followRenames());
      this.#renamed.add(path);
    });
    if (watcher) this.#folders.set(folder, watcher);
  }

  /** Each folder is watched before it is listed, so that no subfolder appears unseen. */
  async #walk(folders: string[]): Promise<void> {
    if (IS_RECURSIVE) return this.#add("");
    for (let level = folders; level.length > 0 && this.complete && !this.#closed;) {
      const below = await mapPaced(level, async (folder) => {
        this.#add(folder);
        const listing = readdir(this.#workspace.locate(folder), { withFileTypes: true, encoding: "latin1" });
        const folders = (await reachable(listing))?.filter((entry) => entry.isDirectory()) ?? [];
        return folders.map(({ name }) => joinPath(folder, decodePath(Buffer.from(name, "latin1"))));
      });
      level = await this.#workspace.notIgnored(below.flat().filter(isWorkspacePath));
    }
  }

  /** A folder that is created, moved or deleted shows as a rename in its parent. */
  async #followRenames(): Promise<void> {
    const paths = [...this.#renamed];
    this.#renamed.clear();
    const left = paths.filter((path) => this.#folders.has(path));
    if (left.length > 0) this.#unwatch(new Set(left));
    const stats = await mapPaced(paths, (path) => reachable(lstat(this.#workspace.locate(path))));
    const arrived = await this.#workspace.notIgnored(paths.filter((_, index) => stats[index]?.isDirectory()));
    await this.#walk(arrived);
    if (left.length + arrived.length > 0) this.#listener.structure();
  }

  /** Parents come before their children in the map. */
  #unwatch(gone: Set<string>): void {
    for (const [folder, watcher] of this.#folders) {
      if (!gone.has(folder) && !gone.has(folderOf(folder))) continue;
      gone.add(folder);
      watcher.close();
      this.#folders.delete(folder);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await mapPaced([...this.#gitFolders.values(), ...this.#folders.values()].flat(), (watcher) => watcher?.close());
  }
}

function reachable<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error) => {
    if (hasCode(error, ...OUT_OF_REACH)) return null;
    throw error;
  });
}
