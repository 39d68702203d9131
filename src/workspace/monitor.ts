import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { nameOf } from "../core/paths.ts";
import type { Scanner } from "./scanner.ts";
import { Watcher } from "./watcher.ts";
import type { Workspace } from "./workspace.ts";

export interface MonitorListener {
  /** Runs before the next scan begins. `null` when any path may look different, as after a move of HEAD. */
  changed(paths: string[] | null): Promise<void>;
  /** A scan failed, or, with `null`, a full one worked. */
  fault(error: unknown): void;
}

/** Long enough for an editor to truncate and then write. */
const SETTLE_MS = 3;
const REFRESH_GAP_MS = 25;
/** With more hints than this at once, `git status` is quicker. */
const FLOOD = 2000;
/** When `git status` runs next: after `ms`, or after `costs` times what it last took, whichever is later. */
const RECONCILE = {
  structure: { ms: 20, costs: 1 },
  burst: { ms: 500, costs: 10 },
  unwatched: { ms: 1000, costs: 10 },
  idle: { ms: 3000, costs: 400 },
} as const;

/** Decides when the scanner looks. Hints are throttled and never debounced, so steady writes cannot starve it. */
export class Monitor {
  /** Runs work between scans. */
  readonly exclusive = pLimit(1);
  readonly #workspace: Workspace;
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
  #isWatching = false;
  #hasFailed = false;
  #closed = false;

  constructor(workspace: Workspace, scanner: Scanner, listener: MonitorListener) {
    this.#workspace = workspace;
    this.#scanner = scanner;
    this.#listener = listener;
    this.#watcher = new Watcher(workspace, {
      path: (path) => this.#hint(path),
      structure: () => this.#schedule("structure"),
      rules: () => {
        this.#rulesChanged = true;
        this.#forgetRules();
        this.#schedule("structure");
      },
    });
  }

  /** Call after the first scan. The second one catches what changed before the watches stood. */
  async start(): Promise<void> {
    this.#isWatching = true;
    await this.#watcher.watch();
    this.#schedule("structure");
  }

  #hint(path: string): void {
    if (this.#closed) return;
    this.#hints.add(path);
    this.#touchedDuringStatus?.add(path);
    const wait = Math.max(SETTLE_MS, this.#lastRefresh + REFRESH_GAP_MS - performance.now());
    this.#refreshTimer ??= setTimeout(() => void this.#guard(this.exclusive(() => this.#refresh())), wait).unref();
  }

  async #refresh(): Promise<void> {
    const hints = [...this.#hints];
    this.#hints = new Set();
    this.#refreshTimer = undefined;
    if (hints.length > FLOOD) return this.#schedule("structure");
    const { changed, relevant } = await this.#scanner.refresh(hints);
    if (relevant) this.#schedule("burst");
    if (changed.length === 0) return;
    this.#lastRefresh = performance.now();
    await this.#listener.changed(changed);
  }

  #schedule(reason: keyof typeof RECONCILE): void {
    const wait = Math.max(RECONCILE[reason].ms, RECONCILE[reason].costs * this.#cost);
    if (this.#closed || performance.now() + wait >= this.#reconcileDue) return;
    this.#reconcileDue = performance.now() + wait;
    clearTimeout(this.#reconcileTimer);
    this.#reconcileTimer = setTimeout(() => void this.#reconcileAndRepeat(), wait).unref();
  }

  async #reconcileAndRepeat(): Promise<void> {
    const isRetry = this.#hasFailed;
    const worked = await this.#guard(this.reconcile(), isRetry);
    this.#schedule(worked && this.#watcher.complete ? "idle" : "unwatched");
  }

  /** A full scan. Hints are still served while git runs. */
  reconcile(): Promise<void> {
    return this.#reconciles(async () => {
      clearTimeout(this.#reconcileTimer);
      this.#reconcileDue = Number.POSITIVE_INFINITY;
      this.#forgetRules();
      const rulesChanged = this.#rulesChanged;
      this.#rulesChanged = false;
      const touched = new Set<string>();
      this.#touchedDuringStatus = touched;
      const started = performance.now();
      try {
        // The first scan leaves the index to the second.
        const survey = await this.#workspace.survey({ listsIndex: this.#cost > 0 });
        const { position } = this.#scanner;
        const hasNewRepositories =
          this.#cost > 0 && !isDeepStrictEqual(survey.position.innerFolders, position.innerFolders);
        this.#cost = performance.now() - started;
        await this.exclusive(async () => {
          const changed = await this.#scanner.reconcile(survey, touched);
          const hasNewRules = rulesChanged || changed.some((path) => nameOf(path) === ".gitattributes");
          const looksDifferent = hasNewRules || !isDeepStrictEqual(survey.position, position);
          if (looksDifferent) for (const { attributes } of this.#workspace.repositories) attributes.forget();
          await this.#listener.changed(looksDifferent ? null : changed);
        });
        if (this.#isWatching && (rulesChanged || hasNewRepositories)) await this.start();
      } finally {
        this.#touchedDuringStatus = undefined;
      }
      this.#hasFailed = false;
      this.#listener.fault(null);
    });
  }

  #forgetRules(): void {
    for (const repository of this.#workspace.repositories) repository.forgetRules();
  }

  /** What is deleted under a scan can fail it once, so a failure is reported only when a full scan repeats it. */
  async #guard(scan: Promise<void>, isRetry = false): Promise<boolean> {
    try {
      await scan;
      return true;
    } catch (error) {
      if (isRetry && !this.#closed) this.#listener.fault(error);
      if (!this.#hasFailed) this.#schedule("structure");
      this.#hasFailed = true;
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
