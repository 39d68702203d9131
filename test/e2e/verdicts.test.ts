import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isUp } from "../../src/cli/launch.ts";
import { cliIn } from "../support/cli.ts";
import { newPage } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const BASE = numbered(40);
const edited = (text, ...lines) => lines.reduce((all, line) => all.replace(`line ${line}`, `edit ${line}`), text);
const staged = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`../new/${path}`, text]));

async function pageOf(command) {
  const page = await newPage();
  await page.goto(await command.link());
  return page;
}

async function commentOn(page, side, line, text) {
  await page.lineNumber(side, line).click();
  await page.write(text);
}

test("a partial Apply writes exactly the ticked hunks, survives a killed server, and can be undone", async () => {
  const latin = (text) => Buffer.from(`café déjà vu, très bien\n${text}`.replaceAll("\n", "\r\n"), "latin1");
  const place = workspace({ "a.txt": latin(BASE), gone: "bye\n", "run.sh": "one\n" });
  const { repo } = place;
  chmodSync(join(repo.root, "run.sh"), 0o755);
  repo
    .commit()
    .write(staged({ "a.txt": latin(edited(BASE, 5, 20, 35)), "run.sh": "two\n", "x/new": "1\n", "x/no": "2\n" }));
  const cli = cliIn(place);
  const pending = await cli([
    "review",
    "--proposal",
    "../new",
    "--delete",
    "gone",
    "-t",
    "Tidy <b>up</b>",
    "--timeout",
    "0.01",
  ]);
  const { session, url } = pending.json;
  expect([pending.code, pending.json]).toEqual([
    4,
    {
      status: "pending",
      session,
      url,
      dir: cli.dir,
      hint: expect.stringContaining(`review-loop result ${session} --dir`),
    },
  ]);
  rmSync(join(place.folder, "new"), { recursive: true });

  const page = await newPage();
  await page.goto(url);
  await page.getByRole("heading", { name: "Tidy <b>up</b>" }).waitFor();
  await page.button("Apply 7 of 7").waitFor();
  await page.getByRole("checkbox", { name: "Keep hunk 2" }).click();
  await page.open("x/no");
  await page.getByRole("checkbox", { name: "Include file" }).click();
  await page.lineNumber("single", 1).click();
  await page.box.fill("Half a thought");
  await expect
    .poll(() => repo.git("-C", "../agent/review-loop", "grep", "--no-index", "-c", "Half a thought"))
    .toMatch(/^drafts/);
  expect(repo.git("status", "--short")).toBe("");

  process.kill(cli.serverOf(session).pid, "SIGKILL");
  await page.getByText("Disconnected").waitFor();
  const waiting = cli(["wait", session]);
  expect(await waiting.link()).toBe(url);
  await page.reload();
  await page.button("Apply 5 of 7").click();
  await page.getByRole("heading", { name: "Applied" }).waitFor();

  const { code, json } = await waiting;
  expect([code, json]).toEqual([
    0,
    {
      verdict: "approve",
      summary: "",
      comments: [{ file: "x/no", side: "new", line: 1, body: "Half a thought" }],
      session,
      round: 1,
      apply: {
        applied: true,
        wrote: expect.toSatisfy((paths) => `${paths.toSorted()}` === "a.txt,gone,run.sh,x/new"),
        conflicts: [],
      },
      chunks: {
        total: 7,
        applied: 5,
        skipped: [
          { file: "a.txt", hunk: 1, kind: "update", dels: 1, adds: 1, oldLine: 21, newLine: 21 },
          { file: "x/no", hunk: 0, kind: "add", dels: 0, adds: 1, oldLine: 1, newLine: 1 },
        ],
        appliedPatch: expect.any(String),
        revertPatch: expect.any(String),
      },
    },
  ]);
  const expectApplied = () => {
    expect(readFileSync(join(repo.root, "a.txt"))).toEqual(latin(edited(BASE, 5, 35)));
    expect(repo.output("status", "--short", "-uall")).toBe(" M a.txt\n D gone\n M run.sh\n?? x/new\n");
    expect(statSync(join(repo.root, "run.sh")).mode & 0o777).toBe(0o755);
  };
  expectApplied();
  await expect.poll(() => isUp(cli.serverOf(session))).toBe(false);
  expect((await cli(["result", session])).json).toEqual(json);

  expect((await cli(["undo"])).code).toBe(0);
  expect(repo.git("status", "--short")).toBe("");
  repo.git("apply", json.chunks.appliedPatch);
  expectApplied();
});

