import { LIMITS } from "../core/limits.ts";
import { foreignStretches, type Graph, localCommits, type Origins } from "../core/upstream.ts";
import { despiteFailure, type Git } from "./git.ts";
import { decodeRecords } from "./names.ts";

/** What one repository has received from elsewhere since some commit. */
export interface Arrivals {
  /** Pairs of commits whose differences are all foreign, oldest first. */
  readonly stretches: readonly { readonly from: string | null; readonly to: string }[];
  /** By file, the local commits that changed it and are not in the history. One may have come back, squashed. */
  readonly strays: ReadonlyMap<string, readonly Stray[]>;
}

export interface Stray {
  readonly commit: string;
  readonly parent: string | null;
}

interface ReflogEntry {
  readonly commit: string;
  readonly ref: string;
  /** Stays the same when a commit is amended, rebased or picked. */
  readonly authorship: string;
  readonly parents: readonly string[];
  readonly action: string;
}

const NOTHING: Arrivals = { stretches: [], strays: new Map() };
const LOG = ["log", "--no-show-signature", "--no-color", "--no-notes"];
/** The reflog's words for what makes a commit, whichever command ran it. */
const CREATES =
  /^(commit|cherry-pick|revert|am\b|(rebase|pull).*\((pick|reword|edit|squash|fixup|continue|merge)\):|.*: Merge made)/;

/** Goes by the reflogs alone, so that neither a push nor the name on a commit can pass local work off as foreign. */
export async function findArrivals(git: Git, since: string | null, tips: readonly string[]): Promise<Arrivals> {
  const known = since === null ? [] : [`^${since}`];
  const graph = await readGraph(git, [...tips, ...known]);
  if (graph.size === 0 || graph.size > LIMITS.upstreamCommits) return NOTHING;
  const [reflog, remoteTips] = await Promise.all([
    readReflog(git),
    git.lines(["for-each-ref", "--format=%(objectname)", "refs/remotes"]),
  ]);
  // Unless HEAD's reflog reaches back to the baseline, commits may have been made that it does not tell of.
  if (!reflog.some(({ ref, commit }) => ref === "HEAD" && (since === null || commit === since))) return NOTHING;
  const origins = originsOf(reflog, remoteTips);
  if (origins.fetched.size === 0) return NOTHING;
  const unreceived = await readGraph(git, [...tips, ...known, ...[...origins.fetched].map((tip) => `^${tip}`)]);
  const local = localCommits(graph, new Set([...graph.keys()].filter((commit) => !unreceived.has(commit))), origins);

  const stretches: Arrivals["stretches"][number][] = [];
  for (const { from, to } of foreignStretches(graph, tips, local)) {
    const had = [...(since === null ? [] : [since]), ...stretches.map((earlier) => earlier.to)];
    const [start = null] = from
      ? [from]
      : had.length > 0
        ? await despiteFailure(git.run(["merge-base", to, ...had]))
        : [];
    if (start !== to) stretches.push({ from: start, to });
  }
  if (stretches.length === 0) return NOTHING;
  const made = reflog.filter(({ commit }) => origins.created.has(commit));
  const kept = new Set(made.filter(({ commit }) => local.has(commit)).map(({ authorship }) => authorship));
  const gone = made.filter(({ authorship }) => !kept.has(authorship));
  const history = [...tips.map((tip) => `^${tip}`), ...known];
  return { stretches, strays: await straysByFile(git, gone, history, stretches[0]?.from) };
}

async function readGraph(git: Git, revisions: readonly string[]): Promise<Graph> {
  const options = ["--parents", "--topo-order", "--reverse", `--max-count=${LIMITS.upstreamCommits + 1}`];
  const lines = await git.lines(["rev-list", ...options, "--ignore-missing", "--stdin"], input(revisions));
  return new Map(lines.map((line) => line.split(" ")).map(([commit = "", ...parents]) => [commit, parents]));
}

async function readReflog(git: Git): Promise<ReflogEntry[]> {
  const lines = await despiteFailure(
    git.run([...LOG, "--walk-reflogs", "--all", "--format=%H%x00%gD%x00%at %ae %s%x00%P%x00%gs"]),
  );
  return lines.map((line) => {
    const [commit = "", selector = "", authorship = "", parents = "", action = ""] = line.split("\0");
    return { commit, ref: selector.replace(/@\{.*/, ""), authorship, parents: parents.split(" "), action };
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

/** A commit that is older than where the arrivals start had its chance to come back before them. */
async function straysByFile(
  git: Git,
  entries: ReflogEntry[],
  history: string[],
  start?: string | null,
): Promise<Map<string, Stray[]>> {
  const byFile = new Map<string, Stray[]>();
  if (entries.length === 0) return byFile;
  const parents = new Map(entries.map(({ commit, parents }) => [commit, parents[0] || null]));
  const age = start ? await git.lines([...LOG, "-1", "--format=--max-age=%ct", start, "--"]) : [];
  const outside = await git.lines(["rev-list", ...age, "--stdin"], input([...parents.keys(), ...history]));
  const options = ["-r", "-z", "--root", "--name-only", "--no-renames", "--stdin"];
  const records = decodeRecords(
    await git.run(["diff-tree", ...options], input(outside.filter((commit) => parents.has(commit)))),
  );
  let commit = "";
  for (const record of records) {
    if (parents.has(record)) commit = record;
    else byFile.set(record, [...(byFile.get(record) ?? []), { commit, parent: parents.get(commit) ?? null }]);
  }
  return byFile;
}

function input(lines: Iterable<string>): Buffer {
  return Buffer.from(Array.from(lines, (line) => `${line}\n`).join(""));
}
