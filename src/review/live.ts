import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { Summary, Update } from "../core/protocol.ts";
import { Monitor } from "../workspace/monitor.ts";
import { ObjectStore } from "../workspace/object-store.ts";
import type { Repository } from "../workspace/repository.ts";
import { Scanner } from "../workspace/scanner.ts";
import type { StateFolder } from "../workspace/state-folder.ts";
import { type Baseline, findBaseline } from "./baseline.ts";
import { Blobs } from "./blobs.ts";
import { FileList } from "./file-list.ts";
import type { Host } from "./host.ts";
import { ReviewLog } from "./log.ts";
import type { Opened } from "./opened.ts";

export interface LiveContext {
  readonly repository: Repository;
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
  #baseline: Baseline | undefined;
  /** A scan's changes did not reach the list, so the next one must cover everything. */
  #isBehind = true;

  constructor(context: LiveContext) {
    const { repository, host, folder, opened, fault } = context;
    this.#context = context;
    this.log = new ReviewLog(host, repository, folder);
    this.scanner = new Scanner(repository);
    this.store = new ObjectStore(folder);
    this.blobs = new Blobs({ repository, scanner: this.scanner, store: this.store, opened, log: () => this.log });
    this.list = new FileList(repository, this.scanner, this.blobs);
    this.#monitor = new Monitor(repository, this.scanner, {
      changed: (paths, moved) => this.#update(moved || this.#isBehind ? null : paths),
      fault,
    });
  }

  get baseline(): Baseline {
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

  /** Looks at the whole disk now. */
  rescan(): Promise<void> {
    return this.#monitor.reconcile();
  }

  /** Reads the host's log again, as it is another branch now. */
  reload(): Promise<void> {
    const { host, repository, folder } = this.#context;
    return this.#monitor.exclusive(async () => {
      this.log = await new ReviewLog(host, repository, folder).replay();
      await this.#update(null);
    });
  }

  /** Call after appending a checkpoint. */
  moveBaseline(): Promise<void> {
    return this.#monitor.exclusive(() => this.#update(null));
  }

  async #update(paths: string[] | null): Promise<void> {
    if (paths?.length === 0) return;
    const { opened, publish, fault } = this.#context;
    this.#isBehind = true;
    const baseline = paths ? this.baseline : await this.#findBaseline();
    await this.list.update(baseline.snapshot, paths, (patch) => {
      this.#baseline = baseline;
      opened.beginRound(baseline.id);
      if (!paths) publish({ ...patch, summary: this.#summarize(baseline), opened: opened.list() });
      else if (patch.files.length + patch.gone.length > 0) publish(patch);
    });
    this.#isBehind = false;
    this.list.countRest(publish).catch(fault);
  }

  async #findBaseline(): Promise<Baseline> {
    const { log, scanner } = this;
    if (log.state.start === null) {
      // Today's HEAD is a baseline only for a new log. In one that has lost its start, it could hide commits.
      const [first] = log.state.checkpoints.values();
      const head = first ? first.head : log.notices.length > 0 ? UNKNOWN_COMMIT : scanner.head;
      await log.append({ event: { type: "start", start: { id: randomUUID(), head } } });
    }
    const baseline = await findBaseline(log.state, this.#context.repository.commits, scanner.head);
    await scanner.follow(baseline.snapshot.files.keys());
    return baseline;
  }

  #summarize({ id, checkpoint, lost, notices }: Baseline): Partial<Summary> {
    const { branch, head } = this.scanner;
    return {
      workspace: { name: basename(this.#context.repository.root), branch, head },
      baseline: {
        id,
        lost,
        checkpointAt: checkpoint?.createdAt ?? null,
        hasFeedback: this.log.state.lastFeedback !== "",
      },
      threads: [...this.log.state.unsent.values()],
      notices: [...this.log.notices, ...notices],
    };
  }

  close(): Promise<void> {
    return this.#monitor.close();
  }
}
