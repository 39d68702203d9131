import { isDeepStrictEqual } from "node:util";
import type { ReviewState } from "../../core/events.ts";
import { type Base, baseAt } from "../../core/snapshot.ts";
import type { RunningTurn } from "./recorder.ts";

/** What the host knows of turns beyond the log. */
export interface TurnStatus {
  /** Whether turns are captured here at all. If not, nothing can be said of who changed what. */
  readonly isCaptured: boolean;
  readonly running?: RunningTurn;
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
