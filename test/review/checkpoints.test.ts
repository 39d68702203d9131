import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openReview } from "../support/review.ts";
import { numbered, SEEDED, workspace } from "../support/scratch.ts";

async function twoRounds() {
  const place = workspace({ a: "0\n", b: "0\n" });
  const page = await openReview(place);
  for (const files of [{ a: "1\n" }, { b: "1\n" }]) {
    await page.change(files);
    await page.finish();
  }
  await page.review.close();
  return { ...place, log: page.log };
}

test("over random rounds, the baseline is what was finished, and a replay equals the live review", async () => {
  const path = fc.constantFrom("a", "b", "c/d", "constructor");
  const text = fc.option(fc.array(fc.constantFrom("x\n", "é\n", numbered(40))).map((parts) => parts.join("")));
  const step = fc.oneof(
    { arbitrary: fc.tuple(path, text), weight: 2 },
    fc.constantFrom("finish", "finish", "commit", "comment"),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 24 }), async (steps) => {
    const disk = new Map([["a", numbered(40)]]);
    let reviewed = new Map(disk);
    const place = workspace(Object.fromEntries(disk));
    const live = await openReview(place);
    for (const step of steps) {
      if (step === "finish") {
        await live.finish();
        reviewed = new Map(disk);
      } else if (step === "commit") place.repo.commit();
      else if (step === "comment") {
        const path = live.paths().find((path) => disk.get(path));
        if (path) await live.comment(path, 1, "Why?");
      } else if (step[1] !== null || disk.has(step[0])) {
        place.repo.write({ [step[0]]: step[1] });
        if (step[1] === null) disk.delete(step[0]);
        else disk.set(...step);
      }
      await live.review.rescan();
      const differing = [...new Set([...disk.keys(), ...reviewed.keys()])].filter(
        (path) => disk.get(path) !== reviewed.get(path),
      );
      expect(
        live
          .known()
          .map(({ path }) => path)
          .sort(),
      ).toEqual(differing.sort());
    }
    await live.review.close();
    const replayed = await openReview(place, live.log);
    expect([replayed.summary, replayed.known()]).toEqual([live.summary, live.known()]);
    await replayed.change(Object.fromEntries([...reviewed.keys()].map((path) => [path, "overwritten\n"])));
    for (const [path, text] of reviewed) expect((await replayed.read(path, "reviewed")).text).toBe(text);
    await replayed.review.close();
  });
  await fc.assert(property, { ...SEEDED, numRuns: 15 });
});

test("a small edit costs a small entry, also past the bound on delta chains", async () => {
  let text = randomBytes(60_000).toString("base64").replace(/.{60}/g, "$&\n");
  const place = workspace({ a: text });
  const page = await openReview(place);
  for (let round = 0; round < 40; round++) {
    text += `round ${round}\n`;
    await page.change({ a: text });
    await page.finish();
    expect(JSON.stringify(page.log.at(-1)).length).toBeLessThan(1000);
  }
  place.repo.write({ a: "" });
  expect((await (await openReview(place, page.log)).read("a", "reviewed")).text).toBe(text);
});

test.each(["sha1", "sha256"])("a large blob goes to the object store, in a %s repository", async (format) => {
  const place = workspace({}, [`--object-format=${format}`]);
  const text = numbered(80_000);
  const page = await openReview(place);
  await page.change({ large: text });
  const [{ entry }] = page.known();
  await page.finish();
  expect(JSON.stringify(page.log).length).toBeLessThan(1000);
  place.repo.write({ large: "small\n" });
  expect((await (await openReview(place, page.log)).read("large", "reviewed")).text).toBe(text);
  if (format === "sha256") return;
  const stored = execFileSync("git", ["-C", join(place.state, "objects.git"), "cat-file", "blob", entry.id]);
  expect(String(stored)).toBe(text);
});

