import { isDeepStrictEqual } from "node:util";
import { isLockFile } from "../../core/file-kinds.ts";
import { type Difference, type ListedFile, VIEWS, type View } from "../../core/listing.ts";
import type { Update } from "../../core/protocol.ts";
import { candidatePaths, lookUp, type Snapshot } from "../../core/snapshot.ts";
import { printablePath } from "../../core/text.ts";
import type { Anchor, Move } from "../../core/thread.ts";
import { type Entry, sameEntry } from "../../core/version.ts";
import { DiskReader } from "../../workspace/capture.ts";
import type { History } from "../../workspace/history.ts";
import { eachPaced, mapPaced, paced } from "../../workspace/pace.ts";
import type { Scanner } from "../../workspace/scanner.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Blobs } from "./blobs.ts";
import { knownDetails, lacksDetails, withDetails } from "./file-details.ts";
import { Renames } from "./renames.ts";

/** Up to this many files are sent with their details. More are listed first. */
const DETAILED_AT_ONCE = 16;
const DETAIL_BATCH = 250;

/** The two sides of each view that there is now. */
type Pairs = Partial<Record<View, { readonly from: Snapshot; readonly to: Snapshot }>>;

export type Annotations = Pick<ListedFile, "by" | "actions" | "decision">;

/** What to list. */
export interface Listing {
  readonly pairs: Pairs;
  /** Those of the comments, which follow their files. */
  readonly anchors?: readonly Anchor[];
  readonly annotated?: ReadonlySet<string>;
  /** `turnStart` is the file on the left of Last turn. */
  readonly annotate?: (path: string, reviewed: Entry, disk: Entry, turnStart: Entry) => Annotations;
}

type Patch = Required<Pick<Update, "files" | "gone">> & Pick<Update, "summary">;
type Lookup = (path: string) => Entry;
type Sides = Partial<Record<View, { readonly before: Lookup; readonly after: Lookup }>> & { readonly disk: Lookup };

/** The files of every view, kept in step with the scanner at the cost of what changed. */
export class FileList {
  /** How many files Since review has. */
  pending = 0;
  moves: readonly Move[] = [];
  readonly #files = new Map<string, ListedFile>();
  /** With the last version that each had on disk. */
  readonly #everListed = new Map<string, Entry>();
  readonly #lackingDetails = new Set<string>();
  readonly #renames: Record<View, Renames>;
  /** For files with comments. One that was added and then moved is a rename in no view. */
  readonly #strays: Renames;
  /** With a blob that one of the comments was made on. */
  #commented: ReadonlyMap<string, string | undefined> = new Map();
  #annotated: ReadonlySet<string> = new Set();
  readonly #workspace: Workspace;
  readonly #scanner: Scanner;
  readonly #blobs: Blobs;
  #history: History | undefined;
  #isCatchingUp = false;

  constructor(workspace: Workspace, scanner: Scanner, blobs: Blobs) {
    this.#workspace = workspace;
    this.#scanner = scanner;
    this.#blobs = blobs;
    this.#renames = Object.fromEntries(VIEWS.map((view) => [view, new Renames(blobs)])) as Record<View, Renames>;
    this.#strays = new Renames(blobs);
  }

  get(path: string): ListedFile | undefined {
    return this.#files.get(path);
  }

