import type { Base, Change } from "./snapshot.ts";
import { type Entry, sameEntry } from "./version.ts";

export interface TurnChange extends Change {
  /** Git ignored it when the turn began, so it may have been there all along. */
  readonly wasIgnored?: true;
}

export interface TurnStart {
  readonly id: string;
  /** Which of the user's messages on its branch it answers, from 1. */
  readonly number: number;
  readonly startedAt: number;
  /** The left side of vs HEAD when it began. */
  readonly committed: Base;
}

/** What happened on disk between a message of the user and the end of the agent's work on it. */
export interface Turn extends TurnStart {
  readonly endedAt: number;
  readonly madeCommits: boolean;
  /** Without what came from upstream. Empty if the entry could not be unsealed. */
  readonly changes: readonly TurnChange[];
}

/** One turn's change to one file. */
export interface Touch extends TurnChange {
  readonly turn: Pick<Turn, "number" | "startedAt" | "endedAt">;
}

/** Who changed a file. */
export interface Authorship {
  /** The last turn that touched it. */
  readonly turn?: number;
  /** Some of what is pending was done outside any turn. */
  readonly outside?: true;
}

/**
 * A file is the agent's alone if its turns lead without a gap from the reviewed version to the disk. A review that was
 * finished during a turn has a version between that turn's two.
 */
export function authorshipOf(touches: readonly Touch[], reviewed: Entry, disk: Entry, reviewedAt?: number): Authorship {
  const turn = touches.at(-1)?.turn.number;
  let version = disk;
  for (const touch of touches.toReversed()) {
    if (sameEntry(version, reviewed) || !sameEntry(version, touch.after) || touch.wasIgnored) break;
    const { startedAt, endedAt } = touch.turn;
    version = reviewedAt !== undefined && startedAt <= reviewedAt && reviewedAt <= endedAt ? reviewed : touch.before;
  }
  return { turn, outside: !sameEntry(version, reviewed) || undefined };
}
