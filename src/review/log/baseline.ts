import type { Checkpoint, ReviewState } from "../../core/events.ts";
import { type Base, baseAt, type Snapshot, snapshotOf } from "../../core/snapshot.ts";
import { printablePath } from "../../core/text.ts";
import type { Repositories } from "../../workspace/repositories.ts";

/** What the log says was reviewed. */
export interface Baseline {
  /** Names the round, and so stays through accepts and reverts. */
  readonly id: string;
  /** When the round began, or 0 in the first. */
  readonly since: number;
  readonly snapshot: Snapshot;
  readonly checkpoint: Checkpoint | null;
  readonly branch?: string | null;
  /** No logged baseline survives, and the snapshot is only today's HEAD. */
  readonly lost: boolean;
  /** Why this is not what the user last reviewed. */
  readonly notices: readonly string[];
}

/** The newest baseline whose commit still exists. Losing one shows more, never less. */
export async function findBaseline(state: ReviewState, commits: Repositories, head: Base): Promise<Baseline> {
  const notices = new Set<string>();
  const found = async (snapshot: Snapshot) => {
    for (const { folder, commit } of snapshot.base.inner) {
      if ((await commits.holding(folder, null)) && !(await commits.holding(folder, commit))) {
        notices.add(`The reviewed commit of ${printablePath(folder)} is gone, so all its files are shown again.`);
      }
    }
    return { snapshot, lost: false, notices: [...notices] };
  };
  const { start } = state;
  const firstRound = { id: `${start?.id} ${start?.head}`, since: 0 };
  const newestFirst = [...state.checkpoints.values()].reverse();
  for (const [index, checkpoint] of newestFirst.entries()) {
    if (await commits.holding("", checkpoint.head)) {
      if (checkpoint.table === null) {
        notices.add("The key that sealed the checkpoint is missing, so everything since its commit is shown again.");
      }
      const last = newestFirst.slice(index).find((one) => state.endsRound(one));
      const round = last ? { id: last.id, since: last.createdAt } : firstRound;
      return { ...round, checkpoint, branch: checkpoint.branch, ...(await found(state.snapshotAt(checkpoint))) };
    }
    notices.add("The commit of the last checkpoint is gone from the repository, so an earlier baseline applies.");
  }
  if (start && (await commits.holding("", start.head))) {
    const snapshot = snapshotOf(baseAt(start.head, start.inner));
    return { ...firstRound, checkpoint: null, branch: start.branch, ...(await found(snapshot)) };
  }
  return { id: `lost ${head.commit}`, since: 0, snapshot: snapshotOf(head), checkpoint: null, lost: true, notices: [] };
}
