import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeEach, expect, test, vi } from "vitest";
import { Git } from "../../src/workspace/git.ts";
import { readHistory } from "../../src/workspace/history.ts";
import { workspace } from "../support/scratch.ts";

const ME = "Review Loop <review-loop@example.invalid>";
const OTHER = "Someone Else <else@example.invalid>";

beforeEach(() => {
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  for (const name of ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"]) vi.stubEnv(name, undefined);
  return () => vi.unstubAllEnvs();
});

/** A first commit, then one for each `[author, ...paths]`. A path may be quoted as git does. */
function withCommits(commits) {
  const { repo, folder } = workspace(null);
  const script = [[OTHER, "first.ts"], ...commits].map(([author, ...paths], index) => {
    const files = paths.map((path) => `M 644 inline ${path}\ndata <<END\n${index}\nEND\n`).join("");
    return `commit refs/heads/main\ncommitter ${author} ${1_700_000_000 + index} +0000\ndata 0\n${files}\n`;
  });
  execFileSync("git", ["--git-dir", join(repo.root, ".git"), "fast-import", "--quiet"], { input: script.join("") });
  return { repo, folder };
}

const times = (count, ...commit) => Array.from({ length: count }, () => commit);
const historyOf = (root) => readHistory(new Git(root), "HEAD");

test("each path has its commits and those of the user, who is known by name or by address", async () => {
  const { repo } = withCommits([
    ...times(3, OTHER, "a.ts", "src/b.ts"),
    [ME],
    ["Review Loop <home@example.invalid>", "a.ts"],
    ["Nickname <Review-Loop@example.invalid>", "a.ts"],
  ]);
  const history = await historyOf(repo.root);
  expect(["a.ts", "src/b.ts", "first.ts", "new.ts"].map(history.of)).toEqual([
    { commits: 5, own: 2 },
    { commits: 3, own: 0 },
    undefined,
    undefined,
  ]);
});

test("without a configured identity there is churn but no ownership", async () => {
  const { repo } = withCommits(times(5, OTHER, "a.ts"));
  repo.git("config", "--remove-section", "user");
  expect((await historyOf(repo.root)).of("a.ts")).toStrictEqual({ commits: 5 });
});

test("a repository with few commits, or none, has no history", async () => {
  for (const { repo } of [withCommits(times(4, OTHER, "a.ts")), workspace(null)]) {
    expect((await historyOf(repo.root)).of("a.ts")).toBeUndefined();
  }
});

test("only the last 500 commits count", async () => {
  const { repo } = withCommits([[ME, "old.ts"], ...times(500, ME, "a.ts")]);
  expect(["old.ts", "a.ts"].map((await historyOf(repo.root)).of)).toEqual([undefined, { commits: 500, own: 500 }]);
});

test("a bulk commit is left out, and those around it still count", async () => {
  const bulk = Array.from({ length: 10_000 }, (_, index) => `vendor/${index % 100}/file-${index}.ts`);
  const { repo } = withCommits([...times(3, ME, "a.ts"), [OTHER, "a.ts", ...bulk], ...times(3, ME, "a.ts")]);
  expect(["a.ts", bulk[0]].map((await historyOf(repo.root)).of)).toEqual([{ commits: 6, own: 6 }, undefined]);
});

test("odd names are counted, whatever the user's settings", async () => {
  const { repo } = withCommits(times(5, ME, '"\\nfirst"', "設計 x.md", '"caf\\351"'));
  const settings = {
    "color.ui": "always",
    "core.quotePath": "true",
    "diff.orderFile": "missing",
    "diff.renames": "copies",
    "format.pretty": "fuller",
    "i18n.logOutputEncoding": "UTF-16",
    "log.decorate": "full",
    "log.showSignature": "true",
  };
  for (const setting of Object.entries(settings)) repo.git("config", ...setting);
  const history = await historyOf(repo.root);
  expect(["\nfirst", "設計 x.md", "caf\udce9"].map((path) => history.of(path)?.commits)).toEqual([5, 5, 5]);
});

test.each([
  ["--depth=7", 6],
  ["--filter=blob:none", 10],
  ["--filter=tree:0", undefined],
])("a clone made with %s gives what it holds, and fetches nothing", async (option, commits) => {
  const { repo, folder } = withCommits(times(10, ME, "a.ts"));
  const clone = join(folder, "clone");
  repo.git("config", "uploadpack.allowFilter", "true");
  repo.git("clone", "-q", option, pathToFileURL(repo.root).href, clone);
  const objects = repo.git("-C", clone, "count-objects", "-v");
  expect((await historyOf(clone)).of("a.ts")?.commits).toBe(commits);
  expect(repo.git("-C", clone, "count-objects", "-v")).toBe(objects);
});
