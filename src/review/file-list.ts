import { countLines, type LineCounts } from "../core/diff.ts";
import { LIMITS } from "../core/limits.ts";
import { type Difference, type ListedFile, VIEWS, type View } from "../core/listing.ts";
import type { Update } from "../core/protocol.ts";
import { candidatePaths, commitSnapshot, lookUp, type Snapshot } from "../core/snapshot.ts";
import { type Entry, hasBytes, sameEntry } from "../core/version.ts";
import { DiskReader } from "../workspace/capture.ts";
import { mapPaced, paced } from "../workspace/pace.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Scanner } from "../workspace/scanner.ts";
import type { Blobs } from "./blobs.ts";

/** Up to this many files are sent with their counts. More are listed first, and counted after. */
const COUNTED_AT_ONCE = 16;
const COUNT_BATCH = 250;

type Patch = Required<Pick<Update, "files" | "gone">>;

/** The files of every view, kept in step with the scanner at the cost of what changed. */
export class FileList {
  /** How many files Since review has. */
  pending = 0;
  readonly #files = new Map<string, ListedFile>();
  readonly #everListed = new Set<string>();
  readonly #uncounted = new Set<string>();
  readonly #repository: Repository;
  readonly #scanner: Scanner;
  readonly #blobs: Blobs;
  #isCounting = false;

  constructor(repository: Repository, scanner: Scanner, blobs: Blobs) {
    this.#repository = repository;
    this.#scanner = scanner;
    this.#blobs = blobs;
  }

  get(path: string): ListedFile | undefined {
    return this.#files.get(path);
  }

  all(): ListedFile[] {
    return [...this.#files.values()];
  }

  wasListed(path: string): boolean {
    return this.#everListed.has(path);
  }

  /**
   * Works out the rows for `paths`, or for everything. The scanner must rest meanwhile. The result is applied, and
   * `publish` called, in one step, so that a page that connects gets either the old list or the new one.
   */
  async update(reviewed: Snapshot, paths: readonly string[] | null, publish: (patch: Patch) => void): Promise<void> {
    const { commits } = this.#repository;
    const { disk } = this.#scanner;
    const asked = paths ?? [...new Set([...this.#files.keys(), ...(await candidatePaths(reviewed, disk, commits))])];
    const left = {
      reviewed: await lookUp(reviewed, asked, commits),
      head: await lookUp(commitSnapshot(disk.base), asked, commits),
    };
    const right = await lookUp(disk, asked, commits);
    const reader = new DiskReader(this.#repository);
    const gone: string[] = [];
    let files: ListedFile[] = [];
    await mapPaced(asked, async (path) => {
      const previous = this.#files.get(path);
      const entry = right(path);
      const views: Partial<Record<View, Difference>> = {};
      for (const view of VIEWS) {
        const before = left[view](path);
        if (!sameEntry(before, entry)) views[view] = { before, lines: knownCounts(previous, before, entry) };
      }
      if (!views.reviewed && !views.head) return previous && gone.push(path);
      const capture = this.#scanner.captureOf(path);
      const mtime = Math.round(capture?.mtime ?? (await reader.mtime(path)));
      const file = { path, disk: entry, mtime, problem: capture?.problem, ...views };
      return JSON.stringify(file) === JSON.stringify(previous) || files.push(file);
    });
    if (files.length <= COUNTED_AT_ONCE) files = await mapPaced(files, (file) => this.#count(file));
    await paced(() => this.#apply({ files, gone }, publish));
  }

  /** Counts the lines of the files that were listed without. */
  async countRest(publish: (patch: Patch) => void): Promise<void> {
    if (this.#isCounting) return;
    this.#isCounting = true;
    try {
      while (this.#uncounted.size > 0) {
        const batch = [...this.#uncounted].slice(0, COUNT_BATCH).map((path) => this.#files.get(path) as ListedFile);
        const counted = await mapPaced(batch, (file) => this.#count(file));
        const files = counted.filter((file, index) => this.#files.get(file.path) === batch[index]);
        this.#apply({ files, gone: [] }, publish);
      }
    } finally {
      this.#isCounting = false;
    }
  }

  #apply(patch: Patch, publish: (patch: Patch) => void): void {
    for (const path of [...patch.gone, ...patch.files.map((file) => file.path)]) {
      if (this.#files.get(path)?.reviewed) this.pending--;
      this.#files.delete(path);
      this.#uncounted.delete(path);
    }
    for (const file of patch.files) {
      if (file.reviewed) this.pending++;
      this.#files.set(file.path, file);
      this.#everListed.add(file.path);
      if (VIEWS.some((view) => file[view] && file[view].lines === undefined)) this.#uncounted.add(file.path);
    }
    publish(patch);
  }

  async #count(file: ListedFile): Promise<ListedFile> {
    const linesOf = (entry: Entry) =>
      hasBytes(entry) ? this.#blobs.lines(file.path, entry.id, LIMITS.drawnAtOnce) : entry === null ? [] : null;
    const measure = async (from: Entry) => {
      const after = await linesOf(file.disk);
      const before = after && (await linesOf(from));
      return before && paced(() => countLines(before, after));
    };
    let counted = file;
    for (const view of VIEWS) {
      const difference = file[view];
      if (!difference || difference.lines !== undefined) continue;
      const known = knownCounts(counted, difference.before, file.disk);
      const lines = known === undefined ? await measure(difference.before) : known;
      counted = { ...counted, [view]: { ...difference, lines } };
    }
    return counted;
  }
}

function knownCounts(file: ListedFile | undefined, before: Entry, after: Entry): LineCounts | null | undefined {
  if (!file || file.disk?.id !== after?.id) return undefined;
  const isSame = (difference?: Difference) => difference?.lines !== undefined && difference.before?.id === before?.id;
  return VIEWS.map((view) => file[view]).find(isSame)?.lines;
}
