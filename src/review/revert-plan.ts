import { LIMITS } from "../core/limits.ts";
import type { ListedFile } from "../core/listing.ts";
import type { PlannedRevert } from "../core/protocol.ts";
import { type Entry, hasBytes, sameEntry } from "../core/version.ts";
import { mapPaced } from "../workspace/pace.ts";
import type { LiveViews } from "./live.ts";
import { fileMerger } from "./merge-file.ts";

/** What reverting everything would do to each pending file, and whether that is the agent's work alone. */
export async function planRevert(views: LiveViews): Promise<PlannedRevert[]> {
  const pending = views.list.all().filter((file) => file.reviewed);
  const plan = await mapPaced(pending, async (file): Promise<PlannedRevert> => {
    const { before = null, from } = file.reviewed ?? {};
    const choice = { path: file.path, from, before, after: file.disk };
    if ([before, file.disk].some((entry) => entry && !hasBytes(entry)) || file.size > LIMITS.content)
      return { choice, whose: "fixed" };
    if (file.by && !file.by.outside) return { choice, whose: "agent" };
    const version = from === undefined ? await withoutTurns(file, views) : undefined;
    const isUseful = version !== undefined && !sameEntry(version, file.disk);
    return { choice, whose: "mixed", agentOnly: isUseful ? { ...choice, before: version } : undefined };
  });
  return plan.sort((a, b) => (a.choice.path < b.choice.path ? -1 : 1));
}

/** The disk version less what turns did to it in this round, but for what was accepted. Nothing if that takes a guess. */
async function withoutTurns({ path, disk }: ListedFile, views: LiveViews): Promise<Entry | undefined> {
  const merge = fileMerger(views.blobs);
  const { touches, since, accepted } = views.storyOf(path);
  const turns = touches.filter(({ turn }) => turn && turn.endedAt > since);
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
