import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { Dropped, FAULTS, note, openLink } from "../support/link.ts";
import { feedbackOf, startPi } from "../support/pi.ts";
import { numbered, SEEDED, workspace } from "../support/scratch.ts";

const KILLS = process.env.REVIEW_LOOP_LONG ? 100 : 6;
const PATHS = Array.from({ length: 24 }, (_, index) => `file-${index}`);
/** One file is too large for the session, and goes to the object store. */
const contentOf = (path, round) => `${path} in round ${round}\n${numbered(path === PATHS[0] ? 60_000 : 200)}`;
const filesOf = (round) => Object.fromEntries(PATHS.map((path) => [path, contentOf(path, round)]));

/** A session that is on disk, and a user who remembers what was typed and what pi has acknowledged. */
async function begin() {
  const place = workspace(filesOf(0));
  const pi = startPi(place, { args: FAULTS });
  await pi.prompt("Hello");
  place.repo.git("reset", "-q", "--hard");
  place.repo.git("clean", "-fdq");
  const { sessionFile } = await pi.request({ type: "get_state" });
  const run = { place, sessionFile, pi, page: await openLink(pi), comments: [], reviewed: 0, round: 0, count: 0 };
  return Object.assign(run, { baseline: run.page.summary.baseline.id });
}

async function edit(run) {
  const { page, place } = run;
  place.repo.write(filesOf(++run.round));
  const ids = place.repo.git("hash-object", ...PATHS).split("\n");
  await expect.poll(() => PATHS.map((path) => page.files.get(path)?.disk.id)).toEqual(ids);
}

/** Each comment is one word: a name of its own, and a dot for each keystroke. */
async function newComment(run, path) {
  const name = `comment${run.count++}_`;
  const draft = path ? await run.page.draftOn(path, name) : note(name);
  run.comments.push({ name, draft, acknowledged: "" });
  return run.comments.at(-1);
}

async function press({ page }, comment, type = "draft") {
  const text = `${comment.draft.text}.`;
  comment.draft = { ...comment.draft, text };
  await page.ask({ type, draft: comment.draft });
  if (text.length > comment.acknowledged.length) comment.acknowledged = text;
}

const untilDropped = (work) =>
  work.catch((error) => {
    if (!(error instanceof Dropped)) throw error;
  });

/** Resumes the session and checks all that must have come back. Returns whether there is a new checkpoint. */
async function resume(run, { finishing = false, finished = false } = {}) {
  await run.pi.kill();
  run.pi = startPi(run.place, { args: [...FAULTS, "--session", run.sessionFile] });
  const page = await openLink(run.pi);
  run.page = page;
  expect([page.summary.notices, page.summary.fault, page.problems]).toEqual([[], null, []]);

  const moved = page.summary.baseline.id !== run.baseline;
  if (finished || !finishing) expect(moved).toBe(finished);
  if (moved) Object.assign(run, { reviewed: run.round, baseline: page.summary.baseline.id });
  expect(page.paths()).toEqual(run.reviewed === run.round ? [] : PATHS.toSorted());

  await edit(run);
  for (const path of PATHS) {
    const { text } = await page.read(path, page.files.get(path).reviewed.before.id);
    expect(text === contentOf(path, run.reviewed), `${path} as reviewed`).toBe(true);
  }

  if (moved) await page.ask({ type: "insert-feedback" });
  if (moved) await expect.poll(() => feedbackOf(run.pi)).toBeDefined();
  const sent = feedbackOf(run.pi)?.match(/comment\d+_\.*/g) ?? [];
  // A draft with the id of a saved comment is an edit of it, and the page shows one box for both.
  const boxes = new Map([...page.summary.threads, ...page.summary.drafts].map((box) => [box.id, box]));
  const texts = [...sent, ...Array.from(boxes.values(), ({ text }) => text)];
  for (const { name, draft, acknowledged } of run.comments) {
    const found = texts.filter((text) => text.startsWith(name));
    expect(found.length, `copies of ${name}`).toBeOneOf(acknowledged ? [1] : [0, 1]);
    expect((found[0] ?? "").length, name).toBeGreaterThanOrEqual(acknowledged.length);
    expect(draft.text.startsWith(found[0] ?? ""), name).toBe(true);
  }
  expect(texts.filter((text) => !run.comments.some(({ name }) => text.startsWith(name)))).toEqual([]);
  for (const { anchor } of boxes.values()) {
    if (anchor) expect((await page.read(anchor.path, anchor.lines.blob)).text).toContain(anchor.lines.quote);
  }
  run.comments = Array.from(boxes.values(), ({ id, anchor, text }) => ({
    name: text.replace(/\.+$/, ""),
    draft: { id, anchor, text },
    acknowledged: text,
  }));
  return moved;
}

