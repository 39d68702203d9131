/** The commits that HEAD has and the baseline lacks, each with its parents. Parents come first. */
export type Graph = ReadonlyMap<string, readonly string[]>;

/** What a repository's reflogs say about commits. */
export interface Origins {
  /** Made here. */
  readonly created: ReadonlySet<string>;
  /** Tips that were sent from here. */
  readonly pushed: ReadonlySet<string>;
  /** Tips that arrived from elsewhere. */
  readonly fetched: ReadonlySet<string>;
}

/** A run of commits from elsewhere. Without `from`, it starts where it meets what was already there. */
export interface Stretch {
  readonly from?: string;
  readonly to: string;
}

/**
 * The commits that are local, or may be. `received` are those that a fetched tip leads to. A push puts local commits
 * among them, so what lies behind a commit that was made or pushed here is local too, down to a tip that was fetched.
 */
export function localCommits(graph: Graph, received: ReadonlySet<string>, origins: Origins): Set<string> {
  const { created, pushed, fetched } = origins;
  const local = new Set<string>();
  const behindLocal = new Set<string>();
  for (const [commit, parents] of [...graph].reverse()) {
    if (!received.has(commit)) local.add(commit);
    else if (created.has(commit) || (!fetched.has(commit) && (pushed.has(commit) || behindLocal.has(commit)))) {
      local.add(commit);
      for (const parent of parents) behindLocal.add(parent);
    }
  }
  return local;
}

/** The fewest stretches, oldest first, whose changes are those of the other commits and of no local one. */
export function foreignStretches(graph: Graph, tips: readonly string[], local: ReadonlySet<string>): Stretch[] {
  // For each commit, the local commits that it contains, one bit each.
  const contained = new Map<string, bigint>();
  // For a foreign commit, a parent with the same local commits: what differs between the two is foreign.
  const steps = new Map<string, string | undefined>();
  const ends = new Set(tips);
  let bit = 1n;
  for (const [commit, parents] of graph) {
    let bits = parents.reduce((all, parent) => all | (contained.get(parent) ?? 0n), 0n);
    if (local.has(commit)) {
      bits |= bit;
      bit <<= 1n;
    }
    contained.set(commit, bits);
    const step = parents.find((parent) => (contained.get(parent) ?? 0n) === bits);
    if (bits === 0n || step) steps.set(commit, step);
    else for (const parent of parents) ends.add(parent);
  }
  return [...steps.keys()]
    .filter((commit) => ends.has(commit))
    .map((to) => {
      if (contained.get(to) === 0n) return { to };
      let from = steps.get(to) as string;
      while (steps.has(from) && !ends.has(from)) from = steps.get(from) as string;
      return { from, to };
    });
}
