import { isDeepStrictEqual } from "node:util";
import type { ReviewState } from "../core/events.ts";
import { type Base, baseAt } from "../core/snapshot.ts";
import { authorshipOf, type Touch } from "../core/turn.ts";
import { sameEntry } from "../core/version.ts";
import type { Listing } from "./file-list.ts";
import { type RunningTurn, wasIgnored } from "./turn-recorder.ts";

/** What the host knows of turns beyond the log. */
export interface TurnStatus {
  /** Whether turns are captured here at all. If not, nothing can be said of who changed what. */
  readonly isCaptured: boolean;
  readonly running?: RunningTurn;
}

/** Says who changed each file. While a turn runs, whatever differs from its start is that turn's. */
export function authorsIn(
  state: ReviewState,
  { isCaptured, running }: TurnStatus,
  reviewedAt?: number,
): Listing["authorOf"] {
  if (!isCaptured) return undefined;
  return (path, reviewed, disk, turnStart) => {
    const touches: Touch[] = [...(state.touches.get(path) ?? [])];
    if (running && !sameEntry(turnStart, disk)) {
      const turn = { ...running, endedAt: Number.POSITIVE_INFINITY };
      const ignored = (turnStart === null && wasIgnored(running, path)) || undefined;
      touches.push({ path, before: turnStart, after: disk, turn, wasIgnored: ignored });
    }
    return authorshipOf(touches, reviewed, disk, reviewedAt);
  };
}

/** Where the review would start if it took in the commits that turns made before the window was first opened. */
export function baseBeforeTurns({ start, checkpoints, turns }: ReviewState, running?: RunningTurn): Base | undefined {
  if (start?.createdAt === undefined || checkpoints.size > 0) return undefined;
  const { createdAt, head, inner } = start;
  const first = [...turns.values(), ...(running ? [{ ...running, madeCommits: true }] : [])].find(
    ({ madeCommits, startedAt }) => madeCommits && startedAt < createdAt,
  );
  return first && !isDeepStrictEqual(first.committed, baseAt(head, inner)) ? first.committed : undefined;
}
