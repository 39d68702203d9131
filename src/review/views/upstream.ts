import { carry } from "../../core/carry.ts";
import { LIMITS } from "../../core/limits.ts";
import { joinPath, within } from "../../core/paths.ts";
import { baseAt, type Change, compare, lookUp, rebase, type Snapshot, snapshotOf } from "../../core/snapshot.ts";
import { type Entry, sameEntry } from "../../core/version.ts";
import { type Arrival, findArrivals, type Stray } from "../../workspace/origins.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Repository } from "../../workspace/repository.ts";
import type { Position } from "../../workspace/survey.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Blobs } from "./blobs.ts";
import { fileMerger } from "./merge-file.ts";
import { Renames } from "./renames.ts";

export interface Replayed {
  /** The left side of Since review. */
  readonly reviewed: Snapshot;
  /** Names the commits that were replayed, if there are any. */
  readonly upstream?: string;
}

interface Sources {
  readonly workspace: Workspace;
  readonly blobs: Blobs;
}

/**
 * Adds to a snapshot the commits that have come from elsewhere since. What conflicts is left to the queue.
 * `merged` are the commits of a merge that was under way when the snapshot was taken.
 */
export async function replayUpstream(
  logged: Snapshot,
  merged: readonly string[],
  { checkedOut, merging }: Position,
  sources: Sources,
): Promise<Replayed> {
  const { commits } = sources.workspace;
  // A nested repository that is ignored now has left the review, and was not deleted.
  const kept = await sources.workspace.notIgnored(logged.base.inner.map(({ folder }) => folder));
  const isKept = (folder: string) => kept.includes(folder) || checkedOut.inner.some((one) => one.folder === folder);
  let reviewed: Snapshot = {
    ...logged,
    base: baseAt(
      logged.base.commit,
      logged.base.inner.filter(({ folder }) => isKept(folder)),
    ),
  };
  const shifts = await commits.shifts(reviewed.base, checkedOut);
  if (merging.length > 0 && shifts[0]?.folder !== "") {
    shifts.unshift({ folder: "", repository: commits.top, from: logged.base.commit, to: checkedOut.commit });
  }
  const replayed: string[] = [];
  for (const { folder, repository, from, to } of shifts) {
    if (to === null) continue;
    const [had, tips] = folder === "" ? [merged, [to, ...merging]] : [[], [to]];
    for (const arrival of await findArrivals(repository.git, from, had, tips)) {
      reviewed = await replay(arrival, folder, repository, reviewed, sources);
      replayed.push(arrival.to);
    }
  }
  if (replayed.length === 0) return { reviewed };
  return { reviewed: await rebase(reviewed, checkedOut, commits), upstream: replayed.join() };
}

async function replay(
  arrival: Arrival,
  folder: string,
  repository: Repository,
  onto: Snapshot,
  { workspace: { commits }, blobs }: Sources,
): Promise<Snapshot> {
  const at = (commit: string | null) => snapshotOf(folder === "" ? baseAt(commit) : baseAt(null, [{ folder, commit }]));
  const paths = (await repository.commits.differing(arrival.from, arrival.to)).paths.map((path) =>
    joinPath(folder, path),
  );
  const changes = await compare(at(arrival.from), at(arrival.to), commits, paths);
  const reviewed = await lookUp(onto, paths, commits);
  const selection = new Set(paths);
  await mapPaced(changes, async (change) => {
    for (const stray of arrival.strays.get(within(folder, change.path)) ?? []) {
      if (selection.has(change.path) && (await cameBack(stray, change, reviewed(change.path), blobs)))
        selection.delete(change.path);
    }
  });

  // A file that upstream moved takes along how its reviewed version differs, or that it has none.
  const merge = fileMerger(blobs);
  const files = new Map(onto.files);
  const renames = new Renames(blobs);
  for (const { path, before, after } of changes) {
    if (before === null ? reviewed(path) === null : !sameEntry(before, reviewed(path)))
      renames.note(path, before, after);
  }
  await renames.read();
  await renames.pair();
  for (const { path, before, after } of changes) {
    const old = before === null && renames.partnerOf(path);
    if (!old) continue;
    const isInDoubt = [selection.delete(path), selection.delete(old.path)].includes(false);
    if (isInDoubt) continue;
    files.set(path, (await merge({ path, before: old.version, after }, reviewed(old.path))).result).set(old.path, null);
  }
  return (await carry(at(arrival.from), at(arrival.to), [...selection], { ...onto, files }, commits, merge)).snapshot;
}

/** Whether half of what a local commit did to a file, as far as that is unreviewed, is in the change that arrived. */
async function cameBack(
  stray: Stray,
  { path, before, after }: Change,
  reviewed: Entry,
  blobs: Blobs,
): Promise<boolean> {
  if (stray.after === (after?.id ?? null)) return !sameEntry(after, reviewed);
  const linesOf = async (id?: string | null) => new Set(id ? await blobs.lines(path, id, LIMITS.content) : []);
  const [was, became, from, to, seen] = await Promise.all([
    linesOf(stray.before),
    linesOf(stray.after),
    linesOf(before?.id),
    linesOf(after?.id),
    linesOf(reviewed?.id),
  ]);
  const gained = [...became].filter((line) => !was.has(line));
  const lost = [...was].filter((line) => !became.has(line));
  // It only moved or repeated lines, which these sets cannot find again.
  if (gained.length + lost.length === 0)
    return became.size > 0 && stray.before === reviewed?.id && stray.before !== stray.after;
  const isGain = gained.length > 0;
  const unreviewed = (isGain ? gained : lost).filter((line) => seen.has(line) !== isGain);
  const arrived = unreviewed.filter((line) => to.has(line) === isGain && from.has(line) !== isGain);
  return arrived.length > 0 && arrived.length * 2 >= unreviewed.length;
}
