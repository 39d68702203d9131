import type { PathHistory } from "../core/risk/findings.ts";
import { type Git, GitError } from "./git.ts";
import { decodeRecords } from "./names.ts";

const COMMITS = 500;
/** Fewer commits than this show no pattern. */
const FEWEST_COMMITS = 5;
/** A commit with more files is an import or a reformat, and says nothing about any one of them. */
const MOST_FILES = 100;

/** Each option overrules a setting that would change the output. */
const LOG = [
  // The first commit, and the oldest of a shallow clone, would seem to write every file.
  ...["-c", "log.showRoot=false"],
  // A git that does not know GIT_NO_LAZY_FETCH would download the trees that a partial clone lacks.
  ...["-c", "protocol.allow=never"],
  ...["log", `--max-count=${COMMITS}`, "--no-merges", "--name-only", "-z", "--encoding=UTF-8", "-O/dev/null"],
  ...["--no-renames", "--no-color", "--no-show-signature", "--no-notes", "--no-relative", "--ignore-submodules=none"],
  // No path starts with a slash.
  "--format=/%ae%n%aE%n%an%n%aN",
];

export interface History {
  /** `undefined` for a path that no counted commit touched. */
  of(path: string): PathHistory | undefined;
}

/** The name and the address that the user's next commit would carry, in lower case. Empty if none is configured. */
async function identityOf(git: Git): Promise<string[]> {
  const line = await git.run(["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).catch((error) => {
    if (error instanceof GitError) return "";
    throw error;
  });
  return /^(.*) <(.*)>/.exec(line.toString().toLowerCase())?.slice(1).filter(Boolean) ?? [];
}

/** Counts the recent commits of each path. Where git cannot go on, as in a clone without trees, it counts those read. */
export async function readHistory(git: Git, head: string): Promise<History> {
  const identity = await identityOf(git);
  const paths = new Map<string, { commits: number; own: number }>();
  let counted = 0;
  let commit = { isOwn: false, files: [] as string[] };

  const count = () => {
    if (commit.files.length === 0 || commit.files.length > MOST_FILES) return;
    counted++;
    for (const path of commit.files) {
      const { commits = 0, own = 0 } = paths.get(path) ?? {};
      paths.set(path, { commits: commits + 1, own: own + Number(commit.isOwn) });
    }
  };
  const take = (record: string) => {
    if (record.startsWith("/")) {
      count();
      const author = record.slice(1).toLowerCase().split("\n");
      commit = { isOwn: author.some((part) => identity.includes(part)), files: [] };
    } else if (commit.files.length <= MOST_FILES) {
      // A line break parts the header from the first path.
      commit.files.push(commit.files.length === 0 ? record.slice(1) : record);
    }
  };

  try {
    await git.records([...LOG, "--end-of-options", head, "--"], (records) => decodeRecords(records).forEach(take));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
  }
  count();

  if (counted < FEWEST_COMMITS) paths.clear();
  return {
    of(path) {
      const found = paths.get(path);
      return found && identity.length === 0 ? { commits: found.commits } : found;
    },
  };
}