/** Kills pi while keystrokes, and with `saving` saves, follow each other without waiting for their answers. */
async function killWhileTyping(run, chance, saving) {
  const comments = [await newComment(run, PATHS[1]), await newComment(run), ...run.comments.slice(0, 1)];
  const killed = setTimeout(10 + 90 * chance()).then(() => run.pi.kill());
  const answers = [];
  while (run.pi.isRunning) {
    const comment = comments[Math.floor(chance() * comments.length)];
    answers.push(untilDropped(press(run, comment, saving && chance() < 0.3 ? "save-comment" : "draft")));
    await setTimeout(4 * chance());
  }
  await Promise.all([killed, ...answers]);
  await resume(run);
  return saving ? "saving" : "typing";
}

async function prepareFinish(run) {
  await press(run, await newComment(run, PATHS[2]), "save-comment");
  await press(run, await newComment(run, PATHS[3]));
  await press(run, await newComment(run));
}

/** Times one finish, and kills pi at some point of that span in the next. */
async function killWhileFinishing(run, chance) {
  await prepareFinish(run);
  const started = performance.now();
  await run.page.finish();
  const span = performance.now() - started;
  Object.assign(run, { reviewed: run.round, baseline: run.page.summary.baseline.id, comments: [] });
  await edit(run);
  await prepareFinish(run);
  let finished = false;
  const finishing = untilDropped(run.page.finish().then(() => (finished = true)));
  await setTimeout(span * chance());
  await Promise.all([run.pi.kill(), finishing]);
  const moved = await resume(run, { finishing: true, finished });
  return finished ? "just after a finish" : `in a finish, checkpoint ${moved ? "whole" : "absent"}`;
}

test(
  "pi is killed at random while typing, saving and finishing, and everything that it acknowledged comes back",
  async ({ annotate }) => {
    let drawn = 0;
    const chance = () => createHash("sha256").update(`${SEEDED.seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
    const run = await begin();
    await edit(run);
    const counts = {};
    for (let kill = 0; kill < KILLS; kill++) {
      const where = await (kill % 2 ? killWhileFinishing(run, chance) : killWhileTyping(run, chance, kill % 4 > 0));
      counts[where] = (counts[where] ?? 0) + 1;
    }
    await annotate(JSON.stringify(counts));

    await prepareFinish(run);
    await run.page.finish();
    await run.pi.quit();
    const state = join(run.place.folder, "agent/review-loop");
    expect(["drafts", "tmp"].flatMap((folder) => readdirSync(join(state, folder)))).toEqual([]);
  },
  KILLS * 20_000,
);

test("pi dies in a finish halfway through or just after a line of its session, and nothing is lost", async () => {
  const run = await begin();
  await edit(run);
  const outcomes = [];
  for (const fault of ["tear comment", "die-after comment", "tear checkpoint", "die-after checkpoint"]) {
    await prepareFinish(run);
    await run.pi.command(`/fault ${fault.replace(" ", " review-loop/")}`);
    await expect(run.page.finish()).rejects.toThrow(Dropped);
    outcomes.push(await resume(run, { finishing: true }));
  }
  expect(outcomes).toEqual([false, false, false, true]);
});

test("a save that pi dies in keeps its last keystroke, and text that came too late for a finish is saved once", async () => {
  const run = await begin();
  await edit(run);
  const comment = await newComment(run);
  await press(run, comment);
  await run.pi.command("/fault die-after review-loop/comment");
  await expect(press(run, comment, "save-comment")).rejects.toThrow(Dropped);
  comment.acknowledged = comment.draft.text;
  await resume(run);

  await run.page.finish();
  Object.assign(run, { reviewed: run.round, baseline: run.page.summary.baseline.id, comments: [comment] });
  await press(run, comment);
  await run.pi.command("/fault die-after review-loop/comment");
  await expect(run.page.ask({ type: "save-comment", draft: comment.draft })).rejects.toThrow(Dropped);
  await resume(run);
  expect(run.page.summary).toMatchObject({ threads: [{ text: comment.draft.text }], drafts: [] });
});
