import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ScratchRepository } from "../../scripts/harness/scratch-repository.ts";
import { cloneOf, LOCAL } from "../support/remote.ts";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

const FILES = { a: "1\n", "src/b": "1\n", ".gitignore": "*.log\n" };

function withSubmodule() {
  const place = workspace({ top: "1\n", ".gitignore": "*.tmp\n" });
  const library = new ScratchRepository(join(place.folder, "library")).write(FILES).commit();
  place.repo.git(...LOCAL, "submodule", "add", "-q", library.root, "lib/sub");
  place.repo.commit();
  return { ...place, library, inner: new ScratchRepository(join(place.repo.root, "lib/sub")) };
}

function withNested(...options) {
  const place = workspace({ top: "1\n", ".gitignore": "*.tmp\n" });
  return { ...place, inner: new ScratchRepository(join(place.repo.root, "lib/sub"), options).write(FILES).commit() };
}

test.each([
  ["a submodule", withSubmodule],
  ["a nested repository", withNested],
  ["a nested SHA-256 repository", () => withNested("--object-format=sha256")],
])("the files in %s are reviewed like any others, live and across its commits", async (_, make) => {
  const place = make();
  const { inner } = place;
  const page = await openReview(place, [], { watch: true });
  const inside = (view) => page.paths(view).filter((path) => path !== "lib/sub");
  inner.write({ a: "2\n", "src/b": null, "new.tmp": "by its own rules\n", "x.log": "ignored\n" });
  await expect.poll(() => inside()).toEqual(["lib/sub/a", "lib/sub/new.tmp", "lib/sub/src/b"]);
  expect(await page.texts("lib/sub/a")).toEqual(["1\n", "2\n"]);
  await page.comment("lib/sub/a", 1, "Why?");
  await page.finish();
  expect([page.paths(), page.delivered[0]]).toEqual([[], expect.stringContaining("#1 lib/sub/a:1 (current)")]);

  const before = inner.git("rev-parse", "HEAD");
  inner.write({ a: "3\n" }).commit();
  await expect.poll(() => page.paths()).toEqual(["lib/sub", "lib/sub/a"]);
  const { disk, reviewed } = page.files.get("lib/sub");
  expect([reviewed.before.id, disk.id]).toEqual([before, inner.git("rev-parse", "HEAD")]);
  const resumed = await openReview(place, page.log);
  expect([resumed.paths(), await resumed.texts("lib/sub/a")]).toEqual([page.paths(), ["2\n", "3\n"]]);

  await page.finish();
  // Git cannot record a commit of another object format.
  if (before.length === 40) place.repo.commit();
  await expect.poll(() => inside("head")).toEqual([]);
  rmSync(inner.root, { recursive: true });
  await expect.poll(() => page.paths()).toEqual(["lib/sub"]);
  expect(page.problems).toEqual([]);
});

test("marking a moved pointer marks none of the files behind it", async () => {
  const place = withSubmodule();
  const page = await openReview(place);
  place.inner.write({ a: "2\n" }).commit();
  await page.review.rescan();
  expect(page.paths("head")).toEqual(["lib/sub", "lib/sub/a"]);
  await page.finish(page.known().filter(({ path }) => path === "lib/sub"));
  expect([page.paths(), await page.texts("lib/sub/a")]).toEqual([["lib/sub/a"], ["1\n", "2\n"]]);
});

test("no setting hides an edit, however deep the submodule", async () => {
  const place = withSubmodule();
  place.inner.git(...LOCAL, "submodule", "add", "-q", place.library.root, "deep");
  place.inner.git("config", "-f", ".gitmodules", "submodule.deep.ignore", "all");
  place.inner.commit().git("config", "status.showUntrackedFiles", "no");
  place.repo.commit().git("config", "diff.ignoreSubmodules", "all");
  place.inner.write({ "deep/a": "2\n" });
  const page = await openReview(place);
  await page.change({ "lib/sub/new": "1\n" });
  expect(page.paths()).toEqual(["lib/sub/deep/a", "lib/sub/new"]);
  expect(await page.texts("lib/sub/deep/a", "head")).toEqual(["1\n", "2\n"]);
});

test("a repository that the agent makes is new in every file, committed or not", async () => {
  const place = workspace();
  const page = await openReview(place);
  new ScratchRepository(join(place.repo.root, "made")).write({ a: "1\n" }).commit();
  new ScratchRepository(join(place.repo.root, "unborn")).write({ b: "1\n" });
  await page.review.rescan();
  expect(page.paths()).toEqual(["made", "made/a", "unborn/b"]);
});

test("checking a submodule out changes nothing, and an update from upstream is set aside", async () => {
  const { repo: origin, library, inner, ...place } = withSubmodule();
  const repo = cloneOf(origin, join(place.folder, "clone"));
  const page = await openReview({ repo, ...place });
  const groups = () => page.review.rescan().then(() => [page.paths(), page.paths("upstream")]);
  repo.git(...LOCAL, "submodule", "update", "--init");
  expect(await groups()).toEqual([[], []]);
  library.write({ a: "2\n" }).commit();
  inner.git("pull", "-q");
  origin.commit();
  repo.git(...LOCAL, "pull", "--recurse-submodules");
  expect(await groups()).toEqual([[], ["lib/sub", "lib/sub/a"]]);
});

test("a submodule that loses its repository, or is swapped for a symlink, is listed and not entered", async () => {
  const place = withSubmodule();
  const page = await openReview(place);
  await page.change({ "lib/sub/.git": null });
  expect(page.files.get("lib/sub").problem).toContain("no repository");
  place.repo.write({ "lib/sub": null });
  symlinkSync(place.library.write({ a: "outside\n" }).root, place.inner.root);
  await page.review.rescan();
  expect(page.known()).toMatchObject([{ path: "lib/sub", entry: { mode: "symlink" } }]);
});

test("when the reviewed commit of a nested repository is pruned, its files are shown again, with a message", async () => {
  const place = withNested();
  const page = await openReview(place);
  await page.finish();
  place.inner.git("commit", "-q", "--amend", "-m", "Rewritten");
  place.inner.git("reflog", "expire", "--expire=now", "--all");
  place.inner.git("gc", "-q", "--prune=now");
  const resumed = await openReview(place, page.log);
  expect(resumed.paths()).toEqual(["lib/sub", "lib/sub/.gitignore", "lib/sub/a", "lib/sub/src/b"]);
  expect(resumed.summary.notices).toEqual([expect.stringContaining("lib/sub is gone")]);
});

test("the files of a nested repository that becomes ignored are not listed as deleted", async () => {
  const page = await openReview(withNested());
  await page.change({ ".gitignore": "lib/\n" });
  expect(page.paths()).toEqual([".gitignore"]);
});
