import { randomUUID } from "node:crypto";
import { type Action, actionsIn } from "../../core/action.ts";
import type { View } from "../../core/listing.ts";
import type { Update } from "../../core/protocol.ts";
import { type Change, type Snapshot, sideOf, snapshotOf } from "../../core/snapshot.ts";
import type { Anchor, Draft } from "../../core/thread.ts";
import type { FileStory } from "../../core/turn.ts";
import { Monitor } from "../../workspace/monitor.ts";
import { ObjectStore } from "../../workspace/object-store.ts";
import { Scanner } from "../../workspace/scanner.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { Journal } from "../decide/journal.ts";
import type { Host } from "../host.ts";
import { type Baseline, findBaseline } from "../log/baseline.ts";
import { ReviewLog } from "../log/log.ts";
import { summarize } from "../summary.ts";
import { Story } from "../turns/story.ts";
import type { TurnStatus } from "../turns/view.ts";
import { Blobs } from "./blobs.ts";
import { FileList, type Listing } from "./file-list.ts";
import type { Opened } from "./opened.ts";
import { type Replayed, replayUpstream } from "./upstream.ts";

export interface LiveContext {
  readonly workspace: Workspace;
  readonly drafts: () => Iterable<Draft>;
  readonly turns: () => TurnStatus;
  readonly host: Host;
  readonly folder: StateFolder;
  /** Where undo is kept, which lasts even if `folder` does not. */
  readonly undoFolder: StateFolder;
  readonly opened: Opened;
  readonly publish: (update: Update) => void;
  /** The list fell behind the disk, or, with `null`, is level with it. */
  readonly fault: (error: unknown) => void;
}

/** A commit that no repository has. */
const UNKNOWN_COMMIT = "0".repeat(40);

/** The two snapshots that move, `reviewed` with the log and `disk` with the scanner, and the views between them. */
export class LiveViews {
  log: ReviewLog;
  readonly scanner: Scanner;
  readonly store: ObjectStore;
  readonly turnStore: ObjectStore;
  readonly undoStore: ObjectStore;
  readonly journal: Journal;
  /** The files that the user opened for comments in this round. */
  readonly annotated = new Set<string>();
  readonly blobs: Blobs;
  readonly list: FileList;
  /** If not, it has only the views of a proposal, and reads no other file. */
  readonly isLive: boolean;
  readonly #context: LiveContext;
  readonly #monitor: Monitor;
  #baseline: (Baseline & Replayed) | undefined;
  /** A scan's changes did not reach the list, so the next one must cover everything. */
  #isBehind = true;
  #isClosed = false;
  /** These are as of the last whole update, so that every row is worked out against the same. */
  turns: TurnStatus = { isCaptured: false };
  #story: Story | undefined;
  /** The views that do not end in the disk, or do not start from a baseline. No snapshot means the disk. */
  #others: Partial<Record<View, { from?: Snapshot; to?: Snapshot }>> = {};
  #picked: { from?: Snapshot; to?: Snapshot } | undefined;

