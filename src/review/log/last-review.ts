import * as v from "valibot";
import { baseAt, type Snapshot } from "../../core/snapshot.ts";
import { nameOfWorkspace } from "../../workspace/names.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findBaseline } from "./baseline.ts";
import { ReviewLog } from "./log.ts";

/** A workspace's latest checkpoint, with the entries it builds on, for a later log to continue from. */
const LastReview = v.object({
  version: v.literal(1),
  review: v.string(),
  checkpointAt: v.number(),
  entries: v.array(v.object({ type: v.string(), data: v.unknown() })),
});
export type LastReview = v.InferOutput<typeof LastReview>;

function fileOf(root: string): string {
  return `workspaces/${nameOfWorkspace(root)}.json`;
}

export function readLastReview(folder: StateFolder, root: string): Promise<LastReview | null> {
  return folder.readJson(fileOf(root), LastReview);
}

export async function writeLastReview(folder: StateFolder, root: string, log: ReviewLog): Promise<void> {
  const { start, checkpoints } = log.state;
  const checkpointAt = [...checkpoints.values()].at(-1)?.createdAt ?? 0;
  const last: LastReview = { version: 1, review: start?.id ?? "", checkpointAt, entries: log.checkpointEntries };
  await folder.write(fileOf(root), JSON.stringify(last));
}

export interface EarlierReview {
  /** Has the blobs, and takes no entries. */
  readonly log: ReviewLog;
  readonly snapshot: Snapshot;
  readonly createdAt: number;
  readonly notices: readonly string[];
}

export async function replayLastReview(
  last: LastReview,
  workspace: Workspace,
  folder: StateFolder,
): Promise<EarlierReview> {
  const append = () => {
    throw new Error("An earlier review cannot be changed.");
  };
  const log = await new ReviewLog({ readLog: () => last.entries, append }, workspace, folder).replay();
  const { checkpoint, snapshot, notices } = await findBaseline(log.state, workspace.commits, baseAt(null));
  if (!checkpoint)
    throw new Error("The last review is damaged or its commit is gone, so its checkpoint cannot be used.");
  return { log, snapshot, createdAt: checkpoint.createdAt, notices: [...log.notices, ...notices] };
}
