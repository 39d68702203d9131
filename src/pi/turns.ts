import { once } from "node:events";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import { messageOf } from "../core/errors.ts";
import type { RiskSettings } from "../core/risk/settings.ts";
import { sideOf } from "../core/snapshot.ts";
import type { Turn } from "../core/turn.ts";
import type { Host } from "../review/host.ts";
import { CaptureRefused, TurnRecorder } from "../review/turns/recorder.ts";
import type { TurnStatus } from "../review/turns/view.ts";
import type { StateFolder } from "../workspace/state-folder.ts";
import { toolPath } from "./arguments.ts";
import { type Card, makeCard } from "./card.ts";

/** The agent's first tool waits no longer than this for the snapshot. After that, its turn is not recorded. */
const START_TIMEOUT_MS = 30_000;

export interface TurnsOptions {
  readonly cwd: string;
  readonly folder: StateFolder;
  readonly host: Host;
  readonly settings: () => Promise<RiskSettings>;
  readonly showCard: (card: Card) => void;
  readonly warn: (line: string) => void;
  /** `status` is another one. `logged` is a turn that has just been added to the log. */
  readonly onChange: (logged?: Turn) => void;
}

interface Current {
  readonly touched: Set<string>;
  readonly started: Promise<void>;
  isAbandoned: boolean;
}

/** Follows pi's turns. Nothing here rejects but `showPending`, and only `beforeTool` is meant to be waited for. */
export class Turns {
  status: TurnStatus = { isCaptured: true };
  readonly #options: TurnsOptions;
  readonly #recorder: TurnRecorder;
  readonly #queue = pLimit(1);
  #current: Current | undefined;
  #lastCard: Card | undefined;
  #lastWarning = "";
  #hasSwept = false;

  constructor(options: TurnsOptions) {
    this.#options = options;
    this.#recorder = new TurnRecorder(options.cwd, options.folder, options.host);
  }

  /** pi may say so several times in one turn. */
  start(number: number): void {
    if (this.#current) return;
    const started = this.#run(async () => {
      const running = await this.#recorder.begin(number);
      this.status = { isCaptured: true, running };
      this.#options.onChange();
      if (this.#recorder.isInIgnoredFolder(running))
        this.#warn("Git ignores this folder, so no change in it is listed.");
    });
    this.#current = { touched: new Set(), started, isAbandoned: false };
  }

  async beforeTool(signal: AbortSignal | undefined): Promise<void> {
    const current = this.#current;
    if (!current || current.isAbandoned || signal?.aborted) return;
    const over = new AbortController();
    const timeUp = setTimeout(START_TIMEOUT_MS, undefined, over).then(() => {
      current.isAbandoned = true;
      this.#warn("This turn is not recorded: its first snapshot took too long.");
    });
    await Promise.race([current.started, timeUp, ...(signal ? [once(signal, "abort", over)] : [])]);
    over.abort();
  }

  /** Takes a path as pi's edit and write tools do. */
  touched(path: string): void {
    this.#current?.touched.add(resolve(this.#options.cwd, toolPath(path)));
  }

  settle(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    return this.#run(async () => {
      const { running } = this.status;
      if (!current || !running) return;
      let turn: Turn | null = null;
      try {
        if (!current.isAbandoned) turn = await this.#recorder.end(running);
      } finally {
        this.status = { isCaptured: true };
        this.#options.onChange(turn ?? undefined);
      }
      const settings = await this.#options.settings();
      const reader = await this.#recorder.reader();
      const unseen = await this.#recorder.unseen(current.touched);
      if (unseen.length === 0 && !turn?.changes.length) return;
      const { own: changes = [], unignored = [] } = Object.groupBy(turn?.changes ?? [], (change) =>
        change.wasIgnored ? "unignored" : "own",
      );
      this.#lastCard = makeCard(
        `Changes in turn ${running.number}`,
        await reader.rank(sideOf(changes, "before"), sideOf(changes, "after"), settings),
        unseen,
        unignored.length,
      );
      if (settings.auto) this.#options.showCard(this.#lastCard);
      // Nobody waits for it, and what it cannot delete today it finds again.
      if (!this.#hasSwept) void Promise.allSettled([reader.turnStore.expire()]);
      this.#hasSwept = true;
    });
  }

  /** A card of what is unreviewed now or, if nothing is, that of the last turn. Returns whether there was one. */
  showPending(): Promise<boolean> {
    return this.#queue(async () => {
      const files = await (await this.#recorder.reader()).sinceReview(
        this.#options.host,
        await this.#options.settings(),
      );
      const card = files.length > 0 ? makeCard("Unreviewed changes", files) : this.#lastCard;
      if (card) this.#options.showCard(card);
      return card !== undefined;
    });
  }

  /** Resolves once every turn that has ended is in the log. */
  idle(): Promise<void> {
    return this.#queue(() => undefined);
  }

  /** Records a turn that pi is leaving unfinished. */
  async close(): Promise<void> {
    await this.settle();
    this.#recorder.close();
  }

  #run(work: () => Promise<void>): Promise<void> {
    return this.#queue(work).catch((error) => {
      if (!(error instanceof CaptureRefused)) return this.#warn(`This turn is not recorded. ${messageOf(error)}`);
      this.status = { isCaptured: false };
      this.#options.onChange();
      this.#warn(`Automatic capture of turns is off. ${messageOf(error)}`);
    });
  }

  #warn(line: string): void {
    if (line !== this.#lastWarning) this.#options.warn(line);
    this.#lastWarning = line;
  }
}
