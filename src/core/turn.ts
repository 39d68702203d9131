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
  /** The id of the blob that has the whole workspace after it. */
  readonly snapshot?: string;
}

/** One change to one file: by a turn or, without one, by a write that the user asked for in the review. */
export interface Touch extends TurnChange {
  readonly at: number;
  readonly turn?: Pick<Turn, "number" | "startedAt" | "endedAt" | "committed">;
  /** It is known to come after the baseline. */
  readonly isInRound?: boolean;
}

export interface FileStory {
  /** Oldest first, as are the accepts. */
  readonly touches: readonly Touch[];
  /** When this round began, or 0 in the first. */
  readonly since: number;
  /** The finish that began it marked the file as it was on disk. */
  readonly wasCurrent: boolean;
  /** What was accepted in this round. */
  readonly accepted: readonly Change[];
}

/** Who changed a file. */
export interface Authorship {
  /** The last turn that touched it. */
  readonly turn?: number;
  /** Some of what is pending was done outside any turn. */
  readonly outside?: true;
}

/**
 * A file is the agent's alone if its touches lead without a gap to the disk, from a version that was the reviewed one
 * in this round. A review that was finished during a turn has a version between that turn's two.
 */
export function authorshipOf(
  { touches, since, wasCurrent, accepted }: FileStory,
  reviewed: Entry,
  disk: Entry,
): Authorship {
  let version = disk;
  const isReached = () =>
    sameEntry(version, reviewed) || (version !== disk && accepted.some(({ before }) => sameEntry(version, before)));
  for (const { turn, before, after, wasIgnored, isInRound } of touches.toReversed()) {
    const follows = sameEntry(version, after);
    // A write in the middle of a turn is part of that turn's change.
    if (!turn && !follows) continue;
    // A turn may have put the reviewed version in the place of the user's work, as by a stash.
    const looksFurther = isInRound && !accepted.some((change) => sameEntry(version, change.after));
    if ((isReached() && !looksFurther) || !follows || wasIgnored) break;
    version = wasCurrent && turn && turn.startedAt <= since && since <= turn.endedAt ? reviewed : before;
  }
  return { turn: touches.findLast(({ turn }) => turn)?.turn?.number, outside: !isReached() || undefined };
}
