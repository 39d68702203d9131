import { oneLine } from "../core/text.ts";
import { despiteFailure, type Git } from "./git.ts";

export interface Revision {
  readonly name: string;
  readonly subject: string;
}

async function commitOf(git: Git, name: string): Promise<string | undefined> {
  if (/^\^|\0/.test(name)) return undefined;
  const [commit] = await despiteFailure(
    git.run(["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`]),
  );
  return commit;
}

export async function resolveRevision(git: Git, name: string): Promise<string> {
  const commit = await commitOf(git, name);
  if (commit === undefined) throw new Error(`"${oneLine(name)}" is not a commit, branch or tag of this repository.`);
  return commit;
}

/** `a..b`, `a...b` from where they fork, or one commit against its first parent. `null` is the empty tree. */
export async function resolveRange(git: Git, range: string): Promise<{ from: string | null; to: string }> {
  const [, left, dots, right = range] = /^(.*?)(\.{2,3})(.*)$/.exec(range) ?? [];
  const to = await resolveRevision(git, right || "HEAD");
  if (dots === undefined) return { from: (await commitOf(git, `${to}^`)) ?? null, to };
  const from = await resolveRevision(git, left || "HEAD");
  const [fork] = dots === ".." ? [from] : await despiteFailure(git.run(["merge-base", from, to]));
  if (fork === undefined) throw new Error(`The two sides of "${oneLine(range)}" have no commit in common.`);
  return { from: fork, to };
}

/** The newest branches, tags and commits, to choose from. */
export async function listRevisions(git: Git): Promise<Revision[]> {
  const refs = ["--count=200", "--sort=-creatordate", "--format=%(refname:short) %(subject)"];
  const lists = await Promise.all([
    despiteFailure(git.run(["for-each-ref", ...refs, "refs/heads", "refs/remotes", "refs/tags"])),
    despiteFailure(git.run(["log", "-30", "--no-color", "--no-show-signature", "--format=%h %s", "HEAD", "--"])),
  ]);
  return lists.flat().map((line) => ({ name: line.replace(/ .*/s, ""), subject: oneLine(line.replace(/^\S*/, "")) }));
}
