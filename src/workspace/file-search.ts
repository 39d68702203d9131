import { joinPath, matcherOf } from "../core/paths.ts";
import { decodeRecords, pathFrom } from "./names.ts";
import type { Workspace } from "./workspace.ts";

const FOUND = 20;

/** Tracked files whose path has every word, the shortest first. An untracked one is listed as added already. */
export async function searchFiles(workspace: Workspace, words: string): Promise<string[]> {
  const matches = matcherOf(words);
  let found: string[] = [];
  for (const { git, root } of workspace.repositories) {
    const folder = pathFrom(workspace.root, root);
    await git.records(["ls-files", "-z"], (records) => {
      const more = decodeRecords(records)
        .map((path) => joinPath(folder, path))
        .filter(matches);
      found = [...new Set([...found, ...more])].sort((a, b) => a.length - b.length).slice(0, FOUND);
    });
  }
  return found.filter((path) => !workspace.innerAt(path));
}
