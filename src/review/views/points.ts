import type { Checkpoint } from "../../core/events.ts";
import type { Point } from "../../core/protocol.ts";
import { baseAt, type Snapshot, sideOf, snapshotOf } from "../../core/snapshot.ts";
import { resolveRevision } from "../../workspace/revisions.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { readTurnSnapshot } from "../turns/snapshots.ts";
import type { LiveViews } from "./live.ts";
import { replayUpstream } from "./upstream.ts";

/** One side of a comparison. Without a snapshot it is the disk, and moves with it. */
export interface Resolved {
  readonly label: string;
  readonly snapshot?: Snapshot;
}

export async function resolvePoint(point: Point, workspace: Workspace, views: LiveViews): Promise<Resolved> {
  const { state } = views.log;
  const { position } = views.scanner;
  if (point.kind === "disk") return { label: "Current" };
  if (point.kind === "revision") {
    if (point.name === null) return { label: "Nothing", snapshot: snapshotOf(baseAt(null, position.committed.inner)) };
    const commit = await resolveRevision(workspace.top.git, point.name);
    return {
      label: commit === point.name ? commit.slice(0, 8) : point.name,
      snapshot: snapshotOf(baseAt(commit, position.committed.inner)),
    };
  }
  const named = (what: string) => `${point.edge === "before" ? "Before" : "After"} ${what}`;
  const gone = () => new Error(`That ${point.kind} is not on this branch of the session.`);
  if (point.kind === "action") {
    const action = views.actions().find(({ id }) => id === point.id);
    if (!action) throw gone();
    return { label: named(`the ${action.kind}`), snapshot: sideOf(action.changes, point.edge) };
  }
  const whole = async (label: string, snapshot: Snapshot | null) => {
    if (snapshot && (await workspace.commits.holding("", snapshot.base.commit))) return { label, snapshot };
    throw new Error(`"${label}" has expired, or its commit is gone.`);
  };
  if (point.kind === "turn") {
    const turn = state.turns.get(point.id);
    if (!turn) throw gone();
    return whole(named(`turn ${turn.number}`), await readTurnSnapshot(turn, point.edge, views.turnStore));
  }
  const index = state.rounds.findIndex(({ id }) => id === point.id);
  if (index < 0) throw gone();
  const round = state.rounds[index] as Checkpoint;
  const after = await whole(named(`round ${index + 1}`), state.snapshotAt(round));
  if (point.edge === "after") return after;
  // As Since review had it: with the round's accepts still to come, and without what came from upstream.
  const { snapshot } = await whole(after.label, state.baselineBefore(round, true).snapshot);
  const then = { ...position, checkedOut: after.snapshot.base, merging: round.merging ?? [] };
  return { ...after, snapshot: (await replayUpstream(snapshot, [], then, { workspace, blobs: views.blobs })).reviewed };
}
