import { countLines, type LineCounts } from "../core/diff.ts";
import { isLockFile } from "../core/file-kinds.ts";
import { LIMITS } from "../core/limits.ts";
import { afterOf, type ListedFile, VIEWS } from "../core/listing.ts";
import { type Entry, hasBytes } from "../core/version.ts";
import { paced } from "../workspace/pace.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Blobs } from "./blobs.ts";

// What takes reading a file to know. A long list is sent without, and its details follow.

export function lacksDetails(file: ListedFile): boolean {
  return VIEWS.some((view) => file[view] && file[view].lines === undefined);
}

/** The counts that a row already has for two versions of its file. */
export function knownCounts(file: ListedFile | undefined, before: Entry, after: Entry): LineCounts | null | undefined {
  const view = VIEWS.find(
    (view) =>
      file?.[view]?.lines !== undefined &&
      file[view].before?.id === before?.id &&
      afterOf(file, view)?.id === after?.id,
  );
  return view && file?.[view]?.lines;
}

/** Returns `file` itself if it has them all. */
export async function withDetails(file: ListedFile, workspace: Workspace, blobs: Blobs): Promise<ListedFile> {
  const linesOf = (path: string, entry: Entry) =>
    hasBytes(entry) ? blobs.lines(path, entry.id, LIMITS.drawnAtOnce) : entry === null ? [] : null;
  const { generated = isLockFile(file.path) } = await workspace.attributesOf(file.path);
  let detailed: ListedFile =
    generated === Boolean(file.generated) ? file : { ...file, generated: generated || undefined };
  for (const view of VIEWS) {
    const difference = file[view];
    if (!difference || difference.lines !== undefined) continue;
    const measure = async () => {
      const after = await linesOf(file.path, afterOf(file, view));
      const before = after && (await linesOf(difference.from ?? file.path, difference.before));
      return before && paced(() => countLines(before, after));
    };
    const known = knownCounts(detailed, difference.before, afterOf(file, view));
    detailed = { ...detailed, [view]: { ...difference, lines: known === undefined ? await measure() : known } };
  }
  return detailed;
}
