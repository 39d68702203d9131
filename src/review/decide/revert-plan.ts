import { lstat } from "node:fs/promises";
import { unlessAbsent } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { ListedFile } from "../../core/listing.ts";
import type { PlannedRevert } from "../../core/protocol.ts";
import { type Entry, hasBytes, sameEntry } from "../../core/version.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { LiveViews } from "../views/live.ts";
import { fileMerger } from "../views/merge-file.ts";

/** File times lag the clock by up to this much. */
const CLOCK_TICK_MS = 10;

/** What reverting everything would do to each pending file, and whether that is the agent's work alone. */
export async function planRevert(workspace: Workspace, views: LiveViews): Promise<PlannedRevert[]> {
  const pending = views.list.all().filter((file) => file.reviewed);
  const plan = await mapPaced(pending, async (file): Promise<PlannedRevert> => {
    const { before = null, from } = file.reviewed ?? {};
    const choice = { path: file.path, from, before, after: file.disk };
    if ([before, file.disk].some((entry) => entry && !hasBytes(entry)) || file.size > LIMITS.content)
      return { choice, whose: "fixed" };
    // After a switch of branch, what is committed there may be the user's.
    const cameWithBranch =
      views.leftBranch !== undefined && !sameEntry(before, file.head ? file.head.before : file.disk);
    if (cameWithBranch || (before === null && (await wasMovedHere(file, workspace, views))))
      return { choice, whose: "mixed" };
    if (file.by && !file.by.outside) return { choice, whose: "agent" };
    const version = from === undefined ? await withoutTurns(file, views) : undefined;
    const isUseful = version !== undefined && !sameEntry(version, file.disk);
    return { choice, whose: "mixed", agentOnly: isUseful ? { ...choice, before: version } : undefined };
  });
  return plan.sort((a, b) => (a.choice.path < b.choice.path ? -1 : 1));
}

/** Whether a new file is an older one that a turn moved, so that deleting it could destroy the only copy. */
async function wasMovedHere({ path }: ListedFile, workspace: Workspace, views: LiveViews): Promise<boolean> {
  const { turn, after } = views.storyOf(path).touches.findLast((touch) => touch.turn && touch.before === null) ?? {};
  if (!turn || !after) return false;
  const born = (await unlessAbsent(lstat(workspace.locate(path))))?.birthtimeMs;
  if (born && born < turn.startedAt - CLOCK_TICK_MS) return true;
  return views.log.state.deletedBlobs.has(after.id);
}

/** The disk version less what turns did to it in this round, but for what was accepted. Nothing if that takes a guess. */
async function withoutTurns({ path, disk, reviewed }: ListedFile, views: LiveViews): Promise<Entry | undefined> {
  const merge = fileMerger(views.blobs);
  const { touches, since, accepted } = views.storyOf(path);
  const later = touches.filter(({ turn }) => turn && turn.endedAt > since);
  // Before the first opening, a turn may be in the baseline already.
  const first = later.findIndex(
    ({ isInRound, before }) => since > 0 || isInRound || sameEntry(before, reviewed?.before ?? null),
  );
  const turns = first < 0 ? [] : later.slice(first);
  if (turns.some(({ turn, wasIgnored }) => wasIgnored || (turn?.startedAt ?? 0) < since)) return undefined;
  let version = disk;
  for (const change of [
    ...turns.toReversed().map(({ before, after }) => ({ path, before: after, after: before })),
    ...accepted,
  ]) {
    if (sameEntry(version, change.after)) continue;
    const { result, whole } = sameEntry(version, change.before)
      ? { result: change.after, whole: true }
      : await merge(change, version);
    if (!whole) return undefined;
    version = result;
  }
  // The confirmation may be answered to another process's review, or after this one has closed.
  if (version) await views.blobs.keepIfMade(version.id);
  return version;
}
