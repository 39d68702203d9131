import { join } from "node:path";
import { expect, test } from "vitest";
import { cloneOf, withOrigin } from "../support/remote.ts";
import { openReview } from "../support/review.ts";
import { numbered } from "../support/scratch.ts";

const TEXT = numbered(30);
const edit = (text, ...lines) => lines.reduce((all, line) => all.replace(`line ${line}\n`, `edit ${line}\n`), text);
const FILES = { both: TEXT, mine: "0\n", theirs: "0\n", old: "old\n" };

async function reviewing(...options) {
  const place = withOrigin(FILES, ...options);
  const page = await openReview(place);
  const groups = async () => {
    await page.review.rescan();
    return { queue: page.paths(), upstream: page.paths("upstream") };
  };
  return { ...place, page, groups };
}

test.each([
  ["pull --no-rebase --no-edit"],
  ["pull --rebase"],
  ["fetch", "rebase origin/main"],
  ["fetch", "merge --no-edit origin/main"],
  ["pull --no-rebase --no-edit ../origin main"],
  ["pull --rebase ../origin main"],
])(
  "after git %s, the queue has only local work, and a file with both kinds only the local change",
  async (...commands) => {
    const { repo, origin, page, groups, ...place } = await reviewing();
    await page.change({ both: edit(TEXT, 10) });
    await page.finish();
    repo.write({ both: edit(TEXT, 10, 20), mine: "1\n" }).commit("Local");
    origin.write({ both: edit(TEXT, 2), theirs: "1\n" }).commit();
    origin.write({ old: null, new: "new\n" }).commit();
    for (const command of commands) repo.git(...command.split(" "));
    expect(await groups()).toEqual({ queue: ["both", "mine"], upstream: ["both", "new", "old", "theirs"] });
    expect(await page.texts("both")).toEqual([edit(TEXT, 2, 10), edit(TEXT, 2, 10, 20)]);
    expect(await page.texts("both", "upstream")).toEqual([edit(TEXT, 10), edit(TEXT, 2, 10)]);

    await page.finish(page.known().filter(({ path }) => path === "mine"));
    const resumed = await openReview({ repo, ...place }, page.log);
    expect([resumed.paths(), resumed.paths("upstream")]).toEqual([["both"], []]);
    expect(await resumed.texts("both")).toEqual([edit(TEXT, 2, 10), edit(TEXT, 2, 10, 20)]);
  },
);

test("reviewed work that is committed, amended and rebased unchanged leaves the queue empty", async () => {
  const { repo, origin, page, groups } = await reviewing();
  await page.change({ both: edit(TEXT, 10), added: "1\n" });
  await page.finish();
  repo.commit().git("commit", "--amend", "-m", "Amended");
  expect(await groups()).toEqual({ queue: [], upstream: [] });
  for (const lines of [[2], [2, 25]]) {
    origin.write({ both: edit(TEXT, ...lines) }).commit();
    repo.git("pull", "--rebase");
    expect(await groups()).toEqual({ queue: [], upstream: ["both"] });
    if (lines.length === 1) await page.finish();
  }
});

test("the agent's own commits stay in the queue once pushed, under any name and with others' on top", async () => {
  const { repo, origin, page, groups } = await reviewing();
  repo.write({ mine: "1\n", both: edit(TEXT, 20) });
  repo.git("-c", "user.email=other@example.invalid", "commit", "-qam", "Local");
  repo.git("push", "-q");
  repo.git("fetch");
  expect(await groups()).toEqual({ queue: ["both", "mine"], upstream: [] });
  origin.write({ theirs: "1\n", both: edit(TEXT, 2, 20) }).commit();
  repo.git("pull");
  expect(await groups()).toEqual({ queue: ["both", "mine"], upstream: ["both", "theirs"] });
  expect(await page.texts("both")).toEqual([edit(TEXT, 2), edit(TEXT, 2, 20)]);
});

test("commits made without a trace in the reflog, or pushed to an address, are local too", async () => {
  const { repo, origin, groups } = await reviewing();
  repo.write({ mine: "1\n" }).git("add", "-A");
  const first = repo.git("commit-tree", "-p", "HEAD", "-m", "Plumbed", repo.git("write-tree"));
  repo.git("reset", "-q", "--hard", first);
  repo.write({ added: "1\n" }).commit().git("push", "-q", "../origin", "main");
  origin.write({ theirs: "1\n" }).commit();
  repo.git("pull");
  expect(await groups()).toEqual({ queue: ["added", "mine"], upstream: ["theirs"] });
});

