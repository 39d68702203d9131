import { type ConversationEvent, Conversations } from "./conversation.ts";
import type { Proposal, Verdict } from "./proposal.ts";
import { type Base, baseAt, type Change, type Snapshot, snapshotOf } from "./snapshot.ts";
import type { Thread } from "./thread.ts";
import type { Touch, Turn } from "./turn.ts";
import { type Entry, sameEntry } from "./version.ts";

/** Where the repositories stood when a baseline was made. */
export interface Standing {
  readonly head: string | null;
  readonly inner?: Base["inner"];
  /** `null` when HEAD was detached; absent when it is not known. */
  readonly branch?: string | null;
}

/** The first opening: it fixes the baseline until there is a checkpoint, and names the review. */
export interface Start extends Standing {
  readonly id: string;
  readonly createdAt?: number;
}

/** How one path table differs from the one before. */
export interface TableDelta {
  readonly set: readonly { readonly path: string; readonly entry: Entry }[];
  /** Paths that are as in the base commit again. */
  readonly unset: readonly string[];
}

export const CHECKPOINT_KINDS = ["accept", "revert", "undo", "restart"] as const;

/** Every move of the baseline. */
export interface Checkpoint extends Standing {
  readonly id: string;
  /** Absent for a finished review. */
  readonly kind?: (typeof CHECKPOINT_KINDS)[number];
  /** The files that a finish left pending, as they had changed since they were seen. */
  readonly leftPending?: readonly string[];
  /** What it undoes, or the revert that it follows. */
  readonly target?: string;
  /** What it did to the reviewed versions, where that is not simply the difference from the baseline before it. */
  readonly changes?: readonly Change[];
  /** The checkpoint that `table` builds on; `null` when the table is complete. */
  readonly parent: string | null;
  readonly createdAt: number;
  /** The commits of a merge that was under way. */
  readonly merging?: readonly string[];
  /** `null` when it could not be unsealed, which leaves only `head` to go by. */
  readonly table: TableDelta | null;
  /** The ids of the threads in its feedback. */
  readonly threads: readonly string[];
  readonly feedback: string;
}

export type ReviewEvent =
  | ConversationEvent
  | { readonly type: "start"; readonly start: Start }
  /** The user took in the commits from before the first opening. */
  | { readonly type: "earlier-start"; readonly standing: Standing }
  | { readonly type: "turn"; readonly turn: Turn }
  | { readonly type: "proposal"; readonly proposal: Proposal }
  | { readonly type: "verdict"; readonly verdict: Verdict }
  | { readonly type: "comment"; readonly thread: Thread }
  | { readonly type: "comment-deleted"; readonly id: string }
  | { readonly type: "checkpoint"; readonly checkpoint: Checkpoint };

/** The fold of a log. Replay and the live review both build it with `apply`, and in no other way. */
export class ReviewState {
  start: Start | null = null;
  /** Oldest first. */
  readonly checkpoints = new Map<string, Checkpoint>();
  /** Threads that no feedback has carried yet. */
  readonly unsent = new Map<string, Thread>();
  readonly sent = new Map<string, Thread>();
  /** Oldest first, as are each file's touches. */
  readonly turns = new Map<string, Turn>();
  readonly touches = new Map<string, Touch[]>();
  /** The ids of what was undone. */
  readonly undone = new Set<string>();
  readonly conversations = new Conversations();
  /** The last versions of the files that turns deleted. */
  readonly deletedBlobs = new Set<string>();
  /** The latest, its verdict once it has one, and the comments that were sent from it on, up to that verdict. */
  proposal: Proposal | null = null;
  verdict: Verdict | null = null;
  discussed: readonly Thread[] = [];
  nextNumber = 1;

  /** Returns false, and changes nothing, for a checkpoint that builds on one the log does not have. */
  apply(event: ReviewEvent): boolean {
    switch (event.type) {
      case "start":
        this.start ??= event.start;
        return true;
      case "earlier-start":
        if (this.start) this.start = { ...this.start, inner: [], ...event.standing };
        return true;
      case "turn":
        this.#addTurn(event.turn);
        return true;
      case "proposal":
        [this.proposal, this.verdict, this.discussed] = [event.proposal, null, this.undecided ? this.discussed : []];
        return true;
      case "verdict":
        this.#send(event.verdict.threads);
        if (event.verdict.proposal === this.proposal?.id) this.verdict ??= event.verdict;
        return true;
      case "comment":
        this.unsent.set(event.thread.id, event.thread);
        this.nextNumber = Math.max(this.nextNumber, event.thread.number + 1);
        return true;
      case "asked":
        this.#send(event.ids);
        return true;
      case "answer":
        this.#send(this.takenBack.flatMap(({ id, replyTo }) => ((replyTo ?? id) === event.thread ? id : [])));
        this.conversations.answer(event);
        return true;
      case "thread":
        this.conversations.change(event);
        return true;
      case "comment-deleted":
        this.unsent.delete(event.id);
        return true;
      case "checkpoint":
        return this.#addCheckpoint(event.checkpoint);
    }
  }

