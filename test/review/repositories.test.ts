import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.ts";
import { checkCount } from "../../src/workspace/status.ts";
import { withOrigin } from "../support/remote.ts";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

const FILES = { "in/é": "1\n", "in/gone": "gone\n", "in/same": "1\n", "out/b": "1\n" };
const SETTINGS = {
  "color.ui": "always",
  "core.quotePath": "true",
  "core.abbrev": "4",
  "diff.noprefix": "true",
  "diff.external": "false",
  "diff.renames": "copies",
  "diff.relative": "true",
  "format.pretty": "oneline",
  "log.showSignature": "true",
  "log.date": "relative",
  "status.showUntrackedFiles": "no",
  "status.showStash": "true",
  "status.short": "true",
};

test.each([
  ["a detached HEAD", [], "checkout -q --detach"],
  ["a sparse checkout", [], "sparse-checkout set in"],
  ["a sparse index", [], "sparse-checkout set --sparse-index in"],
  ["a split index", [], "update-index --split-index"],
  ["index version 4", [], "update-index --index-version 4"],
  ["a shallow clone", ["--depth=1"], "status"],
  ["a linked worktree", [], "worktree add -q --track -b work ../linked origin/main"],
  ["unusual settings", Object.entries(SETTINGS).map(([key, value]) => `--config=${key}=${value}`), "status"],
])("with %s, edits, commits and a pull are listed as git has them", async (_, options, command) => {
  const { repo, origin, ...place } = withOrigin(FILES, ...options);
  repo.git(...command.split(" "));
  if (command.startsWith("worktree")) repo.root = join(place.folder, "linked");
  repo.write({ "in/é": "2\n", "in/gone": null, "in/new": "new\n" });
  const page = await openReview({ repo, ...place }, [], { watch: true, folder: join(repo.root, "in") });
  const changed = ["in/gone", "in/new", "in/é"];
  expect([page.paths(), page.paths("head"), await page.texts("in/é")]).toEqual([changed, changed, ["1\n", "2\n"]]);
  origin.write({ "out/b": "2\n" }).commit();
  repo.commit().git("pull", "--rebase", "origin", "main");
  await expect
    .poll(() => ["reviewed", "head", "upstream"].map((view) => page.paths(view)))
    .toEqual([changed, [], ["out/b"]]);
});

const ROT13 = "tr a-zA-Z n-za-mN-ZA-M";
const hasLfs = spawnSync("git", ["lfs", "version"]).status === 0;

test.each([
  ["eol=crlf", (text) => text.replaceAll("\n", "\r\n")],
  ["filter=rot13", (text) => text],
  ["working-tree-encoding=UTF-16LE-BOM", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ...(hasLfs ? [["filter=lfs", (text) => text]] : []),
])("under %s, like is compared with like, and an untouched file is not listed", async (attribute, saved) => {
  const place = workspace({ ".gitattributes": `*.txt ${attribute}\n` });
  const { repo } = place;
  for (const way of ["clean", "smudge"]) repo.git("config", `filter.rot13.${way}`, ROT13);
  if (attribute === "filter=lfs") repo.git("lfs", "install", "--local");
  repo.write({ "a.txt": saved("one\ntwo\n"), "b.txt": saved("same\n") }).commit();
  const page = await openReview(place, [], { watch: true });
  const everListed = new Set();
  page.review
    .connect(({ files = [] }) => files.map(({ path }) => everListed.add(path)))
    .receive({ request: 0, command: { type: "hello" } });
  utimesSync(join(repo.root, "b.txt"), 1, 1);
  repo.write({ "a.txt": saved("one\nthree\n") });
  await expect.poll(() => page.files.get("a.txt")?.reviewed.lines).toEqual({ added: 1, removed: 1 });
  expect(await page.texts("a.txt")).toEqual(["one\ntwo\n", "one\nthree\n"]);
  await page.finish();
  repo.commit();
  await expect.poll(() => [page.paths(), page.paths("head")]).toEqual([[], []]);
  await page.change({ "a.txt": saved("four\n") });
  for (const view of ["reviewed", "head"]) expect(await page.texts("a.txt", view)).toEqual(["one\nthree\n", "four\n"]);
  expect([...everListed]).toEqual(["a.txt"]);
});

test.runIf(hasLfs)("an LFS object that is not here is not fetched, and nothing is written for it", async () => {
  const place = workspace({ ".gitattributes": "*.dat filter=lfs\n" });
  place.repo.git("lfs", "install", "--local");
  place.repo.write({ "a.dat": "one\n" }).commit().write({ ".git/lfs": null, "a.dat": "two\n" });
  const page = await openReview(place);
  expect(await page.texts("a.dat")).toEqual([expect.stringContaining("oid sha256:"), "two\n"]);
  const lfs = join(place.repo.root, ".git/lfs");
  expect(existsSync(lfs) ? readdirSync(lfs, { recursive: true }) : []).toEqual([]);
});

test("a file is marked while its staged content is neither HEAD's nor the disk's", async () => {
  const place = workspace({ back: "1\n", further: "1\n", staged: "1\n", untracked: "1\n", removed: "gone\n" });
  const { repo } = place;
  const page = await openReview(place);
  repo.write({ back: "2\n", further: "2\n", staged: "2\n", vanished: "2\n", removed: null }).git("add", "-A");
  repo.git("rm", "-q", "--cached", "untracked");
  await page.change({ back: "1\n", further: "3\n", vanished: null });
  const marked = () => page.paths("head").filter((path) => page.files.get(path).index === "staged");
  expect([marked(), page.paths()]).toEqual([
    ["back", "further", "untracked", "vanished"],
    ["further", "removed", "staged"],
  ]);
  repo.git("reset", "-q");
  await page.review.rescan();
  expect([marked(), page.paths("head")]).toEqual([[], page.paths()]);
});

test("lock files and what linguist-generated names are generated, as the attributes stand now", async () => {
  const place = workspace({ ".gitattributes": "dist/** linguist-generated\nCargo.lock -linguist-generated\n" });
  const page = await openReview(place);
  const names = ["a/package-lock.json", "Cargo.lock", "clock.ts", "dist/x.js", "go.sum", "yarn.lock"];
  await page.change(Object.fromEntries(names.map((name) => [name, "1\n"])));
  const generated = () => page.paths().filter((path) => page.files.get(path).generated);
  expect(generated()).toEqual(["a/package-lock.json", "dist/x.js", "go.sum", "yarn.lock"]);
  await page.change({ ".gitattributes": "clock.ts linguist-generated=true\n" });
  await expect.poll(generated).toEqual(["Cargo.lock", "a/package-lock.json", "clock.ts", "go.sum", "yarn.lock"]);
  expect(await page.finish()).toMatchObject({ files: 7 });
});

test("past the limit on changed files, the message names the folder to ignore", () => {
  const paths = new Set(Array.from({ length: LIMITS.changedFiles }, (_, index) => `build/${index}`));
  checkCount(paths);
  expect(() => checkCount(paths.add("src/a"))).toThrow("More than 100,000 files have changed, most of them in build/.");
});