test.each([
  ["merged", (origin) => origin.git("merge", "--no-ff", "--no-edit", "work")],
  ["squashed", (origin) => origin.git("merge", "--squash", "work") && origin.commit("Squashed")],
  ["rebased", (origin) => origin.git("cherry-pick", "work~1", "work")],
])("local work that comes back %s from the server stays in the queue", async (_, land) => {
  const { repo, origin, page, groups } = await reviewing();
  repo.git("switch", "-qc", "work");
  repo
    .write({ both: edit(TEXT, 20) })
    .commit("One")
    .write({ added: "1\n" })
    .commit("Two")
    .git("push", "-q", "origin", "work");
  land(origin.write({ theirs: "1\n", both: edit(TEXT, 2) }).commit());
  origin.git("branch", "-D", "work");
  repo.git("switch", "-q", "main");
  repo.git("pull", "--prune");
  repo.git("branch", "-D", "work");
  expect(await groups()).toEqual({ queue: ["added", "both"], upstream: expect.arrayContaining(["theirs"]) });
  expect((await page.texts("both"))[0]).toContain("line 20");
});

test("local branches that are merged, and a pull without reflogs, set nothing aside", async () => {
  const { repo, origin, groups } = await reviewing();
  repo.git("worktree", "add", "-q", "-b", "side", "../side");
  repo.write({ "../side/mine": "1\n" }).git("-C", "../side", "commit", "-qam", "Side");
  repo.git("pull", "-q", ".", "side");
  expect(await groups()).toEqual({ queue: ["mine"], upstream: [] });
  origin.write({ theirs: "1\n" }).commit();
  repo.git("pull", "--rebase");
  repo.git("reflog", "expire", "--expire=all", "--all");
  expect(await groups()).toEqual({ queue: ["mine", "theirs"], upstream: [] });
});

test("during a conflicted pull and after it, only the conflict and its resolution are in the queue", async () => {
  const { repo, origin, page, groups } = await reviewing();
  repo.write({ both: edit(TEXT, 20) }).commit();
  await groups();
  await page.finish();
  origin.write({ both: edit(TEXT, 2).replace("line 20\n", "other\n"), theirs: "1\n" }).commit();
  expect(() => repo.git("pull", "--no-rebase")).toThrow();
  expect(await groups()).toEqual({ queue: ["both"], upstream: ["both", "theirs"] });
  expect(page.files.get("both").index).toBe("conflicted");
  const resolved = edit(TEXT, 2).replace("line 20\n", "resolved\n");
  repo.write({ both: resolved, theirs: "smuggled\n" }).commit();
  expect(await groups()).toMatchObject({ queue: ["both", "theirs"] });
  expect(await page.texts("both")).toEqual([edit(TEXT, 2, 20), resolved]);
  expect([await page.texts("theirs"), page.files.get("both").index]).toEqual([["1\n", "smuggled\n"], undefined]);
});

test("uncommitted work that is reviewed merges with a pull under autocrlf, in a shallow clone", async () => {
  const { repo, origin, page, groups } = await reviewing("--depth=1", "--config=core.autocrlf=true");
  await page.change({ both: edit(TEXT, 20).replaceAll("\n", "\r\n") });
  await page.finish();
  for (const lines of [[2], [2, 8]]) {
    origin.write({ both: edit(TEXT, ...lines) }).commit();
    repo.git("pull", "--rebase", "--autostash");
    expect(await groups()).toEqual({ queue: [], upstream: ["both"] });
    await page.finish();
  }
});

test("a version that was seen before a pull is marked with what the pull added to it", async () => {
  const { repo, origin, page, groups } = await reviewing();
  await page.change({ both: edit(TEXT, 20) });
  const seen = page.known();
  origin.write({ both: edit(TEXT, 2) }).commit();
  repo.git("pull", "--rebase", "--autostash");
  await page.change({ both: edit(TEXT, 2, 20, 25) });
  await page.finish(seen);
  expect(await groups()).toEqual({ queue: ["both"], upstream: [] });
  expect(await page.texts("both")).toEqual([edit(TEXT, 2, 20), edit(TEXT, 2, 20, 25)]);
});

test("a finish that has not seen what came from upstream is refused", async () => {
  const { repo, origin, page, groups } = await reviewing();
  const { id } = page.summary.baseline;
  origin.write({ theirs: "1\n" }).commit();
  repo.git("pull");
  await groups();
  await expect(page.ask({ type: "finish", baseline: id, files: [] })).rejects.toThrow("upstream");
});

test("a repository that the agent clones is set aside, and its edits there are not", async () => {
  const { repo, origin, groups } = await reviewing();
  origin.git("clone", "-q", ".", join(repo.root, "vendor"));
  repo.write({ "vendor/mine": "1\n" });
  expect(await groups()).toEqual({
    queue: ["vendor", "vendor/mine"],
    upstream: ["vendor/both", "vendor/mine", "vendor/old", "vendor/theirs"],
  });
});

