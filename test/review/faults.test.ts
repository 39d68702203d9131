import { execFileSync } from "node:child_process";
import fs, { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

const NOBODY = 65534;

/** A workspace where permissions count. They do not for root, who is nobody until the test ends. */
function unprivileged(files) {
  if (process.geteuid() === 0) {
    process.seteuid(NOBODY);
    onTestFinished(() => process.seteuid(0));
  }
  const place = workspace(files);
  vi.stubEnv("HOME", place.folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    execFileSync("chmod", ["-R", "u+rwX", place.folder]);
  });
  return place;
}

/** Each write to the state folder stops halfway, until the function that this returns is called. */
function fillDisk({ state }) {
  const { writeFile } = fs.promises;
  fs.promises.writeFile = async (file, data, options) => {
    if (!String(file).startsWith(state)) return writeFile(file, data, options);
    await writeFile(file, data.slice(0, data.length >> 1), options);
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", syscall: "write" });
  };
  const free = () => {
    fs.promises.writeFile = writeFile;
    syncBuiltinESMExports();
  };
  syncBuiltinESMExports();
  onTestFinished(free);
  return free;
}

function makeReadOnly({ state }) {
  execFileSync("chmod", ["-R", "a-w", state]);
  return () => execFileSync("chmod", ["-R", "u+w", state]);
}

test.each([
  ["full", fillDisk, "ENOSPC: no space left on device"],
  ["read-only", makeReadOnly, "EACCES: permission denied"],
])("a state folder that is %s gives a clear error, the comments stay, and a retry works", async (_, fail, cause) => {
  const place = unprivileged({ a: "1\n" });
  place.repo.write({ a: "2\n", large: "line\n".repeat(200_000) });
  const page = await openReview(place);
  await page.comment("a", 1, "Saved");
  const draft = await page.draftOn("a", 1, "Typed");
  await page.ask({ type: "draft", draft });
  const clear = `Cannot write to ${place.state} (${cause}). Free some space, or check its permissions.`;

  const repair = fail(place);
  await page.ask({ type: "draft", draft: { ...draft, text: "Typed on" } });
  expect([page.problems, page.summary.drafts[0].text]).toEqual([[clear], "Typed on"]);
  expect((await openReview(place, [...page.log])).summary.drafts).toEqual([draft]);
  const failure = await page.finish().catch(({ message }) => message);
  expect([page.summary.threads.map(({ text }) => text), page.paths()]).toEqual([
    ["Saved", "Typed on"],
    ["a", "large"],
  ]);

  repair();
  expect(await page.finish()).toMatchObject({ files: 2, comments: 2, stillPending: 0 });
  expect(page.delivered).toEqual([expect.stringMatching(/Saved\n.*Typed on$/s)]);
  await page.review.close();
  expect(["drafts", "tmp"].flatMap((folder) => readdirSync(join(place.state, folder)))).toEqual([]);
  expect(failure).toBe(clear);
});

test("a file that the system writes only in part does not replace the last whole one", () => {
  const { state } = workspace();
  const script = `
    import { StateFolder } from ${JSON.stringify(new URL("../../src/workspace/state-folder.ts", import.meta.url))};
    const folder = new StateFolder(process.argv[1]);
    await folder.write("file", "whole");
    await folder.write("file", "x".repeat(100_000)).catch(({ message }) => console.log(message));`;
  const limited = ["-c", 'ulimit -f 8 && exec "$0" "$@"', process.execPath, "--input-type=module", "-e", script, state];
  expect(execFileSync("sh", limited, { encoding: "utf8" })).toMatch(/^Cannot write to .*EFBIG/);
  expect(readFileSync(join(state, "file"), "utf8")).toBe("whole");
});

test("what a killed process was writing is cleared and never read, and what a live one is writing stays", async () => {
  const place = workspace({ a: "1\n" });
  place.repo.write({ a: "2\n" });
  const page = await openReview(place);
  const draft = await page.draftOn("a", 1, "Typed");
  await page.ask({ type: "draft", draft });
  await page.review.close();
  const ended = execFileSync("sh", ["-c", "echo $$"], { encoding: "utf8" }).trim();
  for (const pid of [ended, process.ppid]) writeFileSync(join(place.state, `tmp/${pid}-0`), '{"version":1,"pi');

  const next = await openReview(place, page.log);
  expect([next.summary.drafts, next.problems]).toEqual([[draft], []]);
  await next.ask({ type: "draft", draft });
  expect(readdirSync(join(place.state, "tmp"))).toEqual([`${process.ppid}-0`]);
});

const FILES = { tracked: "1\n", "folder/clean": "1\n", "folder/edited": "1\n" };
const EDITS = { tracked: "2\n", untracked: "2\n", "folder/edited": "2\n", "folder/new": "2\n" };
const UNREADABLE = { disk: { mode: "opaque" }, problem: expect.stringContaining("permission denied") };
const deleted = (page) => page.paths().filter((path) => page.files.get(path).disk === null);

test("a tracked or untracked file that cannot be read is listed with the reason, until it can", async () => {
  const place = unprivileged(FILES);
  place.repo.write(EDITS);
  const chmod = (mode) => ["tracked", "untracked"].map((path) => chmodSync(join(place.repo.root, path), mode));
  chmod(0);
  const page = await openReview(place);
  expect([page.files.get("tracked"), page.files.get("untracked")]).toMatchObject([UNREADABLE, UNREADABLE]);
  expect(await page.finish()).toMatchObject({ files: 4, stillPending: 0 });
  chmod(0o644);
  await page.review.rescan();
  expect(page.paths()).toEqual(["tracked", "untracked"]);
  expect((await page.read("tracked", "current")).text).toBe("2\n");
});

test.each(["000", "444"])("the files of a folder that gets mode %s are not deleted, and stay listed", async (mode) => {
  const place = unprivileged(FILES);
  place.repo.write(EDITS);
  const page = await openReview(place, [], { watch: true });
  chmodSync(join(place.repo.root, "folder"), mode);
  await page.review.rescan();
  expect([deleted(page), page.summary.fault]).toEqual([[], null]);
  expect(page.files.get("folder/edited")).toMatchObject(UNREADABLE);
  const later = await openReview(place);
  expect([deleted(later), later.summary.fault]).toEqual([[], null]);

  chmodSync(join(place.repo.root, "folder"), 0o755);
  await page.review.rescan();
  expect(page.paths()).toEqual(Object.keys(EDITS).sort());
});

test("a folder that cannot be read when the review opens is listed with the reason, since it may hold edits", async () => {
  const place = unprivileged(FILES);
  place.repo.write({ "folder/edited": "2\n" });
  chmodSync(join(place.repo.root, "folder"), 0);
  const page = await openReview(place);
  const reasons = [...page.files.values()]
    .filter(({ path }) => path.startsWith("folder"))
    .map(({ problem }) => problem);
  expect([...reasons, ...page.summary.notices].join()).toMatch(/permission denied/i);
});
