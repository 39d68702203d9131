import { type Entry, sameEntry } from "./version.ts";

/** The whole workspace at one moment, at the cost of its changed files: a commit, and what differs from it. */
export interface Snapshot {
  readonly base: string | null;
  readonly files: ReadonlyMap<string, Entry>;
}

/** What snapshots need to know about commits. The commit `null` is empty. */
export interface Commits {
  /** What each path holds in a commit, in the order asked. */
  entries(commit: string | null, paths: readonly string[]): Promise<Entry[]>;
  differingPaths(a: string | null, b: string | null): Promise<readonly string[]>;
}

export interface Change {
  readonly path: string;
  readonly before: Entry;
  readonly after: Entry;
}

export function commitSnapshot(commit: string | null): Snapshot {
  return { base: commit, files: new Map() };
}

/** Fetches what `paths` hold in a snapshot. The result answers for those paths only. */
export async function lookUp(
  snapshot: Snapshot,
  paths: readonly string[],
  commits: Commits,
): Promise<(path: string) => Entry> {
  const inherited = paths.filter((path) => !snapshot.files.has(path));
  const entries = await commits.entries(snapshot.base, inherited);
  const committed = new Map(inherited.map((path, index) => [path, entries[index]]));
  return (path) => committed.get(path) ?? snapshot.files.get(path) ?? null;
}

/** Every path at which two snapshots can differ. */
export async function candidatePaths(a: Snapshot, b: Snapshot, commits: Commits): Promise<string[]> {
  const committed = a.base === b.base ? [] : await commits.differingPaths(a.base, b.base);
  return [...new Set([...a.files.keys(), ...b.files.keys(), ...committed])];
}

/** The differences between two snapshots: all of them, or those at `paths`. */
export async function compare(
  from: Snapshot,
  to: Snapshot,
  commits: Commits,
  paths?: readonly string[],
): Promise<Change[]> {
  const asked = paths ?? (await candidatePaths(from, to, commits));
  const before = await lookUp(from, asked, commits);
  const after = await lookUp(to, asked, commits);
  return asked
    .map((path) => ({ path, before: before(path), after: after(path) }))
    .filter((change) => !sameEntry(change.before, change.after));
}

/** The same content, as the smallest difference from another commit. */
export async function rebase(snapshot: Snapshot, base: string | null, commits: Commits): Promise<Snapshot> {
  const changes = await compare(commitSnapshot(base), snapshot, commits);
  return { base, files: new Map(changes.map(({ path, after }) => [path, after])) };
}