test("a file that changed meanwhile is a conflict, and nothing is written; nor is anything on Reject", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  const { repo } = place;
  repo.write(staged({ a: "2\n", b: "2\n" }));
  const cli = cliIn(place);
  const first = cli(["review", "--proposal", "../new"]);
  const page = await pageOf(first);
  await page.shows("a");
  repo.write({ b: "mine\n" });
  await page.button("Apply").click();
  await page.getByText("Conflict: b changed in the meantime").waitFor();
  const { code, json } = await first;
  expect([code, json.apply]).toEqual([0, { applied: false, wrote: [], conflicts: ["b"] }]);

  const second = cli(["review", "--proposal", "../new", "-s", json.session]);
  await (await pageOf(second)).button("Reject").click();
  expect(await second).toMatchObject({ code: 3, json: { verdict: "reject", round: 2, comments: [] } });
  expect([repo.read("a"), repo.read("b")]).toEqual(["1\n", "mine\n"]);
  expect((await cli(["list"])).json).toMatchObject([{ session: json.session, status: "reject", round: 2 }]);
  expect((await cli(["clean"])).json).toEqual({ removed: [json.session], kept: [] });
  expect((await cli(["list"])).json).toEqual([]);
});

test("a working tree goes through a discussion and two rounds with replies, and the verdict writes nothing", async () => {
  const place = workspace({ a: BASE, b: "1\n" });
  const { repo } = place;
  repo.write({ a: edited(BASE, 5, 30), b: "2\n", untracked: "new\n" });
  const cli = cliIn(place);
  const first = cli(["review", "--worktree"]);
  let page = await pageOf(first);
  await expect.poll(page.paths).toEqual(["a", "b", "untracked"]);
  await commentOn(page, "right", 30, "Why?");
  await page.button("Discuss").click();
  const asked = await first;
  const { session } = asked.json;
  const question = { thread: 1, file: "a", side: "new", line: 30, comment: "Why?", history: [] };
  expect([asked.code, asked.json]).toEqual([5, { status: "discussion", session, comments: [question] }]);

  const wrong = await cli(["answer", session, cli.json("answers.json", [{ thread: 7, answer: "No" }])]);
  expect(wrong).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("no thread #7. The open ones are #1"),
  });
  const answering = cli(["answer", session, cli.json("answers.json", [{ thread: 1, answer: "For **speed**" }])]);
  await page.locator(".card strong", { hasText: "speed" }).waitFor();
  await commentOn(page, "left", 5, "Keep this");
  await page.keys("r");
  await page.write("Nearly there");
  await page.button("Request changes").click();
  const discussion = [
    { from: "user", text: "Why?" },
    { from: "agent", text: "For **speed**" },
  ];
  const comments = [
    { file: "a", side: "new", line: 30, body: "Why?", discussion },
    { file: "a", side: "old", line: 5, body: "Keep this" },
  ];
  const requested = await answering;
  expect([requested.code, requested.json]).toEqual([
    2,
    { verdict: "request_changes", summary: "Nearly there", comments, session, round: 1 },
  ]);
  expect((await cli(["clean"])).json.kept).toEqual([session]);

  repo.write({ a: `top\n${edited(BASE, 30)}`, b: "1\n" });
  const again = (replies) =>
    cli(["review", "--worktree", "-s", session, "--replies", cli.json("replies.json", replies)]);
  const replies = [
    { comment: 0, reply: "Left as it is" },
    { comment: 1, reply: "Put back" },
  ];
  expect(await again(replies.slice(0, 1))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Missing: 1 (a: "Keep this")'),
  });
  const second = again(replies);
  page = await pageOf(second);
  await page.getByRole("radio", { name: "Since round 1", checked: true }).waitFor();
  await expect.poll(page.paths).toEqual(["a", "b"]);
  await page.getByRole("article", { name: "#1 Line 31" }).getByText("Left as it is").waitFor();
  await page.getByRole("article", { name: "#2" }).getByText("Put back").waitFor();
  await page.button("Whole change").click();
  await page.getByRole("checkbox", { name: "Keep hunk 1" }).click();
  await page.button("Apply 2 of 3").click();
  const { code, json } = await second;
  expect([code, json.round, json.comments, json.apply]).toEqual([0, 2, [], undefined]);
  expect(repo.read("a")).toBe(`top\n${edited(BASE, 30)}`);
  repo.git("apply", json.chunks.revertPatch);
  expect([repo.read("a"), repo.read("untracked")]).toEqual([edited(BASE, 30), "new\n"]);
});

test("the next round keeps what was unticked in any tab, and shows an edit of the user's that it would erase", async () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const place = workspace({ a: crlf(BASE), b: "1\n", c: BASE });
  const { repo } = place;
  repo.write(staged({ a: edited(BASE, 3, 15), b: "2\n", c: edited(BASE, 3) }));
  const cli = cliIn(place);
  const first = cli(["review", "--proposal", "../new"]);
  const [page, other] = [await pageOf(first), await pageOf(first)];
  await other.getByRole("checkbox", { name: "Keep hunk 2" }).waitFor();
  await page.getByRole("checkbox", { name: "Keep hunk 2" }).click();
  await page.open("b");
  await page.getByRole("checkbox", { name: "Include file" }).click();
  await other.button("Apply 2 of 4").waitFor();
  await other.button("Request changes").click();
  const { session, unticked } = (await first).json;
  expect(unticked.map(({ file, newLine }) => `${file}:${newLine}`).sort()).toEqual(["a:15", "b:1"]);

  repo.write({ c: edited(BASE, 20), "../new/a": `top\n${edited(BASE, 3, 15)}` });
  const second = cli(["review", "--proposal", "../new", "-s", session]);
  const next = await pageOf(second);
  await expect.poll(next.paths).toEqual(["a", "c"]);
  await next.open("c");
  await expect.poll(() => next.code("left")).toContain("edit 20");
  await next.button("Apply 4 of 6").click();
  await second;
  expect([repo.read("a"), repo.read("b")]).toEqual([`top\n${edited(BASE, 3)}`, "1\n"]);
});

