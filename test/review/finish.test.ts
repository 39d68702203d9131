import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

async function edited() {
  const place = workspace({ a: "one\ntwo\n" });
  place.repo.write({ a: "one\nTWO\n" });
  return { place, page: await openReview(place) };
}
const checkpoints = ({ log }) => log.filter(({ type }) => type === "review-loop/checkpoint");

test("the versions that the window named are marked, whatever is on disk or committed by then", async () => {
  const { place, page } = await edited();
  const known = page.known();
  place.repo.write({ a: "later\n", b: "unseen\n" }).commit();
  await page.review.rescan();
  expect(await page.finish(known)).toMatchObject({ comments: 0, stillPending: 2 });
  expect((await (await openReview(place, page.log)).read("a", "reviewed")).text).toBe("one\nTWO\n");
  expect(page.delivered).toEqual([]);
});

test("finishing twice at once gives one checkpoint and one feedback", async () => {
  const { page } = await edited();
  await page.comment("a", 2, "Why?");
  const outcomes = await Promise.allSettled([page.finish(), page.finish()]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
  expect([checkpoints(page).length, page.delivered.length]).toEqual([1, 1]);
});

test("the feedback has current line numbers, outdated comments and unsaved text, across a restart", async () => {
  const { place, page } = await edited();
  await page.comment("a", 2, "Follows");
  await page.comment("a", 1, "Rewritten");
  await page.ask({ type: "draft", draft: await page.draftOn("a", 2, "Unsaved", "reviewed") });
  await page.review.close();
  place.repo.write({ a: "new\nlines\nhere\nTWO\n" });
  const later = await openReview(place, page.log);
  await later.finish();
  expect(later.delivered[0].split(/\n\n(?=#)/).slice(1)).toEqual([
    "#1 a:4 (current)\n> TWO\n\nFollows",
    "#2 a:1 (current; outdated: the quoted code has changed since)\n> one\n\nRewritten",
    "#3 a:2 (old side, as last reviewed)\n> two\n\nUnsaved",
  ]);
  expect([later.summary.threads, later.summary.drafts]).toEqual([[], []]);
});

test("the last feedback can be inserted again after a round without comments", async () => {
  const { page } = await edited();
  await page.comment("a", 2, "Why?");
  await page.finish();
  await page.change({ a: "three\n" });
  await page.finish();
  await page.ask({ type: "insert-feedback" });
  expect(page.delivered).toEqual(Array(2).fill(expect.stringContaining("Why?")));
});

test("a new log is offered the last review and what was left unsent, and takes them only when asked", async () => {
  const { place, page } = await edited();
  await page.finish();
  await page.change({ a: "three\n", b: "b\n" });
  await page.comment("b", 1, "Saved");
  await page.ask({ type: "draft", draft: await page.draftOn("a", 1, "Typed") });
  await page.review.close();
  const next = await openReview(place);
  expect(next.summary).toMatchObject({ offer: { comments: 2 }, threads: [], baseline: { checkpointAt: null } });
  await next.ask({ type: "continue" });
  expect(next.summary).toMatchObject({ offer: null, threads: [{ text: "Saved" }], drafts: [{ text: "Typed" }] });
  expect((await (await openReview(place, next.log)).read("a", "reviewed")).text).toBe("one\nTWO\n");
});

test("when the state folder cannot be written, finishing says so and the comment stays", async () => {
  const place = workspace();
  place.repo.write({ a: "one\n" });
  writeFileSync(place.state, "a file in the folder's place");
  const page = await openReview(place);
  await page.ask({ type: "draft", draft: await page.draftOn("a", 1, "Kept") });
  await expect(page.finish()).rejects.toThrow(/^Cannot write to .*state/);
  expect([page.summary.drafts[0].text, checkpoints(page), page.paths()]).toEqual(["Kept", [], ["a"]]);
});

test("bad messages and paths outside the review are refused, and change nothing", async () => {
  const { place, page } = await edited();
  const [{ entry }] = page.known();
  writeFileSync(join(place.folder, "secret"), "outside");
  for (const path of ["../secret", join(place.folder, "secret"), ".git/config", "x/../a", "", "a\0"]) {
    await expect(page.ask({ type: "read", path, blob: entry.id, large: false })).rejects.toThrow(
      "outside the workspace",
    );
    const draft = { id: randomUUID(), text: "x", anchor: { path } };
    await expect(page.ask({ type: "save-comment", draft })).rejects.toThrow("outside the workspace");
  }
  await expect(page.finish([{ path: "unlisted", entry }])).rejects.toThrow("not part of this review");
  for (const command of [null, 7, { type: "unknown" }, { type: "finish" }]) {
    await expect(page.ask(command)).rejects.toThrow("Refused");
  }
  page.connection.receive("no envelope");
  expect([page.problems, page.log.length]).toEqual([["Refused a malformed message."], 1]);
});
