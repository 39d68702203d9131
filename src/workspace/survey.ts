import type { IndexMark } from "../core/listing.ts";
import { joinPath } from "../core/paths.ts";
import { type Base, baseAt } from "../core/snapshot.ts";
import { GitError } from "./git.ts";
import { mapPaced } from "./pace.ts";
import type { Repositories } from "./repositories.ts";
import type { Depth, Operation, Repository } from "./repository.ts";
import { checkCount } from "./status.ts";

/** A submodule or a nested repository: its HEAD, or why git cannot tell. */
export type InnerState =
  { readonly repository: Repository; readonly head: string | null } | { readonly problem: string };

/** Where the repositories stand, which is everything but their files. */
export interface Position extends Operation {
  /** Every repository at its own HEAD. */
  readonly checkedOut: Base;
  /** The left side of vs HEAD: a submodule is at the commit recorded for it. */
  readonly committed: Base;
  readonly branch: string | null;
  readonly innerFolders: readonly string[];
}

/** What `git status` says of every repository in the workspace. */
export interface Survey {
  readonly position: Position;
  readonly paths: ReadonlySet<string>;
  readonly marks: ReadonlyMap<string, IndexMark>;
  /** Gone from an index, whether or not they are gone from the disk. */
  readonly removed: readonly string[];
  readonly ignored: readonly string[];
  readonly inner: ReadonlyMap<string, InnerState>;
}

export async function survey(repositories: Repositories, depth: Depth): Promise<Survey> {
  const { top } = repositories;
  const [{ head, branch, paths, marks, removed, ignored, repositories: found }, operation] = await Promise.all([
    top.status(depth),
    top.operation(),
    top.diskSupport(),
  ]);
  const inner = new Map<string, InnerState>();
  const enter = async (folder: string): Promise<string[]> => {
    paths.add(folder);
    try {
      const repository = await repositories.at(folder);
      if (repository instanceof GitError) throw repository;
      if (repository === null) return [];
      const status = await repository.status(depth);
      inner.set(folder, { repository, head: status.head });
      for (const path of status.paths) paths.add(joinPath(folder, path));
      for (const path of status.removed) removed.push(joinPath(folder, path));
      for (const path of status.ignored) ignored.push(joinPath(folder, path));
      for (const [path, mark] of status.marks) marks.set(joinPath(folder, path), mark);
      return [...status.repositories].map((path) => joinPath(folder, path));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      inner.set(folder, { problem: `It is a repository that cannot be read (${error.message}).` });
      return [];
    }
  };
  for (let level = [...found]; level.length > 0; checkCount(paths)) level = (await mapPaced(level, enter)).flat();

  const innerFolders = [...inner.keys()].sort();
  let [checkedOut, committed] = [baseAt(head), baseAt(head)];
  for (const folder of innerFolders) {
    const state = inner.get(folder);
    if (!state || !("head" in state)) continue;
    const atOwnHead = (base: Base) => baseAt(head, [...base.inner, { folder, commit: state.head }]);
    if ((await repositories.commitAt(checkedOut, folder)) !== state.head) checkedOut = atOwnHead(checkedOut);
    const recorded = await repositories.commitAt(committed, folder);
    if (state.head && !(recorded && (await state.repository.commits.has(recorded)))) committed = atOwnHead(committed);
  }
  return {
    position: { checkedOut, committed, branch, innerFolders, ...operation },
    paths,
    marks,
    removed,
    ignored,
    inner,
  };
}