test("comments on unchanged files come back as the spec, in a folder that is no repository", async () => {
  const place = workspace({ "src/a": BASE });
  rmSync(join(place.repo.root, ".git"), { recursive: true });
  const cli = cliIn(place);
  const first = cli(["review", "--file", "src/a"]);
  const page = await pageOf(first);
  await commentOn(page, "single", 7, "Rename this");
  await page.button("Request changes").click();
  const { code, json } = await first;
  expect([code, json.comments]).toEqual([2, [{ file: "src/a", side: "new", line: 7, body: "Rename this" }]]);

  place.repo.write(staged({ "src/a": edited(BASE, 7) }));
  const replies = cli.json("replies.json", [{ comment: 0, reply: "Renamed" }]);
  const second = cli(["review", "--proposal", "../new", "-s", json.session, "--replies", replies]);
  const next = await pageOf(second);
  await next.getByRole("article", { name: "#1 Line 7" }).getByText("Renamed").waitFor();
  await next.keys("A");
  expect((await second).json.apply.wrote).toEqual(["src/a"]);
  expect(place.repo.read("src/a")).toBe(edited(BASE, 7));
});

test("a commit range opens, the hint follows the wait mode, and an idle server leaves", async () => {
  const place = workspace({ a: "1\n" });
  place.repo.write({ a: "2\n" }).commit().write({ b: "1\n" }).commit().write({ c: "uncommitted\n" });
  const cli = cliIn(place);
  expect((await cli(["config", "wait-mode", "poll"])).json).toEqual({ waitMode: "poll" });
  const { session, url, hint } = (await cli(["review", "--commit", "HEAD~2..HEAD", "--timeout", "0.01"])).json;
  expect(hint).toContain(`review-loop wait ${session}`);
  const page = await newPage();
  await page.goto(url);
  await expect.poll(page.paths).toEqual(["a", "b"]);
  await page.goto("about:blank");

  process.kill(cli.serverOf(session).pid);
  expect((await cli(["serve", session, "--idle", "0.2"])).code).toBe(0);
  expect((await cli(["result", session])).json).toMatchObject({ status: "pending", url });
});

test("without a command, a person gets the live review, and the next run shows only what is new", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  place.repo.write({ a: "2\n" });
  const cli = cliIn(place);
  const first = cli([]);
  const page = await pageOf(first);
  await commentOn(page, "right", 1, "Why two?");
  expect(await page.button(/Discuss|Chat/).count()).toBe(0);
  await page.finish();
  first.child.kill("SIGINT");
  expect(await first).toMatchObject({ code: 0, stdout: expect.stringContaining("#1 a:1 (current)\n> 2\n\nWhy two?") });

  const next = await pageOf(cli([]));
  await next.getByText("All reviewed").waitFor();
  place.repo.write({ b: "2\n" });
  await expect.poll(next.paths).toEqual(["b"]);
});

test.each([
  [["review"], /Give one of/],
  [["review", "--worktree", "--file", "a"], /Give one of/],
  [["review", "--worktree"], /diff is empty/],
  [["review", "--worktree", "--base", "nope"], /"nope" is not a commit/],
  [["review", "--proposal", "../missing"], /Cannot read the proposal/],
  [["review", "--proposal", "../new"], /is behind the symlink link/],
  [["review", "--delete", "../outside"], /outside the workspace/],
  [["review", "--file", "missing"], /no file missing/],
  [["review", "--file", "a", "--timeout", "soon"], /must be a number/],
  [["review", "-"], /diff is empty/],
  [["review", "a"], /not a unified diff/],
  [["wait", "../new"], /no review "..\/new"/],
  [["config", "wait-mode", "never"], /stop, poll/],
  [["stats"], /unknown command/],
])("%j exits with 1 and the cause, and writes nothing", async (args, cause) => {
  const place = workspace({ a: "1\n" });
  place.repo.write(staged({ "link/file": "2\n" }));
  symlinkSync(place.folder, join(place.repo.root, "link"));
  place.repo.commit();
  const cli = cliIn(place);
  expect(await cli(args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(cause) });
  expect([existsSync(cli.dir), place.repo.git("status", "--short")]).toEqual([false, ""]);
});
