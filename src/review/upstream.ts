import { carry } from "../core/carry.ts";
import { joinPath } from "../core/paths.ts";
import { baseAt, compare, rebase, type Snapshot, snapshotOf } from "../core/snapshot.ts";
import { findArrivals, type Stray } from "../workspace/origins.ts";
import { mapPaced } from "../workspace/pace.ts";
import type { Repositories } from "../workspace/repositories.ts";
import type { Position } from "../workspace/survey.ts";
import type { Blobs } from "./blobs.ts";
import { fileMerger } from "./merge-file.ts";

export interface Replayed {
  /** The left side of Since review. */
  readonly reviewed: Snapshot;
  /** Names the commits that were replayed, if there are any. */
  readonly upstream?: string;
}

/** Adds to what was reviewed the commits that have come from elsewhere since. What conflicts is left to the queue. */
export async function replayUpstream(
  logged: Snapshot,
  { checkedOut, merging }: Position,
  commits: Repositories,
  blobs: Blobs,
): Promise<Replayed> {
  const shifts = await commits.shifts(logged.base, checkedOut);
  if (merging.length > 0 && shifts[0]?.folder !== "") {
    shifts.unshift({ folder: "", repository: commits.top, from: logged.base.commit, to: checkedOut.commit });
  }
  const merge = fileMerger(blobs);
  let reviewed = logged;
  const replayed: string[] = [];
  for (const { folder, repository, from, to } of shifts) {
    if (to === null) continue;
    const { stretches, strays } = await findArrivals(repository.git, from, folder === "" ? [to, ...merging] : [to]);
    const at = (commit: string | null) =>
      snapshotOf(folder === "" ? baseAt(commit) : baseAt(null, [{ folder, commit }]));
    for (const stretch of stretches) {
      const { paths } = await repository.commits.differing(stretch.from, stretch.to);
      const lacks = async (path: string, { parent, commit }: Stray) => {
        const selection = [joinPath(folder, path)];
        const { snapshot, conflicts } = await carry(at(parent), at(commit), selection, at(stretch.to), commits, merge);
        return conflicts.length === 0 && (await compare(at(stretch.to), snapshot, commits, selection)).length > 0;
      };
      // A file is in doubt unless every local change to it could still be applied to what arrived.
      const selection: string[] = [];
      for (const path of paths) {
        const isForeign =
          !strays.has(path) || (await mapPaced(strays.get(path) ?? [], (stray) => lacks(path, stray))).every(Boolean);
        if (isForeign) selection.push(joinPath(folder, path));
      }
      reviewed = (await carry(at(stretch.from), at(stretch.to), selection, reviewed, commits, merge)).snapshot;
      replayed.push(stretch.to);
    }
  }
  if (replayed.length === 0) return { reviewed };
  return { reviewed: await rebase(reviewed, checkedOut, commits), upstream: replayed.join() };
}
