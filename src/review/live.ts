import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { Summary, Update } from "../core/protocol.ts";
import { type Snapshot, snapshotOf } from "../core/snapshot.ts";
import type { Draft } from "../core/thread.ts";
import { Monitor } from "../workspace/monitor.ts";
import { ObjectStore } from "../workspace/object-store.ts";
import { Scanner } from "../workspace/scanner.ts";
import type { StateFolder } from "../workspace/state-folder.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Baseline, findBaseline } from "./baseline.ts";
import { Blobs } from "./blobs.ts";
import { FileList, type Listing } from "./file-list.ts";
import type { Host } from "./host.ts";
import { ReviewLog } from "./log.ts";
import type { Opened } from "./opened.ts";
import { pairOf } from "./turn-recorder.ts";
import { authorsIn, baseBeforeTurns, type TurnStatus } from "./turn-view.ts";
import { type Replayed, replayUpstream } from "./upstream.ts";

export interface LiveContext {
  readonly workspace: Workspace;
  readonly drafts: () => Iterable<Draft>;
  readonly turns: () => TurnStatus;
  readonly host: Host;
  readonly folder: StateFolder;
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
  readonly blobs: Blobs;
  readonly list: FileList;
  readonly #context: LiveContext;
  readonly #monitor: Monitor;
  #baseline: (Baseline & Replayed) | undefined;
  /** A scan's changes did not reach the list, so the next one must cover everything. */
  #isBehind = true;
  #isClosed = false;
  /** As they were at the last whole update, so that every row is worked out against the same. */
  #turns: TurnStatus = { isCaptured: false };
  #turnStart: Snapshot | undefined;
  #lastTurn: ReturnType<typeof pairOf> | undefined;

  constructor(context: LiveContext) {
    const { workspace, host, folder, opened, fault } = context;
    this.#context = context;
    this.log = new ReviewLog(host, workspace, folder);
    this.scanner = new Scanner(workspace);
    this.store = new ObjectStore(folder, "objects");
    const stores = [this.store, new ObjectStore(folder, "turns")] as const;
    this.blobs = new Blobs({ workspace, scanner: this.scanner, stores, opened, log: () => this.log });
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
    await Promise.all([this.#monitor.exclusive(() => this.log.replay()), this.#monitor.reconcile()]);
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

  async #update(changed: string[] | null): Promise<void> {
    const { opened, publish } = this.#context;
    const paths = this.#isBehind ? null : changed;
    this.#isBehind = true;
    const baseline = paths ? this.baseline : await this.#findBaseline();
    await this.list.update(this.#listingOf(baseline), paths, (patch) => {
      this.#baseline = baseline;
      opened.beginRound(baseline.id);
      if (!paths)
        publish({ ...patch, summary: { ...patch.summary, ...this.#summarize(baseline) }, opened: opened.list() });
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
    const { workspace, drafts } = this.#context;
    const { disk, position } = this.scanner;
    const { state } = this.log;
    const { running } = this.#turns;
    const last = running ? undefined : this.#lastTurn;
    return {
      pairs: {
        reviewed: { from: baseline.reviewed, to: disk },
        ...(!workspace.isPlain && { head: { from: snapshotOf(position.committed), to: disk } }),
        ...(running ? { turn: { from: this.#turnStart ?? running.before, to: disk } } : last && { turn: last }),
        ...(baseline.upstream && { upstream: { from: baseline.snapshot, to: baseline.reviewed } }),
      },
      anchors: [...state.unsent.values(), ...drafts()].flatMap(({ anchor }) => anchor ?? []),
      authorOf: authorsIn(state, this.#turns, baseline.checkpoint?.createdAt),
    };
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
    this.#turns = this.#context.turns();
    const { running } = this.#turns;
    const { lastTurn } = log.state;
    this.#lastTurn = lastTurn && pairOf(lastTurn);
    this.#turnStart = running && (await replayUpstream(running.before, [], position, { workspace, blobs })).reviewed;
    const followed = [baseline.snapshot, replayed.reviewed, running?.before];
    await scanner.follow(followed.flatMap((snapshot) => [...(snapshot?.files.keys() ?? [])]));
    return { ...baseline, ...replayed };
  }

  #summarize({
    id,
    checkpoint,
    lost,
    notices,
    upstream,
    branch: baselineBranch,
  }: Baseline & Replayed): Partial<Summary> {
    const { head, position } = this.scanner;
    const { branch } = position;
    const { root, isPlain } = this.#context.workspace;
    const { running } = this.#turns;
    const shown = running ?? this.log.state.lastTurn;
    // A rebase detaches HEAD, but leaves no branch.
    const hasSwitched = baselineBranch !== undefined && baselineBranch !== branch && !position.rebasing;
    return {
      workspace: { name: basename(root), branch, head, isPlain },
      turn: shown ? { number: shown.number, isRunning: shown === running } : null,
      baseline: {
        id,
        lost,
        upstream,
        leftBranch: hasSwitched ? (baselineBranch ?? "a detached HEAD") : undefined,
        hasEarlierCommits: baseBeforeTurns(this.log.state, running) !== undefined,
        checkpointAt: checkpoint?.createdAt ?? null,
        hasFeedback: this.log.state.lastFeedback !== "",
      },
      threads: [...this.log.state.unsent.values()],
      notices: [...this.log.notices, ...notices],
    };
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#monitor.close();
  }
}
