import { LRUCache } from "lru-cache";
import { LIMITS } from "../core/limits.ts";
import type { IndexMark } from "../core/listing.ts";
import { baseAt, type Snapshot } from "../core/snapshot.ts";
import { type Entry, hasBytes, sameEntry } from "../core/version.ts";
import { type Capture, DiskReader } from "./capture.ts";
import { mapPaced } from "./pace.ts";
import type { Position, Survey } from "./survey.ts";
import type { Workspace } from "./workspace.ts";

const sizeCalculation = (bytes: Buffer) => bytes.length + 1;

const UNSCANNED: Position = {
  checkedOut: baseAt(null),
  committed: baseAt(null),
  branch: null,
  innerFolders: [],
  merging: [],
  rebasing: false,
};

interface Examined {
  readonly path: string;
  readonly committed: Entry;
  capture: Capture;
}

/**
 * The truth about the disk, as HEAD plus the paths that were found to differ. It reads a file again only when its
 * stamp says so. Run one method that returns changed paths at a time.
 */
export class Scanner {
  position = UNSCANNED;
  readonly #workspace: Workspace;
  #marks: ReadonlyMap<string, IndexMark> = new Map();
  readonly #captures = new Map<string, Capture>();
  readonly #entries = new Map<string, Entry>();
  /** Paths that are read from disk even where git calls them clean or ignored. */
  #followed: ReadonlySet<string> = new Set();
  /** Clean, but written so lately that git, which goes by whole seconds, could miss the next write. */
  readonly #tooRecent = new Set<string>();
  readonly #currentBytes = new LRUCache<string, Buffer>({ maxSize: 32 * 2 ** 20, sizeCalculation });
  /** The window may still show, or be about to mark, a version that was just overwritten. */
  readonly #replacedBytes = new LRUCache<string, Buffer>({ max: 2000, maxSize: 4 * 2 ** 20, sizeCalculation });

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Not a copy: it holds only until the next scan. */
  get disk(): Snapshot {
    return { base: this.position.checkedOut, files: this.#entries };
  }

  get head(): string | null {
    return this.position.checkedOut.commit;
  }

  get marks(): ReadonlyMap<string, IndexMark> {
    return this.#marks;
  }

  captureOf(path: string): Capture | undefined {
    return this.#captures.get(path);
  }

  /** The bytes of a version that is, or lately was, on disk. */
  async bytesOf(path: string, id: string): Promise<Buffer | null> {
    const cached = this.#currentBytes.get(id) ?? this.#replacedBytes.get(id);
    if (cached) return cached;
    const capture = this.#captures.get(path);
    if (capture?.entry?.id !== id || capture.size > LIMITS.content) return null;
    const bytes = await new DiskReader(this.#workspace).read(path);
    if (bytes === null || this.#workspace.blobId(path, bytes) !== id) return null;
    this.#currentBytes.set(id, bytes);
    return bytes;
  }

  /** Looks at paths that may have changed. Returns those that did, and whether any was outside ignored files. */
  async refresh(paths: readonly string[]): Promise<{ changed: string[]; relevant: boolean }> {
    const committed = await this.#workspace.commits.entries(this.position.checkedOut, paths);
    const isKnown = (path: string, index: number) => this.#captures.has(path) || committed[index] !== null;
    const untracked = new Set(await this.#workspace.notIgnored(paths.filter((path, index) => !isKnown(path, index))));
    const relevant = paths.filter((path, index) => untracked.has(path) || isKnown(path, index));
    // Two kinds wait for the next full scan: a huge file, which may be written without pause and is slow to hash, and
    // a clean one under a filter, of which only git can say whether it still is.
    const mustWait = await mapPaced(relevant, async (path) => {
      const capture = this.#captures.get(path);
      return capture ? capture.size > LIMITS.content : (await this.#workspace.attributesOf(path)).converted;
    });
    const examined = await this.#examine(relevant.filter((_, index) => !mustWait[index]));
    const changed = this.#record(examined, ({ path, capture, committed }) => {
      // Git does not list a new FIFO or socket.
      return !sameEntry(capture.entry, committed) && !(untracked.has(path) && capture.entry?.mode === "opaque");
    });
    return { changed, relevant: relevant.length > 0 };
  }

  /**
   * Brings everything in line with `git status`, which alone knows what is ignored or left out of a sparse checkout.
   * It is out of date about the paths in `touchedSince`.
   */
  async reconcile(survey: Survey, touchedSince: ReadonlySet<string>): Promise<string[]> {
    const paths = new Set([...survey.paths, ...this.#captures.keys(), ...this.#followed, ...this.#tooRecent]);
    const listed = new Set([...survey.paths, ...(await this.#respelled(paths))]);
    for (const path of listed) paths.add(path);
    const isClean = (path: string) => !listed.has(path) && !(touchedSince.has(path) && this.#captures.has(path));
    const examined = await this.#examine([...paths], survey.position.checkedOut, isClean);
    this.position = survey.position;
    const changed = this.#record(examined, ({ path, capture, committed }) => {
      if (isClean(path) && (committed === null || capture.entry === null)) return false;
      return !sameEntry(capture.entry, committed);
    });
    const previous = this.#marks;
    const isStillThere = (path: string) => this.#entries.get(path) !== null;
    this.#marks = new Map([
      ...survey.marks,
      ...survey.removed.filter(isStillThere).map((path) => [path, "staged"] as const),
    ]);
    const remarked = [...previous.keys(), ...this.#marks.keys()].filter(
      (path) => previous.get(path) !== this.#marks.get(path),
    );
    return [...new Set([...changed, ...remarked])];
  }

  /** Both names of each file that was renamed only in case. Git goes on calling it by its old one. */
  async #respelled(paths: Iterable<string>): Promise<string[]> {
    if (!(await this.#workspace.top.diskSupport()).ignoresCase) return [];
    const reader = new DiskReader(this.#workspace);
    const pairs = await mapPaced(paths, async (path) => [path, await reader.spelling(path)]);
    return pairs.filter(([path, spelled]) => path !== spelled).flat();
  }

  /** Sets the paths whose bytes matter even when they are ignored or committed: those of the baseline. */
  async follow(paths: Iterable<string>): Promise<void> {
    this.#followed = new Set(paths);
    const unread = [...this.#followed].filter((path) => !this.#captures.has(path));
    this.#record(await this.#examine(unread), () => true);
  }

  async #examine(
    paths: string[],
    base = this.position.checkedOut,
    isClean: (path: string) => boolean = () => false,
  ): Promise<Examined[]> {
    const entries = await this.#workspace.commits.entries(base, paths);
    const reader = new DiskReader(this.#workspace);
    const converted: Examined[] = [];
    const examined = await mapPaced(paths.entries(), async ([index, path]) => {
      const committed = entries[index] ?? null;
      const previous = this.#captures.get(path);
      const { capture, bytes } = await reader.capture(path, committed, previous);
      const item: Examined = { path, committed, capture };
      const { entry } = capture;
      if (!hasBytes(entry)) return item;
      if (bytes) this.#currentBytes.set(entry.id, bytes);
      const isNew = entry.id !== previous?.entry?.id;
      if (!isNew && capture !== previous) item.capture = { ...capture, entry: { ...previous?.entry, ...entry } };
      // Git may convert line ends, or run a filter. Only git can say, so ask where there is a sign of either.
      const differs = committed !== null && !sameEntry(item.capture.entry, committed) && entry.mode !== "symlink";
      if (differs && (isClean(path) || (isNew && bytes?.includes("\r\n") && !bytes.includes(0)))) converted.push(item);
      return item;
    });
    if (converted.length > 0) await this.#addCleanIds(converted);
    return examined;
  }

  async #addCleanIds(items: Examined[]): Promise<void> {
    const ids = await this.#workspace.cleanIds(items.map(({ path }) => path));
    // Git read the file later than we did. Its answer is about our bytes only if the file still holds them.
    const reader = new DiskReader(this.#workspace);
    await mapPaced(items, async (item) => {
      const { entry } = item.capture;
      const cleanId = ids.get(item.path);
      if (entry === null || cleanId === undefined || cleanId === entry.id) return;
      const { capture } = await reader.capture(item.path, item.committed, item.capture);
      if (capture.entry?.id === entry.id) item.capture = { ...item.capture, entry: { ...entry, cleanId } };
    });
  }

  /** Keeps the captures that differ from HEAD or are followed. Returns the paths whose capture changed. */
  #record(examined: Examined[], differs: (item: Examined) => boolean): string[] {
    const changed: string[] = [];
    for (const item of examined) {
      const { path } = item;
      const previous = this.#captures.get(path);
      const capture = differs(item) || this.#followed.has(path) ? item.capture : undefined;
      if (!capture && hasBytes(item.committed) && hasBytes(item.capture.entry) && item.capture.stamp === null)
        this.#tooRecent.add(path);
      else this.#tooRecent.delete(path);
      if (capture) {
        this.#captures.set(path, capture);
        this.#entries.set(path, capture.entry);
      } else {
        this.#captures.delete(path);
        this.#entries.delete(path);
        this.#retire(item.capture.entry);
      }
      if (previous && previous.entry?.id !== capture?.entry?.id) this.#retire(previous.entry);
      if (!isUnchanged(previous, capture)) changed.push(path);
    }
    return changed;
  }

  #retire(entry: Entry): void {
    const bytes = entry && this.#currentBytes.peek(entry.id);
    if (!bytes) return;
    this.#currentBytes.delete(entry.id);
    this.#replacedBytes.set(entry.id, bytes);
  }
}

function isUnchanged(a: Capture | undefined, b: Capture | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  const [x, y] = [a.entry, b.entry];
  return a.mtime === b.mtime && x?.id === y?.id && x?.mode === y?.mode && x?.cleanId === y?.cleanId;
}
