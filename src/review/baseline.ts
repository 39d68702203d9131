import type { Checkpoint, ReviewState } from "../core/events.ts";
import { commitSnapshot, type Snapshot } from "../core/snapshot.ts";
import type { CommitReader } from "../workspace/commit-reader.ts";

/** The left side of Since review. */
export interface Baseline {
  readonly id: string;
  readonly snapshot: Snapshot;
  readonly checkpoint: Checkpoint | null;
  /** No logged baseline survives, and the snapshot is only today's HEAD. */
  readonly lost: boolean;
  /** Why this is not what the user last reviewed. */
  readonly notices: readonly string[];
}

/** The newest baseline whose commit still exists. Losing one shows more, never less. */
export async function findBaseline(state: ReviewState, commits: CommitReader, head: string | null): Promise<Baseline> {
  const notices = new Set<string>();
  for (const checkpoint of [...state.checkpoints.values()].reverse()) {
    if (await commits.has(checkpoint.head)) {
      if (checkpoint.table === null) {
        notices.add("The key that sealed the checkpoint is missing, so everything since its commit is shown again.");
      }
      const snapshot = state.snapshotAt(checkpoint);
      return { id: checkpoint.id, snapshot, checkpoint, lost: false, notices: [...notices] };
    }
    notices.add("The commit of the last checkpoint is gone from the repository, so an earlier baseline applies.");
  }
  const { start } = state;
  if (start && (await commits.has(start.head))) {
    return { id: start.id, snapshot: commitSnapshot(start.head), checkpoint: null, lost: false, notices: [...notices] };
  }
  return { id: `lost ${head}`, snapshot: commitSnapshot(head), checkpoint: null, lost: true, notices: [] };
}
