import { LIMITS } from "../core/limits.ts";
import { foreignStretches, type Graph, localCommits, type Origins } from "../core/upstream.ts";
import { despiteFailure, type Git } from "./git.ts";
import { decodeRecords } from "./names.ts";

/** A pair of commits whose differences came from elsewhere. */
export interface Arrival {
  readonly from: string | null;
  readonly to: string;
  /** By file, what local commits did that `to` does not descend from. It may have that all the same, squashed. */
  readonly strays: ReadonlyMap<string, readonly Stray[]>;
}

/** Blob ids, or `null` for no file. */
export interface Stray {
  readonly before: string | null;
  readonly after: string | null;
}

interface ReflogEntry {
  readonly commit: string;
  readonly ref: string;
  readonly parents: readonly string[];
  readonly action: string;
}

/** How many local commits, the newest first, are looked for in what arrives. */
const STRAYS = 1000;
const LOG = ["log", "--no-show-signature", "--no-color", "--no-notes"];
/** The reflog's words for what makes a commit, whichever command ran it. */
const CREATES =
  /^(commit|cherry-pick|revert|am\b|(rebase|pull).*\((pick|reword|edit|squash|fixup|continue|merge)\):|.*: Merge made)/;

/**
 * What `tips` have received since `since`, oldest first; `had` are further commits that need no replay. It goes by the
 * reflogs alone, so that neither a push nor the name on a commit can pass local work off as foreign.
 */
export async function findArrivals(
  git: Git,
  since: string | null,
  had: readonly string[],
  tips: readonly string[],
): Promise<Arrival[]> {
  const known = [...(since === null ? [] : [since]), ...had];
  const graph = await readGraph(git, [...tips, ...not(known)]);
  if (graph.size === 0 || graph.size > LIMITS.upstreamCommits) return [];
  const [reflog, remoteTips] = await Promise.all([
    readReflog(git),
    git.lines(["for-each-ref", "--format=%(objectname)", "refs/remotes"]),
  ]);
  // Unless HEAD's reflog reaches back to the baseline, commits may have been made that it does not tell of.
  if (!reflog.some(({ ref, commit }) => ref === "HEAD" && (since === null || commit === since))) return [];
  const origins = originsOf(reflog, remoteTips);
  if (origins.fetched.size === 0) return [];
  const unreceived = await readGraph(git, [...tips, ...not([...known, ...origins.fetched])]);
  const local = localCommits(graph, new Set([...graph.keys()].filter((commit) => !unreceived.has(commit))), origins);

  const arrivals: Arrival[] = [];
  for (const { from, to } of foreignStretches(graph, tips, local)) {
    const [start] = from
      ? [from]
      : known.length === 0
        ? [null]
        : await despiteFailure(git.run(["merge-base", to, ...known]));
    // An unrelated history, as in a subtree merge, does not say where its files went.
    if (start === undefined || start === to) continue;
    arrivals.push({ from: start, to, strays: await straysOf(git, new Set([...local, ...origins.created]), to) });
    known.push(to);
  }
  return arrivals;
}

function not(commits: readonly string[]): string[] {
  return commits.map((commit) => `^${commit}`);
}

async function readGraph(git: Git, revisions: readonly string[]): Promise<Graph> {
  const options = ["--parents", "--topo-order", "--reverse", `--max-count=${LIMITS.upstreamCommits + 1}`];
  const lines = await git.lines(["rev-list", ...options, "--ignore-missing", "--stdin"], input(revisions));
  return new Map(lines.map((line) => line.split(" ")).map(([commit = "", ...parents]) => [commit, parents]));
}

async function readReflog(git: Git): Promise<ReflogEntry[]> {
  const lines = await despiteFailure(git.run([...LOG, "--walk-reflogs", "--all", "--format=%H%x00%gD%x00%P%x00%gs"]));
  return lines.map((line) => {
    const [commit = "", selector = "", parents = "", action = ""] = line.split("\0");
    return { commit, ref: selector.replace(/@\{.*/, ""), parents: parents.split(" "), action };
  });
}

function originsOf(reflog: readonly ReflogEntry[], remoteTips: readonly string[]): Origins {
  const [created, pushed, fetched] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { commit, ref, parents, action } of reflog) {
    if (ref.startsWith("refs/remotes/")) {
      if (action.startsWith("update by push")) pushed.add(commit);
      else if (/^(fetch|pull|clone)/.test(action)) fetched.add(commit);
    } else if (CREATES.test(action)) {
      created.add(commit);
      // A pull from an address leaves no remote branch.
      if (/^pull.*: Merge made/.test(action)) for (const parent of parents.slice(1)) fetched.add(parent);
    } else if (/^clone:|^pull.*(: Fast-forward$|\(start\): checkout)/.test(action)) fetched.add(commit);
  }
  // A clone writes no reflog for the branches that it brings.
  for (const tip of remoteTips) if (!pushed.has(tip)) fetched.add(tip);
  return { created, pushed, fetched };
}

async function straysOf(git: Git, local: ReadonlySet<string>, to: string): Promise<Map<string, Stray[]>> {
  const byFile = new Map<string, Stray[]>();
  if (local.size === 0) return byFile;
  const outside = await git.lines(["rev-list", "--ignore-missing", "--stdin"], input([...local, `^${to}`]));
  const commits = outside.filter((commit) => local.has(commit)).slice(0, STRAYS);
  const options = ["-r", "-z", "--root", "--raw", "--no-commit-id", "--no-renames", "--stdin"];
  const records = decodeRecords(await git.run(["diff-tree", ...options], input(commits)));
  // They alternate: the modes and ids, then the path.
  for (let at = 0; at < records.length; at += 2) {
    const [, , before = null, after = null] = (records[at] ?? "").split(" ").map((id) => (/^0+$/.test(id) ? null : id));
    const path = records[at + 1] ?? "";
    byFile.set(path, [...(byFile.get(path) ?? []), { before, after }]);
  }
  return byFile;
}

function input(lines: Iterable<string>): Buffer {
  return Buffer.from(Array.from(lines, (line) => `${line}\n`).join(""));
}
