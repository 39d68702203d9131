import { constants, lstatSync, readFileSync, type Stats } from "node:fs";
import { open, readdir, readFile, readlink } from "node:fs/promises";
import { causeOf, hasCode, unlessAbsent } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { fold, folderOf, joinPath, nameOf } from "../core/paths.ts";
import type { Entry, Version } from "../core/version.ts";
import { folderGone } from "./git.ts";
import type { DiskSupport } from "./repository.ts";
import type { Workspace } from "./workspace.ts";

// Stats and small reads are synchronous, in paced slices: they take pi's thread less time than handing them to another.

/** Never through a symlink, and never waiting on a FIFO, should one take the file's place. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
/** The coarsest file times in use. A file younger than this may change again without its times changing. */
const CLOCK_GRAIN_MS = 2000;

/** One path as it was found on disk. */
export interface Capture {
  readonly entry: Entry;
  readonly mtime: number;
  readonly size: number;
  /** While `lstat` gives the same stamp, the entry holds. `null` when it must be read again regardless. */
  readonly stamp: string | null;
  /** Why there are no bytes to show. */
  readonly problem?: string;
}

export interface Found {
  readonly capture: Capture;
  /** The content, where it was just read and is small. */
  readonly bytes?: Buffer;
}

export function stampOf({ size, mtimeMs, ctimeMs, ino, mode }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}:${mode}`;
}

/** One look at the disk. It remembers folders, so make a new one for each batch of paths. */
export class DiskReader {
  readonly #workspace: Workspace;
  readonly #folders = new Map<string, Stats | null>();
  readonly #listings = new Map<string, Promise<Map<string, string[]>>>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** `null` when the path does not exist, or lies behind a symlink. */
  stat(path: string): Stats | null {
    if (path !== "" && !this.#folder(folderOf(path))?.isDirectory()) return null;
    const stats = lstatSync(this.#workspace.locate(path), { throwIfNoEntry: false }) ?? null;
    if (stats === null && path === "") throw folderGone(this.#workspace.root);
    return stats;
  }

  #folder(path: string): Stats | null {
    if (!this.#folders.has(path)) this.#folders.set(path, this.stat(path));
    return this.#folders.get(path) ?? null;
  }

  /** The path as the disk spells it. Where that ignores case, the old name of a renamed file still finds it. */
  async spelling(path: string): Promise<string> {
    if (path === "" || !(await this.#workspace.top.diskSupport()).ignoresCase) return path;
    const [folder, name] = [await this.spelling(folderOf(path)), nameOf(path)];
    const listing = this.#listings.get(folder) ?? this.#list(folder);
    this.#listings.set(folder, listing);
    const names = (await listing).get(fold(name)) ?? [];
    return joinPath(folder, names.includes(name.normalize()) ? name : (names[0] ?? name));
  }

  async #list(folder: string): Promise<Map<string, string[]>> {
    // What cannot be listed is taken as it is spelled, and fails where it is read.
    const [names] = await Promise.allSettled([readdir(this.#workspace.locate(folder))]);
    return Map.groupBy(names.status === "fulfilled" ? names.value.map((name) => name.normalize()) : [], fold);
  }

  /** For a path that is gone, the time is that of the nearest folder that is left. */
  timeAndSize(path: string): { mtime: number; size: number } {
    try {
      const stats = this.stat(path);
      if (stats) return { mtime: stats.mtimeMs, size: stats.isDirectory() ? 0 : stats.size };
    } catch (error) {
      if (path === "" || !hasCode(error, "EACCES", "EPERM", "ENOTDIR")) throw error;
    }
    return this.timeAndSize(folderOf(path));
  }

  async read(path: string): Promise<Buffer | null> {
    const stats = this.stat(path);
    return stats?.isFile() || stats?.isSymbolicLink() ? unlessAbsent(this.#bytes(path, stats)) : null;
  }

  async #bytes(path: string, stats: Stats): Promise<Buffer> {
    const location = this.#workspace.locate(path);
    if (stats.isSymbolicLink()) return readlink(location, "buffer");
    const options = { flag: READ_FLAGS };
    if (stats.size > LIMITS.drawnAtOnce) return readFile(location, options);
    // A copy, since a small buffer is a piece of a shared one, and would keep all of that in the caches.
    return Buffer.from(new Uint8Array(readFileSync(location, options)).buffer);
  }

  /** Returns `previous` itself while its stamp holds. */
  async capture(path: string, committed: Entry, previous?: Capture): Promise<Found> {
    const support = await this.#workspace.ownerOf(path).repository.diskSupport();
    let stats: Stats | null = null;
    try {
      stats = support.ignoresCase && (await this.spelling(path)) !== path ? null : this.stat(path);
      if (stats?.isDirectory()) {
        const inner = await this.#captureRepository(path, stats, committed);
        if (inner) return { capture: inner };
      } else if (stats) {
        if (previous?.stamp === stampOf(stats)) return { capture: previous };
        return await this.#captureFile(path, stats, modeOf(stats, committed, support));
      }
    } catch (error) {
      const isFault = !(error instanceof Error && "syscall" in error);
      if (isFault || hasCode(error, "EMFILE", "ENFILE")) throw error;
      if (!hasCode(error, "ENOENT", "ENOTDIR")) {
        return { capture: this.#opaque(stats, `It cannot be read (${causeOf(error)}).`) };
      }
    }
    if (previous?.entry === null) return { capture: previous };
    return { capture: { ...this.timeAndSize(folderOf(path)), size: 0, entry: null, stamp: null } };
  }

  async #captureFile(path: string, stats: Stats, mode: Version["mode"]): Promise<Found> {
    const { size, mtimeMs: mtime } = stats;
    if (!stats.isFile() && !stats.isSymbolicLink())
      return { capture: this.#opaque(stats, "It is not a regular file.") };
    if (size > LIMITS.hashed) {
      return { capture: this.#opaque(stats, `It is too large to read (${Math.round(size / 2 ** 20)} MiB).`) };
    }
    const stamp = Date.now() - stats.ctimeMs > CLOCK_GRAIN_MS ? stampOf(stats) : null;
    if (size > LIMITS.drawnAtOnce) {
      const location = this.#workspace.locate(path);
      const hash = this.#workspace.ownerOf(path).repository.blobHash(size);
      for await (const chunk of (await open(location, READ_FLAGS)).createReadStream({ end: size - 1 }))
        hash.update(chunk);
      return { capture: { entry: { id: hash.digest("hex"), mode }, mtime, size, stamp } };
    }
    const bytes = await this.#bytes(path, stats);
    return {
      capture: { entry: { id: this.#workspace.blobId(path, bytes), mode }, mtime, size: bytes.length, stamp },
      bytes,
    };
  }

  /** A folder has an entry only if it is a repository: its commit. Throws for one that cannot be read. */
  async #captureRepository(path: string, stats: Stats, committed: Entry): Promise<Capture | null> {
    const common = { mtime: stats.mtimeMs, size: 0, stamp: null };
    const inner = this.#workspace.innerAt(path);
    if (inner && "problem" in inner) return this.#opaque(stats, inner.problem);
    if (inner) return inner.head === null ? null : { ...common, entry: { id: inner.head, mode: "repository" } };
    const names = await readdir(this.#workspace.locate(path));
    if (committed?.mode !== "repository") return null;
    // A submodule that was never checked out is an empty folder, and one that no survey has entered is clean.
    if (names.length === 0 || names.includes(".git")) return { ...common, entry: committed };
    return this.#opaque(stats, "It is a submodule in HEAD, but holds files and no repository.");
  }

  #opaque(stats: Stats | null, problem: string): Capture {
    const id = this.#workspace.top.blobId(Buffer.from(stats ? stampOf(stats) : problem));
    return { entry: { id, mode: "opaque" }, mtime: stats?.mtimeMs ?? 0, size: stats?.size ?? 0, stamp: null, problem };
  }
}

/** The mode that git would record. Where the disk cannot express one, git keeps what was committed. */
function modeOf(stats: Stats, committed: Entry, support: DiskSupport): Version["mode"] {
  if (stats.isSymbolicLink() || (!support.symlinks && committed?.mode === "symlink")) return "symlink";
  const executable = support.executableBit ? (stats.mode & 0o100) !== 0 : committed?.mode === "executable";
  return executable ? "executable" : "file";
}
