import { appliedSuggestions } from "../core/action.ts";
import { placeIn } from "../core/anchor.ts";
import { carry } from "../core/carry.ts";
import type { PlacedThread } from "../core/feedback.ts";
import { LIMITS } from "../core/limits.ts";
import { entryOn } from "../core/listing.ts";
import type { FileVersion } from "../core/protocol.ts";
import { type Base, type Commits, rebase, type Snapshot } from "../core/snapshot.ts";
import { printablePath } from "../core/text.ts";
import { afterMoves, type Thread } from "../core/thread.ts";
import { hasBytes, sameEntry } from "../core/version.ts";
import { mapPaced } from "../workspace/pace.ts";
import type { Baseline } from "./baseline.ts";
import type { Blobs } from "./blobs.ts";
import type { FileList } from "./file-list.ts";
import type { LiveViews } from "./live.ts";
import { fileMerger } from "./merge-file.ts";
import type { Replayed } from "./upstream.ts";

/**
 * `reviewed` with the versions that the window named, on top of `base`. The disk has no say in it.
 * A version whose bytes are gone is left out, so its file stays pending.
 */
export async function markReviewed(
  { snapshot: logged, reviewed }: Baseline & Replayed,
  named: readonly FileVersion[],
  base: Base,
  { list, blobs, commits }: { list: FileList; blobs: Blobs; commits: Commits },
): Promise<Snapshot> {
  const stranger = named.find(({ path }) => !list.wasListed(path));
  if (stranger) throw new Error(`${printablePath(stranger.path)} is not part of this review.`);
  const shown = new Map(reviewed.files);
  await mapPaced(named, async ({ path, entry }) => {
    if (!list.isPending(path)) return;
    const isOnDisk = sameEntry(entry, list.get(path)?.disk ?? null);
    if (!hasBytes(entry) || isOnDisk || (await blobs.bytes(path, entry.id))) shown.set(path, entry);
  });
  const selection = named.map(({ path }) => path);
  const carried = await carry(reviewed, { base: reviewed.base, files: shown }, selection, reviewed, commits);
  // A version that was seen before a pull gets what came from upstream, like the rest of the baseline.
  const outdated = named.flatMap(({ path, entry }) =>
    list.get(path)?.upstream && !sameEntry(entry, list.get(path)?.disk ?? null) ? path : [],
  );
  const { snapshot } = await carry(logged, reviewed, outdated, carried.snapshot, commits, fileMerger(blobs));
  return rebase(snapshot, base, commits);
}

/** With the paths and the line numbers that their code has now. */
export function placeThreads(threads: readonly Thread[], { list, blobs, journal }: LiveViews): Promise<PlacedThread[]> {
  const applied = appliedSuggestions(journal.entries);
  return mapPaced(threads, async (made) => {
    const thread = afterMoves(made, list.moves);
    const { anchor } = thread;
    if (!anchor?.lines) return { thread, place: null };
    const entry = entryOn(list.get(anchor.path), anchor.lines);
    const place = await placeIn(anchor.lines, entry, (id) => blobs.lines(anchor.path, id, LIMITS.content));
    return { thread, place, isApplied: applied.includes(thread.id) };
  });
}
