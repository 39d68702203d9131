import { carry } from "../../core/carry.ts";
import type { FileVersion } from "../../core/protocol.ts";
import { type Base, type Commits, rebase, type Snapshot } from "../../core/snapshot.ts";
import { hasBytes, sameEntry } from "../../core/version.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Baseline } from "../log/baseline.ts";
import type { Blobs } from "../views/blobs.ts";
import type { FileList } from "../views/file-list.ts";
import { fileMerger } from "../views/merge-file.ts";
import type { Replayed } from "../views/upstream.ts";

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
  list.checkListed(named.map(({ path }) => path));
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
