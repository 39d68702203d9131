import { type Commits, compare, lookUp, type Snapshot } from "./snapshot.ts";
import { sameEntry } from "./version.ts";

export type Carried =
  { readonly kind: "snapshot"; readonly snapshot: Snapshot } | { readonly kind: "conflict"; readonly paths: string[] };

/**
 * Replays onto a third snapshot what changed between `from` and `to` in the selected files.
 * A file that `onto` has in neither of those two states is a conflict, and then nothing is carried.
 */
export async function carry(
  from: Snapshot,
  to: Snapshot,
  selection: readonly string[],
  onto: Snapshot,
  commits: Commits,
): Promise<Carried> {
  const changes = await compare(from, to, commits, selection);
  const target = await lookUp(onto, selection, commits);
  const files = new Map(onto.files);
  const conflicts: string[] = [];
  for (const { path, before, after } of changes) {
    if (sameEntry(target(path), before)) files.set(path, after);
    else if (!sameEntry(target(path), after)) conflicts.push(path);
  }
  return conflicts.length > 0
    ? { kind: "conflict", paths: conflicts }
    : { kind: "snapshot", snapshot: { base: onto.base, files } };
}