  #addTurn(turn: Turn): void {
    if (this.turns.has(turn.id)) return;
    this.turns.set(turn.id, turn);
    for (const { before, after } of turn.changes) if (before && !after) this.deletedBlobs.add(before.id);
    for (const change of turn.changes)
      this.touches.set(change.path, [...(this.touches.get(change.path) ?? []), { ...change, turn, at: turn.endedAt }]);
  }

  /** The comments of a finish that was undone. The agent may have them all the same, as an answer would show. */
  get takenBack(): Thread[] {
    return [...this.undone]
      .flatMap((id) => this.checkpoints.get(id)?.threads ?? [])
      .flatMap((id) => this.unsent.get(id) ?? []);
  }

  get undecided(): Proposal | null {
    return this.verdict ? null : this.proposal;
  }

  /** The last that changed any file. */
  get lastTurn(): Turn | undefined {
    return [...this.turns.values()].findLast(({ changes }) => changes.length > 0);
  }

  #addCheckpoint(checkpoint: Checkpoint): boolean {
    if (this.checkpoints.has(checkpoint.id)) return false;
    if (checkpoint.parent !== null && !this.checkpoints.has(checkpoint.parent)) return false;
    this.checkpoints.set(checkpoint.id, checkpoint);
    if (checkpoint.kind === "undo" && checkpoint.target) {
      this.undone.add(checkpoint.target);
      for (const id of (this.checkpoints.get(checkpoint.target)?.threads ?? []).toReversed()) {
        const thread = this.sent.get(id);
        if (!thread || !this.conversations.takeBack(thread)) continue;
        this.unsent.set(id, thread);
        this.sent.delete(id);
      }
    }
    this.#send(checkpoint.threads);
    return true;
  }

  #send(ids: readonly string[]): void {
    for (const thread of ids.flatMap((id) => this.unsent.get(id) ?? [])) {
      this.sent.set(thread.id, thread);
      this.unsent.delete(thread.id);
      this.conversations.sent(thread);
      if (this.undecided) this.discussed = [...this.discussed, thread];
    }
  }

  /** The finished reviews that stand, oldest first. */
  get rounds(): Checkpoint[] {
    return [...this.checkpoints.values()].filter(({ id, kind }) => kind === undefined && !this.undone.has(id));
  }

  /** Whether a round begins after this checkpoint. */
  endsRound({ id, kind }: Checkpoint): boolean {
    return (kind === undefined || kind === "restart") && !this.undone.has(id);
  }

  /** The baseline just before a checkpoint, or at the beginning of its round. */
  baselineBefore(checkpoint: Checkpoint, atRoundStart = false): { snapshot: Snapshot; branch?: string | null } {
    const all = [...this.checkpoints.values()];
    const earlier = all.slice(0, all.indexOf(checkpoint)).findLast((one) => !atRoundStart || this.endsRound(one));
    if (earlier) return { snapshot: this.snapshotAt(earlier), branch: earlier.branch };
    return { snapshot: snapshotOf(baseAt(this.start?.head ?? null, this.start?.inner)), branch: this.start?.branch };
  }

  /** A round without comments does not take it away. Empty when there is none. */
  get lastFeedback(): string {
    return [...this.checkpoints.values()].findLast(({ feedback }) => feedback !== "")?.feedback ?? "";
  }

  /** What was reviewed at a checkpoint. */
  snapshotAt(checkpoint: Checkpoint): Snapshot {
    const tables: TableDelta[] = [];
    for (let link: Checkpoint | undefined = checkpoint; link?.table; link = this.checkpoints.get(link.parent ?? "")) {
      tables.push(link.table);
    }
    const files = new Map<string, Entry>();
    for (const { set, unset } of tables.reverse()) {
      for (const path of unset) files.delete(path);
      for (const { path, entry } of set) files.set(path, entry);
    }
    return { base: baseAt(checkpoint.head, checkpoint.inner), files };
  }
}

export function tableDelta(from: Snapshot["files"], to: Snapshot["files"]): TableDelta {
  return {
    set: [...to]
      .filter(([path, entry]) => !from.has(path) || !sameEntry(from.get(path) ?? null, entry))
      .map(([path, entry]) => ({ path, entry })),
    unset: [...from.keys()].filter((path) => !to.has(path)),
  };
}