  constructor(context: LiveContext) {
    const { workspace, host, folder, opened, fault } = context;
    this.#context = context;
    this.isLive = host.kind !== "command";
    this.log = new ReviewLog(host, workspace, folder);
    this.scanner = new Scanner(workspace);
    this.store = new ObjectStore(folder, "objects");
    this.turnStore = new ObjectStore(folder, "turns");
    this.undoStore = new ObjectStore(context.undoFolder, "undo");
    this.journal = new Journal(context.undoFolder, workspace.root);
    const diskStores = [this.turnStore, this.undoStore];
    this.blobs = new Blobs({
      workspace,
      scanner: this.scanner,
      store: this.store,
      diskStores,
      opened,
      log: () => this.log,
    });
    this.list = new FileList(workspace, this.scanner, this.blobs);
    this.#monitor = new Monitor(workspace, this.scanner, {
      changed: async (paths) => {
        if (paths?.length !== 0 || this.#isBehind) await this.#update(paths);
      },
      fault,
    });
  }

  get baseline(): Baseline & Replayed {
    if (!this.#baseline) throw new Error("The review is still loading.");
    return this.#baseline;
  }

  /** Resolves when the first list is published. */
  async start(): Promise<void> {
    await Promise.all([
      this.#monitor.exclusive(() => Promise.all([this.log.replay(), this.journal.load()])),
      this.isLive ? this.#monitor.reconcile() : this.refresh(),
    ]);
  }

  watch(): Promise<void> {
    return this.#monitor.start();
  }

  /** It can take a second, so the first list does without. */
  async addHistory(): Promise<void> {
    await this.list.readHistory();
    await this.refresh([]);
  }

  /** Looks at the whole disk now. */
  rescan(): Promise<void> {
    return this.#monitor.reconcile();
  }

  /** Reads the host's log again, as it is another branch now. */
  reload(): Promise<void> {
    const { host, workspace, folder } = this.#context;
    return this.#monitor.exclusive(async () => {
      this.log = await new ReviewLog(host, workspace, folder).replay();
      await this.#update(null);
    });
  }

  /** Works out the list again, or only `paths` and what is left to pair. Call after appending a checkpoint. */
  refresh(paths: string[] | null = null): Promise<void> {
    return this.#monitor.exclusive(() => (this.#isClosed ? undefined : this.#update(paths)));
  }

  /** Shows what has just been written to these paths. */
  afterAction(paths: readonly string[]): Promise<void> {
    this.forgetOpened(paths);
    return this.#monitor.exclusive(async () => {
      await this.scanner.refresh(paths);
      await this.#update(null);
    });
  }

  /** A version that was seen before a decision must not be marked after it. */
  forgetOpened(paths: readonly string[]): void {
    this.#context.opened.forget(paths);
  }

  pick(pair: { from?: Snapshot; to?: Snapshot } | undefined): Promise<void> {
    this.#picked = pair;
    return this.refresh();
  }

  actions(): Action[] {
    return actionsIn(this.log.state, this.journal.entries);
  }

  storyOf(path: string): FileStory {
    const file = this.list.get(path);
    const disk = file?.disk ?? null;
    return (this.#story as Story).of(path, disk, file?.turn ? file.turn.before : disk);
  }

  /** The baseline's branch, if that is not the current one. A rebase detaches HEAD, but leaves no branch. */
  get leftBranch(): string | undefined {
    const { branch } = this.baseline;
    const { position } = this.scanner;
    return branch === undefined || branch === position.branch || position.rebasing
      ? undefined
      : (branch ?? "a detached HEAD");
  }

  async #update(changed: string[] | null): Promise<void> {
    const { opened, publish } = this.#context;
    const paths = this.#isBehind ? null : changed;
    this.#isBehind = true;
    const baseline = paths ? this.baseline : await this.#findBaseline();
    await this.list.update(this.#listingOf(baseline), paths, (patch) => {
      this.#baseline = baseline;
      opened.beginRound(baseline.id);
      if (!paths)
        publish({
          ...patch,
          summary: { ...patch.summary, ...summarize(this.#context.workspace, this) },
          opened: opened.list(),
        });
      else if (patch.summary || patch.files.length + patch.gone.length > 0) publish(patch);
    });
    this.#isBehind = false;
    this.list
      .catchUp(publish, () => this.refresh([]))
      .catch(() => {
        // The list stands without its details. Whatever keeps failing here fails the next full scan, which reports it.
        this.#isBehind = true;
      });
  }

  #listingOf(baseline: Baseline & Replayed): Listing {
    const { workspace } = this.#context;
    const { disk, position } = this.scanner;
    const others = Object.entries(this.#others).map(([view, { from = disk, to = disk }]) => [view, { from, to }]);
    const live = {
      reviewed: { from: baseline.reviewed, to: disk },
      ...(!workspace.isPlain && { head: { from: snapshotOf(position.committed), to: disk } }),
    };
    return {
      pairs: { ...(this.isLive && live), ...Object.fromEntries(others) },
      annotated: new Set([...this.annotated, ...(this.log.state.undecided?.files ?? [])]),
      anchors: this.#anchors(),
      annotate: this.isLive ? this.#story?.annotate : undefined,
    };
  }

  #anchors(): Anchor[] {
    const { conversations, unsent } = this.log.state;
    return [...conversations.open, ...unsent.values(), ...this.#context.drafts()].flatMap(({ anchor }) => anchor ?? []);
  }

  async #findBaseline(): Promise<Baseline & Replayed> {
    const { log, scanner, blobs } = this;
    const { workspace } = this.#context;
    const { commits } = workspace;
    const { position } = scanner;
    if (log.state.start === null) {
      // Today's HEAD is a baseline only for a new log. In one that has lost its start, it could hide commits.
      const [first] = log.state.checkpoints.values();
      const today = {
        head: scanner.head,
        inner: position.committed.inner,
        branch: position.rebasing || workspace.isPlain ? undefined : position.branch,
      };
      const standing = first ? { head: first.head } : log.notices.length > 0 ? { head: UNKNOWN_COMMIT } : today;
      await log.append({ event: { type: "start", start: { id: randomUUID(), createdAt: Date.now(), ...standing } } });
    }
    const baseline = await findBaseline(log.state, commits, position.committed);
    const replayed = await replayUpstream(baseline.snapshot, baseline.checkpoint?.merging ?? [], position, {
      workspace,
      blobs,
    });
    this.turns = this.#context.turns();
    this.#story = new Story(log.state, this.journal.entries, this.turns, baseline.since);
    const { running } = this.turns;
    const between = (changes: readonly Change[]) => ({ from: sideOf(changes, "before"), to: sideOf(changes, "after") });
    const turnStart = running && (await replayUpstream(running.before, [], position, { workspace, blobs })).reviewed;
    const { changes = [], revised = [], files = [] } = log.state.undecided ?? {};
    this.#others = {
      turn: turnStart ? { from: turnStart } : between(log.state.lastTurn?.changes ?? []),
      ...(this.isLive && { settled: between([...this.#story.settled.values()]) }),
      ...(changes.length > 0 && { proposal: between(changes), revised: between(revised) }),
      ...(replayed.upstream && { upstream: { from: baseline.snapshot, to: replayed.reviewed } }),
      ...(this.#picked && { picked: this.#picked }),
    };
    const followed = [baseline.snapshot, replayed.reviewed, running?.before];
    const unscanned = this.isLive ? [] : [...files, ...[...changes, ...this.#anchors()].map(({ path }) => path)];
    await scanner.follow([...unscanned, ...followed.flatMap((snapshot) => [...(snapshot?.files.keys() ?? [])])]);
    return { ...baseline, ...replayed };
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#monitor.close();
  }
}
