import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ScratchRepository } from "../../scripts/harness/scratch-repository.ts";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

test("writes, new and moved folders, ignore rules and commits all show by themselves", async () => {
  const place = workspace({ "src/a": "1\n", ".gitignore": "*.log\n" });
  const { repo } = place;
  const page = await openReview(place, [], { watch: true });
  const noise = setInterval(() => repo.write({ "busy.log": String(Math.random()) }), 10);
  onTestFinished(() => clearInterval(noise));
  repo.write({ "src/a": "2\n3\n", "new/deep/b": "b\n" });
  await expect.poll(() => page.paths()).toEqual(["new/deep/b", "src/a"]);
  await expect.poll(() => page.files.get("src/a").reviewed.lines).toEqual({ added: 2, removed: 1 });
  renameSync(join(repo.root, "new"), join(repo.root, "moved"));
  await expect.poll(() => page.paths()).toEqual(["moved/deep/b", "src/a"]);
  repo.write({ ".gitignore": "*.log\nmoved\n" });
  await expect.poll(() => page.paths()).toEqual([".gitignore", "src/a"]);
  repo.git("switch", "-qc", "work");
  repo.commit();
  await expect.poll(() => [page.paths("head"), page.summary.workspace.branch]).toEqual([[], "work"]);
  expect([page.paths(), (await openReview(place, page.log)).paths()]).toEqual(Array(2).fill([".gitignore", "src/a"]));
});

test("a repository with no commit, opened from a subfolder, is listed whole", async () => {
  const place = workspace(null);
  place.repo.write({ top: "1\n", "sub/inner": "2\n" });
  const page = await openReview(place, [], { folder: join(place.repo.root, "sub") });
  expect(page.paths()).toEqual(["sub/inner", "top"]);
  await page.finish();
  place.repo.commit();
  await page.review.rescan();
  expect(page.paths()).toEqual([]);
});

test("modes, symlinks, FIFOs and inner repositories are listed, and no link is followed", async () => {
  const place = workspace({ run: "x\n", pipe: "x\n", "dir/file": "x\n" });
  const at = (path) => join(place.repo.root, path);
  mkdirSync(join(place.folder, "outside"));
  writeFileSync(join(place.folder, "outside/file"), "secret\n");
  place.repo.write({ pipe: null, dir: null });
  chmodSync(at("run"), 0o755);
  symlinkSync("../outside", at("dir"));
  execFileSync("mkfifo", [at("pipe")]);
  new ScratchRepository(at("inner")).write({ x: "1\n" }).commit();
  const page = await openReview(place);
  const modes = Object.fromEntries(page.known().map(({ path, entry }) => [path, entry?.mode]));
  expect(modes).toEqual({
    run: "executable",
    pipe: "opaque",
    dir: "symlink",
    "dir/file": undefined,
    inner: "repository",
  });
  expect((await page.read("dir", "current")).text).toBe("../outside");
  expect(await page.finish()).toMatchObject({ files: 5, stillPending: 0 });
});

test("edits to files that git status is told to skip are listed, and files outside a sparse checkout are not", async () => {
  const marked = workspace({ assumed: "1\n", skipped: "1\n", same: "1\n" });
  marked.repo.git("update-index", "--assume-unchanged", "assumed", "same");
  marked.repo.git("update-index", "--skip-worktree", "skipped");
  marked.repo.write({ assumed: "2\n", skipped: "2\n" });
  const page = await openReview(marked, [], { watch: true });
  await expect.poll(() => page.paths()).toEqual(["assumed", "skipped"]);

  const sparse = workspace({ "in/a": "1\n", "out/b": "1\n" });
  sparse.repo.git("sparse-checkout", "set", "in");
  const other = await openReview(sparse);
  await other.change({ "in/a": "2\n" });
  expect(other.paths()).toEqual(["in/a"]);
});

test("a deleted file takes the time of the nearest folder that is left", async () => {
  const place = workspace({ "kept/gone/a": "1\n" });
  place.repo.write({ "kept/gone": null });
  utimesSync(join(place.repo.root, "kept"), 1000, 1000);
  expect((await openReview(place)).files.get("kept/gone/a").mtime).toBe(1_000_000);
});

test("odd names are ordinary files", async () => {
  const names = ["__proto__", "-dash", 'qu"ote', "new\nline", "日本語 x", ":(glob)*"];
  const place = workspace(Object.fromEntries(names.map((name) => [name, "1\n"])));
  const page = await openReview(place);
  await page.change(Object.fromEntries(names.map((name) => [name, "2\r\n"])));
  expect(page.paths()).toEqual(names.toSorted());
  for (const name of names) expect((await page.read(name, "head")).text).toBe("1\n");
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is listed and read", async () => {
  const place = workspace();
  writeFileSync(Buffer.concat([Buffer.from(`${place.repo.root}/caf`), Buffer.of(0xe9)]), "1\n");
  const page = await openReview(place);
  expect((await page.read("caf\udce9", "current")).text).toBe("1\n");
});

test("under autocrlf, a file that is rewritten unchanged or committed as reviewed is not listed", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  place.repo.git("config", "core.autocrlf", "true");
  const page = await openReview(place);
  await page.change({ a: "1\r\n", b: "2\r\n" });
  expect(page.paths()).toEqual(["b"]);
  await page.finish();
  place.repo.commit();
  await page.review.rescan();
  expect([page.paths(), page.paths("head")]).toEqual([[], []]);
});

const FRENCH = "Le café de la gare est très chaud, et les élèves en prennent une tasse avant de partir.\n";

test.each([
  [Buffer.from("\ufeffé\r\n"), { text: "é\n", bom: true, lineEnds: "CRLF" }],
  [Buffer.from("\ufeffé\n", "utf16le"), { text: "é\n", encoding: "UTF-16LE" }],
  [Buffer.from(FRENCH, "latin1"), { text: FRENCH }],
  [Buffer.from(`${"\x1b$)C".repeat(9)}\xff`, "latin1"), { size: 37 }],
  [Buffer.of(0x89, 0, 1, 2), { kind: "binary", size: 4 }],
  [Buffer.alloc(17 * 2 ** 20, "x"), { kind: "large" }],
])("file %# is read as it was saved, and can be marked reviewed", async (bytes, content) => {
  const page = await openReview(workspace());
  await page.change({ file: bytes });
  expect(await page.read("file", "current")).toMatchObject(content);
  expect(await page.finish()).toMatchObject({ files: 1, stillPending: 0 });
});

test("a folder that vanishes is reported once", async () => {
  const place = workspace({ a: "1\n" });
  const page = await openReview(place, [], { watch: true });
  rmSync(place.repo.root, { recursive: true });
  await expect.poll(() => page.summary.fault).toMatch(/is gone/);
  expect(page.problems).toHaveLength(1);
});