  all(): ListedFile[] {
    return [...this.#files.values()];
  }

  /** Throws for a path that the page cannot have got from here. */
  checkListed(paths: readonly (string | undefined)[]): void {
    const stranger = paths.find((path) => path !== undefined && !this.#everListed.has(path));
    if (stranger !== undefined) throw new Error(`${printablePath(stranger)} is not part of this review.`);
  }

  /** Whether a path differs from what was reviewed, if only as the old name of a renamed file. */
  isPending(path: string): boolean {
    return Boolean(this.#files.get(path)?.reviewed ?? this.#renames.reviewed.partnerOf(path));
  }

  /**
   * Works out the rows for `paths`, or for everything. The scanner must rest meanwhile. The result is applied, and
   * `publish` called, in one step, so that a page that connects gets either the old list or the new one.
   */
  async update(
    { pairs, anchors = [], annotated = new Set(), annotate }: Listing,
    paths: readonly string[] | null,
    publish: (patch: Patch) => void,
  ): Promise<void> {
    const commented = new Map<string, string | undefined>();
    for (const { path, lines } of anchors) commented.set(path, lines?.blob ?? commented.get(path));
    for (const path of annotated) commented.set(path, commented.get(path));
    this.#annotated = annotated;
    const asked = new Set([
      ...(paths ?? (await this.#candidates(pairs))),
      ...this.#commented.keys(),
      ...commented.keys(),
    ]);
    this.#commented = commented;
    let sides = await this.#lookUp(pairs, [...asked]);
    await eachPaced(asked, (path) => this.#note(path, sides));
    const count = asked.size;
    for (const view of VIEWS) for (const path of await this.#renames[view].pair()) asked.add(path);
    for (const path of [...asked]) asked.add(this.#renames.reviewed.partnerOf(path)?.path ?? path);
    if (asked.size > count) sides = await this.#lookUp(pairs, [...asked]);
    await this.#strays.pair();

    const reader = new DiskReader(this.#workspace);
    const gone: string[] = [];
    let files: ListedFile[] = [];
    await eachPaced(asked, (path) => {
      const previous = this.#files.get(path);
      const file = this.#rowOf(path, sides, previous, reader, annotate);
      if (file && JSON.stringify(file) !== JSON.stringify(previous)) files.push(file);
      else if (!file && previous) gone.push(path);
    });
    if (files.length <= DETAILED_AT_ONCE) files = await this.#withDetails(files);
    const moves = [...commented.keys()].flatMap((from) => {
      const partner = [...Object.values(this.#renames), this.#strays]
        .map((renames) => renames.partnerOf(from))
        .find(Boolean);
      return partner && sides.disk(from) === null ? { from, to: partner.path } : [];
    });
    await paced(() => {
      const summary = isDeepStrictEqual(moves, this.moves) ? undefined : { moves };
      this.moves = moves;
      // Attributes may be others now, and with them which files are generated.
      if (paths === null) for (const path of this.#files.keys()) this.#lackingDetails.add(path);
      this.#apply({ files, gone, summary }, publish);
    });
  }

  async #candidates(pairs: Pairs): Promise<string[]> {
    const lists = [[...this.#files.keys(), ...this.#scanner.marks.keys()]];
    for (const file of this.#files.values()) lists.push(VIEWS.flatMap((view) => file[view]?.from ?? []));
    for (const { from, to } of Object.values(pairs))
      lists.push(await candidatePaths(from, to, this.#workspace.commits));
    return lists.flat();
  }

  async #lookUp(pairs: Pairs, paths: readonly string[]): Promise<Sides> {
    const { disk } = this.#scanner;
    const onDisk = await lookUp(disk, paths, this.#workspace.commits);
    const find = (snapshot: Snapshot) =>
      snapshot.files === disk.files ? onDisk : lookUp(snapshot, paths, this.#workspace.commits);
    const sides: Sides = { disk: onDisk };
    for (const view of VIEWS) {
      const pair = pairs[view];
      if (pair) sides[view] = { before: await find(pair.from), after: await find(pair.to) };
    }
    return sides;
  }

  #note(path: string, sides: Sides): void {
    for (const view of VIEWS)
      this.#renames[view].note(path, sides[view]?.before(path) ?? null, sides[view]?.after(path) ?? null);
    const disk = sides.disk(path);
    const blob = this.#commented.get(path);
    const last: Entry = this.#everListed.get(path) ?? (blob ? { id: blob, mode: "file" } : null);
    const isNew = sides.reviewed?.before(path) === null || sides.head?.before(path) === null;
    this.#strays.note(path, this.#commented.has(path) && disk === null ? last : null, isNew ? disk : null);
  }

  #rowOf(
    path: string,
    sides: Sides,
    previous: ListedFile | undefined,
    reader: DiskReader,
    annotate: Listing["annotate"],
  ): ListedFile | null {
    const index = this.#scanner.marks.get(path);
    const views: Partial<Record<View, Difference>> = {};
    for (const view of VIEWS) {
      const side = sides[view];
      if (!side) continue;
      const renamed = this.#renames[view].partnerOf(path);
      const after = side.after(path);
      const before = renamed && after ? renamed.version : side.before(path);
      const differs = renamed ? after !== null : !sameEntry(before, after);
      if (!differs && !(index && view === "head" && !renamed)) continue;
      const difference = { before, after: side.after === sides.disk ? undefined : after, from: renamed?.path };
      views[view] = { ...difference, ...knownDetails(previous, difference, after) };
    }
    const disk = sides.disk(path);
    if (this.#commented.has(path) && !views.reviewed && !views.proposal && disk !== null)
      views.open = { before: disk, lines: null };
    if (!VIEWS.some((view) => views[view])) return null;
    const capture = this.#scanner.captureOf(path);
    const { mtime, size } = capture ?? reader.timeAndSize(path);
    const generated = previous ? previous.generated : isLockFile(path) || undefined;
    return {
      path,
      disk,
      isAnnotated: this.#annotated.has(path) || undefined,
      mtime: Math.round(mtime),
      size,
      problem: capture?.problem,
      index,
      generated,
      history: previous?.history,
      ...(annotate && this.#annotate(path, sides, annotate)),
      ...views,
    };
  }

  /** A renamed file has the changes that were made under its old name too. */
  #annotate(path: string, sides: Sides, annotate: NonNullable<Listing["annotate"]>): Annotations {
    const of = (at: string) =>
      annotate(at, sides.reviewed?.before(at) ?? null, sides.disk(at), sides.turn?.before(at) ?? null);
    const own = of(path);
    const from = this.#renames.reviewed.partnerOf(path)?.path;
    return from !== undefined && of(from).by?.outside ? { ...own, by: { ...own.by, outside: true } } : own;
  }

  /** From then on, details include it. */
  async readHistory(): Promise<void> {
    this.#history = await this.#workspace.history();
    for (const path of this.#files.keys()) if (this.#history.of(path)) this.#lackingDetails.add(path);
  }

  #withDetails(files: readonly ListedFile[]): Promise<ListedFile[]> {
    return mapPaced(files, (file) =>
      withDetails(file, { workspace: this.#workspace, blobs: this.#blobs, history: this.#history }),
    );
  }

  /** Does what `update` left for later. Once it has read the files that may be renames, it asks for another. */
  async catchUp(publish: (patch: Patch) => void, update: () => Promise<void>): Promise<void> {
    if (this.#isCatchingUp) return;
    this.#isCatchingUp = true;
    try {
      for (;;) {
        const renames = [...Object.values(this.#renames), this.#strays].filter((one) => one.isUnfinished);
        if (renames.length > 0) {
          for (const one of renames) await one.read();
          await update();
        } else if (this.#lackingDetails.size === 0) return;
        const batch: ListedFile[] = [];
        for (const path of this.#lackingDetails)
          if (batch.push(this.#files.get(path) as ListedFile) === DETAIL_BATCH) break;
        const detailed = await this.#withDetails(batch);
        const files = detailed.filter((file, index) => {
          if (this.#files.get(file.path) !== batch[index]) return false;
          this.#lackingDetails.delete(file.path);
          return file !== batch[index];
        });
        if (files.length > 0) this.#apply({ files, gone: [] }, publish);
      }
    } finally {
      this.#isCatchingUp = false;
    }
  }

  #apply(patch: Patch, publish: (patch: Patch) => void): void {
    for (const path of [...patch.gone, ...patch.files.map((file) => file.path)]) {
      if (this.#files.get(path)?.reviewed) this.pending--;
      this.#files.delete(path);
    }
    for (const path of patch.gone) this.#lackingDetails.delete(path);
    for (const file of patch.files) {
      if (file.reviewed) this.pending++;
      this.#files.set(file.path, file);
      this.#everListed.set(file.path, file.disk ?? this.#everListed.get(file.path) ?? null);
      for (const view of VIEWS) {
        const from = file[view]?.from;
        if (from !== undefined && !this.#everListed.has(from)) this.#everListed.set(from, null);
      }
      if (lacksDetails(file)) this.#lackingDetails.add(file.path);
    }
    publish(patch);
  }
}
