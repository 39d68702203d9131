import * as v from "valibot";
import { WorkspacePath } from "./paths.ts";
import { type Entry, ObjectId, sameEntry } from "./version.ts";

export const InnerCommits = v.array(v.object({ folder: WorkspacePath, commit: v.nullable(ObjectId) }));

/** The commits that a snapshot builds on. The commit `null` is empty. */
export interface Base {
  readonly commit: string | null;
  /** Nested repositories, and submodules that are not at the commit recorded for them. */
  readonly inner: Readonly<v.InferOutput<typeof InnerCommits>>;
}

/** The whole workspace at one moment, at the cost of its changed files: its commits, and what differs from them. */
export interface Snapshot {
  readonly base: Base;
  readonly files: ReadonlyMap<string, Entry>;
}

/** What snapshots need to know about commits. Paths lead into submodules and nested repositories too. */
export interface Commits {
  /** What each path holds, in the order asked. */
  entries(base: Base, paths: readonly string[]): Promise<Entry[]>;
  differingPaths(a: Base, b: Base): Promise<readonly string[]>;
}

export interface Change {
  readonly path: string;
  readonly before: Entry;
  readonly after: Entry;
}

export function baseAt(commit: string | null, inner: Base["inner"] = []): Base {
  return { commit, inner };
}

export function snapshotOf(base: Base): Snapshot {
  return { base, files: new Map() };
}

/** One side of some changes, with no other file. */
export function sideOf(changes: Iterable<Change>, side: "before" | "after"): Snapshot {
  return { base: baseAt(null), files: new Map(Array.from(changes, (change) => [change.path, change[side]])) };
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
  const committed = await commits.differingPaths(a.base, b.base);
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

/** The same content, as the smallest difference from other commits. */
export async function rebase(snapshot: Snapshot, base: Base, commits: Commits): Promise<Snapshot> {
  const changes = await compare(snapshotOf(base), snapshot, commits);
  return { base, files: new Map(changes.map(({ path, after }) => [path, after])) };
}
