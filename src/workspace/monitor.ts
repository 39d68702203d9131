import pLimit from "p-limit";
import { nameOf } from "../core/paths.ts";
import type { Repository } from "./repository.ts";
import type { Scanner } from "./scanner.ts";
import { readStatus } from "./status.ts";
import { Watcher } from "./watcher.ts";

export interface MonitorListener {
  /** Runs before the next scan begins. `moved` means that HEAD or the branch is another one. */
  changed(paths: string[], moved: boolean): Promise<void>;
  /** A scan failed, or, with `null`, a full one worked. */
  fault(error: unknown): void;
}

/** Long enough for an editor to truncate and then write. */
const SETTLE_MS = 3;
const REFRESH_GAP_MS = 25;
/** When `git status` runs next: after `ms`, or after `costs` times what it last took, whichever is later. */
const RECONCILE = {
  structure: { ms: 20, costs: 1 },
  burst: { ms: 500, costs: 10 },
  unwatched: { ms: 1000, costs: 10 },
  idle: { ms: 3000, costs: 200 },
} as const;

/** Decides when the scanner looks. Hints are throttled and never debounced, so steady writes cannot starve it. */
export class Monitor {
  /** Runs work between scans. */
  readonly exclusive = pLimit(1);
  readonly #repository: Repository;
  readonly #scanner: Scanner;
  readonly #listener: MonitorListener;
  readonly #watcher: Watcher;
  #hints = new Set<string>();
  #touchedDuringStatus: Set<string> | undefined;
  #refreshTimer: NodeJS.Timeout | undefined;
  #lastRefresh = 0;
  #reconcileTimer: NodeJS.Timeout | undefined;
  #reconcileDue = Number.POSITIVE_INFINITY;
  readonly #reconciles = pLimit(1);
  #cost = 0;
  #rulesChanged = false;
  #unchecked: string[] = [];
  /** Listing the index for them takes time, so the first scan leaves it to the second. */
  #mayHaveNewMarks = false;
  #closed = false;

  constructor(repository: Repository, scanner: Scanner, listener: MonitorListener) {
    this.#repository = repository;
    this.#scanner = scanner;
    this.#listener = listener;
    this.#watcher = new Watcher(repository, {
      path: (path) => this.#hint(path),
      structure: () => {
        this.#mayHaveNewMarks = true;
        this.#schedule("structure");
      },
    });
  }

  /** Call after the first scan. The second one catches what changed before the watches stood. */
  async start(): Promise<void> {
    await this.#watcher.start();
    this.#schedule("structure");
  }

  #hint(path: string): void {
    if (this.#closed) return;
    this.#hints.add(path);
    this.#touchedDuringStatus?.add(path);
    if (nameOf(path) === ".gitignore") {
      this.#rulesChanged = true;
      this.#repository.forgetIgnoreRules();
      this.#schedule("structure");
    }
    const wait = Math.max(SETTLE_MS, this.#lastRefresh + REFRESH_GAP_MS - performance.now());
    this.#refreshTimer ??= setTimeout(() => void this.#guard(this.exclusive(() => this.#refresh())), wait).unref();
  }

  async #refresh(): Promise<void> {
    const hints = [...this.#hints];
    this.#hints = new Set();
    this.#refreshTimer = undefined;
    const { changed, relevant } = await this.#scanner.refresh(hints);
    if (relevant) this.#schedule("burst");
    if (changed.length === 0) return;
    this.#lastRefresh = performance.now();
    await this.#listener.changed(changed, false);
  }

  #schedule(reason: keyof typeof RECONCILE): void {
    const wait = Math.max(RECONCILE[reason].ms, RECONCILE[reason].costs * this.#cost);
    if (this.#closed || performance.now() + wait >= this.#reconcileDue) return;
    this.#reconcileDue = performance.now() + wait;
    clearTimeout(this.#reconcileTimer);
    this.#reconcileTimer = setTimeout(() => void this.#reconcileAndRepeat(), wait).unref();
  }

  async #reconcileAndRepeat(): Promise<void> {
    const worked = await this.#guard(this.reconcile());
    this.#schedule(worked && this.#watcher.complete ? "idle" : "unwatched");
  }

  /** A full scan. Hints are still served while git runs. */
  reconcile(): Promise<void> {
    return this.#reconciles(async () => {
      clearTimeout(this.#reconcileTimer);
      this.#reconcileDue = Number.POSITIVE_INFINITY;
      this.#repository.forgetIgnoreRules();
      if (this.#rulesChanged) {
        this.#rulesChanged = false;
        await this.#watcher.rewatch();
      }
      const isFirst = this.#cost === 0;
      const listsIndex = this.#mayHaveNewMarks;
      this.#mayHaveNewMarks = isFirst || !this.#watcher.complete;
      if (listsIndex) this.#unchecked = await this.#repository.uncheckedPaths();
      const touched = new Set<string>();
      this.#touchedDuringStatus = touched;
      const started = performance.now();
      try {
        const found = await readStatus(this.#repository.git);
        const status = { ...found, paths: new Set([...found.paths, ...this.#unchecked]) };
        this.#cost = performance.now() - started;
        await this.exclusive(async () => {
          const moved = status.head !== this.#scanner.head || status.branch !== this.#scanner.branch;
          await this.#listener.changed(await this.#scanner.reconcile(status, touched), moved);
        });
      } finally {
        this.#touchedDuringStatus = undefined;
      }
      this.#listener.fault(null);
    });
  }

  async #guard(scan: Promise<void>): Promise<boolean> {
    try {
      await scan;
      return true;
    } catch (error) {
      if (!this.#closed) this.#listener.fault(error);
      this.#schedule("unwatched");
      return false;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#refreshTimer);
    clearTimeout(this.#reconcileTimer);
    await this.#watcher.close();
  }
}