test("a switch of branch is named, a rebase is none, and the review restarts there only when asked", async () => {
  const { repo, page, groups } = await reviewing();
  repo.write({ mine: "1\n" }).commit();
  expect(() => repo.git("rebase", "--exec", "false", "HEAD~1")).toThrow();
  await groups();
  await page.ask({ type: "restart-from-head", head: repo.git("rev-parse", "HEAD") });
  expect([page.summary.baseline.leftBranch, page.paths()]).toEqual([undefined, ["mine"]]);
  repo.git("rebase", "--continue");
  repo.write({ added: "1\n" }).git("switch", "-qc", "work");
  await groups();
  expect([page.summary.baseline.leftBranch, page.paths()]).toEqual(["main", ["added", "mine"]]);
  await page.ask({ type: "restart-from-head", head: repo.git("rev-parse", "HEAD") });
  expect([page.summary.baseline.leftBranch, page.paths()]).toEqual([undefined, ["added"]]);
});

test("a squash of local work stays in the queue, whenever and wherever it is pulled", async () => {
  const { repo, origin, page, groups } = await reviewing();
  repo.git("switch", "-qc", "work");
  repo
    .write({ both: edit(TEXT, 20), added: "1\n" })
    .commit()
    .git("push", "-q", "origin", "work");
  origin.write({ theirs: "1\n" }).commit();
  repo.git("switch", "-q", "main");
  repo.git("pull");
  await groups();
  await page.finish();
  origin.git("merge", "--squash", "work");
  origin.commit("Squashed");
  repo.git("pull");
  expect(await groups()).toEqual({ queue: ["added", "both"], upstream: [] });
  repo.git("switch", "-q", "work");
  repo.git("pull", "--no-rebase", "--no-edit", "origin", "main");
  expect(await groups()).toEqual({ queue: ["added", "both"], upstream: [] });
});

test("a squash of reviewed work keeps nobody else's change in the queue", async () => {
  const { repo, origin, page, groups } = await reviewing();
  repo.git("switch", "-qc", "work");
  await page.change({ both: edit(TEXT, 20) });
  await page.finish();
  repo.commit().git("push", "-q", "origin", "work");
  origin
    .write({ both: edit(TEXT, 2) })
    .commit()
    .git("merge", "--squash", "work");
  origin.commit("Squashed");
  repo.git("switch", "-q", "main");
  repo.git("pull");
  expect(await groups()).toEqual({ queue: [], upstream: ["both"] });
});

test("files that upstream moves take along what is reviewed, what is not, and their comments", async () => {
  const { repo, origin, page, groups } = await reviewing();
  await page.change({ both: edit(TEXT, 10) });
  await page.finish();
  await page.change({ both: edit(TEXT, 10, 20), added: "1\n" });
  await page.comment("both", 20, "Why?");
  repo.commit().git("push", "-q");
  for (const name of ["added", "both"]) origin.git("mv", name, `${name}.moved`);
  origin.commit();
  repo.git("pull");
  expect(await groups()).toEqual({ queue: ["added.moved", "both.moved"], upstream: ["both.moved"] });
  expect(await page.texts("both.moved")).toEqual([edit(TEXT, 10), edit(TEXT, 10, 20)]);
  await page.finish();
  expect(page.delivered[0]).toContain("#1 both.moved:20 (current)");
});

test("what is finished in the middle of a merge stays reviewed, even if it undoes upstream's change", async () => {
  const { repo, origin, page, groups } = await reviewing();
  repo.write({ both: edit(TEXT, 20) }).commit();
  origin.write({ both: edit(TEXT, 2).replace("line 20\n", "other\n") }).commit();
  expect(() => repo.git("pull", "--no-rebase")).toThrow();
  repo.git("checkout", "--ours", "both");
  await groups();
  expect(await page.finish()).toMatchObject({ files: 1, stillPending: 0 });
  repo.commit();
  expect(await groups()).toEqual({ queue: [], upstream: [] });
});

test("a partial clone takes a pull of files that it does not fetch", async () => {
  const { origin, ...place } = withOrigin({ near: "1\n", "far/a": "1\n", "far/b": "b\n" });
  origin.git("config", "uploadpack.allowFilter", "true");
  const repo = cloneOf(origin, join(place.folder, "partial"), "--filter=blob:none", "--sparse");
  const page = await openReview({ ...place, repo });
  origin.write({ "far/a": "2\n", "far/b": null, "far/c": "c\n" }).commit();
  repo.git("pull", "--no-stat");
  await page.change({ near: "2\n" });
  expect([page.paths(), page.paths("upstream")]).toEqual([["near"], ["far/a", "far/b", "far/c"]]);
});