test("the log gives away no content, quote or hash, and the key is the user's alone", async () => {
  const place = workspace();
  const page = await openReview(place);
  await page.change({ ".env": "TOKEN=swordfish\n" });
  const [{ entry }] = page.known();
  await page.comment(".env", 1, "Rotate this");
  await page.finish();
  const log = JSON.stringify(page.log);
  const decoded = log.match(/[\w+/]{24,}/g).map((part) => Buffer.from(part, "base64").toString("latin1"));
  expect(page.delivered[0]).toContain("swordfish");
  expect(log).toContain("Rotate this");
  expect(log + decoded.join()).not.toMatch(new RegExp(`swordfish|${entry.id}`));
  expect([place.state, join(place.state, "key")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("without the key, everything since the checkpoint's commit is pending again", async () => {
  const place = await twoRounds();
  rmSync(join(place.state, "key"));
  const page = await openReview(place, place.log);
  expect([page.paths(), page.summary.notices]).toEqual([["a", "b"], [expect.stringContaining("key")]]);
  await page.finish();
  expect((await openReview(place, place.log)).paths()).toEqual([]);
});

test.each([
  ["damaged", (data) => ({ ...data, createdAt: "never" })],
  ["damaged", (data) => ({ ...data, head: null })],
  ["newer", (data) => ({ ...data, version: 3 })],
])("a %s entry is skipped with a message, and the last good one applies", async (word, spoil) => {
  const place = await twoRounds();
  place.log.at(-1).data = spoil(place.log.at(-1).data);
  const page = await openReview(place, place.log);
  expect([page.paths(), page.summary.notices]).toEqual([["b"], [expect.stringContaining(word)]]);
});

test("once every baseline's commit is pruned, HEAD takes over only when the user says so", async () => {
  const { repo, ...place } = await twoRounds();
  repo.git("commit", "-qa", "--amend", "-m", "Rewritten");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "-q", "--prune=now");
  const page = await openReview({ repo: repo.write({ a: "2\n" }), ...place }, place.log);
  await expect(page.finish()).rejects.toThrow("baseline is gone");
  await page.ask({ type: "restart-from-head", head: repo.git("rev-parse", "HEAD") });
  expect([page.summary.baseline.lost, page.paths()]).toEqual([false, ["a"]]);
});

test("the checkpoint applies after the repository's folder has moved", async () => {
  const place = await twoRounds();
  const folder = `${place.repo.root}-moved`;
  renameSync(place.repo.root, folder);
  const page = await openReview(place, place.log, { folder });
  expect([page.paths(), page.paths("head")]).toEqual([[], ["a", "b"]]);
});

test("a version-1 checkpoint is read, and later rounds build on it", async () => {
  const place = workspace({ edited: "one\n", gone: "x\n" });
  const present = (text) => ({
    state: "present",
    fingerprint: createHash("sha256").update(text).digest("hex"),
    encoding: "gzip+base64",
    content: gzipSync(text).toString("base64"),
  });
  const overrides = { gone: { state: "deleted" }, edited: present("é\n"), constructor: present("new\n") };
  const data = {
    version: 1,
    id: "first",
    createdAt: 1,
    headSha: place.repo.git("rev-parse", "HEAD"),
    overrides,
    feedback: "",
  };
  place.repo.write({ edited: "é\n", constructor: "new\n", gone: null });
  const page = await openReview(place, [{ type: "review-loop/checkpoint", data }]);
  expect([page.paths(), page.paths("head")]).toEqual([[], ["constructor", "edited", "gone"]]);
  await page.change({ edited: "two\n" });
  expect((await page.read("edited", "reviewed")).text).toBe("é\n");
  await page.finish();
  expect((await openReview(place, page.log)).paths()).toEqual([]);
});

test("a review writes nothing in the repository", async () => {
  const place = workspace({ a: "0\n", b: "0\n" });
  place.repo.write({ a: "1\n", b: "0\n" });
  const gitState = () => [readFileSync(join(place.repo.root, ".git/index")), place.repo.git("count-objects")];
  const before = gitState();
  await (await openReview(place)).finish();
  expect(gitState()).toEqual(before);
  expect(place.repo.git("status", "--porcelain", "--ignored")).toBe("M a");
});
