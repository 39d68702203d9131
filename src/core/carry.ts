import type { Merged } from "./merge.ts";
import { type Change, type Commits, compare, lookUp, type Snapshot } from "./snapshot.ts";
import { type Entry, sameEntry } from "./version.ts";

export interface Carried {
  /** With everything that could be carried. */
  readonly snapshot: Snapshot;
  /** The files whose change could not be, or only in part. */
  readonly conflicts: readonly string[];
}

/** Applies a change to a version of its file that is in neither of the change's two states. */
export type MergeFile = (change: Change, onto: Entry) => Promise<Merged<Entry>>;

/**
 * Replays onto a third snapshot what changed between `from` and `to` in the selected files.
 * Without `merge`, a file that `onto` has in neither of those two states is a conflict.
 */
export async function carry(
  from: Snapshot,
  to: Snapshot,
  selection: readonly string[],
  onto: Snapshot,
  commits: Commits,
  merge?: MergeFile,
): Promise<Carried> {
  const changes = await compare(from, to, commits, selection);
  const target = await lookUp(onto, selection, commits);
  const files = new Map(onto.files);
  const conflicts: string[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    if (sameEntry(target(path), before)) files.set(path, after);
    else if (!sameEntry(target(path), after)) {
      const merged = await merge?.(change, target(path));
      if (merged) files.set(path, merged.result);
      if (!merged?.whole) conflicts.push(path);
    }
  }
  return { snapshot: { base: onto.base, files }, conflicts };
}
