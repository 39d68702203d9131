import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, startAgent, write } from "../support/agent.ts";
import { linkIn, newPage, notificationAfter, openPage, statusOf } from "../support/pi.ts";
import { withOrigin } from "../support/remote.ts";
import { numbered, workspace } from "../support/scratch.ts";

const SECRET = ["sk", "live", "51Hx9Qw7LmZp3Rt8Vb2Nc6Kd4Fy"].join("_");
const pathsOf = (card) => card.files.map(({ path }) => path).sort();
const warningsOf = (pi) =>
  pi
    .ui("notify")
    .filter(({ notifyType }) => notifyType !== "info")
    .map(({ message }) => message);
const rowOf = async (page, path) => (await page.rows()).find((row) => row.startsWith(`${path},`));
const cardsOf = async (pi, count) => {
  await expect.poll(async () => (await pi.cards()).length).toBe(count);
  return pi.cards();
};

function plainFolder(files) {
  const place = workspace(null);
  rmSync(join(place.repo.root, ".git"), { recursive: true });
  place.repo.write(files);
  return place;
}

test("from the first turn on and with no window, a card has what any tool changed, and gives nothing away", async () => {
  const place = workspace({
    "src/auth/login.ts": "export const ok = true;\n",
    "old.md": "Old\n",
    ".gitignore": "*.log\n",
  });
  place.repo.write({ "mine.txt": "the user's\n" });
  const log = join(place.folder, "model.log");
  const pi = startAgent(place, { env: { SCRIPTED_MODEL_LOG: log } });
  place.repo.write({ "../key": `export const key = "${SECRET}";\n` });
  await pi.turn(
    bash("rm old.md; echo 'check();' >> src/auth/login.ts; cp ../key src/pay.ts"),
    write("debug.log", "x"),
    write("../elsewhere", "x"),
  );
  const [card] = await cardsOf(pi, 1);
  expect(card).toMatchObject({ title: "Changes in turn 1", unseen: [join(place.folder, "elsewhere"), "debug.log"] });
  expect(card.files.map(({ path, risk }) => [path, risk.level === "low", risk.reasons[0]])).toEqual([
    ["src/pay.ts", false, "credential added"],
    ["src/auth/login.ts", false, "touches auth"],
    ["old.md", true, "deleted"],
  ]);
  await pi.turn();
  await pi.turn(write("mine.txt", "both\n"));
  expect((await cardsOf(pi, 2))[1]).toMatchObject({ title: "Changes in turn 3", files: [{ added: 1, removed: 1 }] });
  expect(JSON.stringify(pi.records)).not.toContain(SECRET);
  expect(readFileSync(log, "utf8")).not.toMatch(/Changes in turn|touches auth/);
  expect(warningsOf(pi)).toEqual([]);
});

test("the window shows the last turn, who changed each file and its risk, also after a resume", async () => {
  const place = workspace({ "both.txt": "0\n", ".gitignore": ".env\n" });
  place.repo.write({ "both.txt": "0\nuser\n", "user.txt": "1\n", ".env": "A=1\n" });
  let pi = startAgent(place);
  await pi.turn(write("src/auth.ts", "export const a = 1;\n"), write("later.txt", "1\n"), write(".gitignore", ""));
  await cardsOf(pi, 1);
  place.repo.write({ "later.txt": "1\nuser\n" });
  await pi.turn(bash("echo agent >> both.txt"));
  pi = await pi.resume();

  const page = await newPage();
  await page.goto(linkIn(await notificationAfter(pi, "/diff-review turn")));
  await expect.poll(page.rows).toEqual([expect.stringMatching(/^both.txt, modified, \+1 −0, turn 2, changed outside/)]);
  expect(await page.getByRole("radio", { name: "Last turn" }).isChecked()).toBe(true);
  await expect.poll(() => page.code("left")).toContain("user");
  await page.getByText("Changed outside any turn").waitFor();

  await page.getByRole("radio", { name: "Since review" }).check();
  const authors = (await page.rows()).map((row) => [
    row.split(",")[0],
    row.match(/turn (\d)/)?.[1],
    row.includes("outside"),
  ]);
  expect(authors.sort()).toEqual([
    [".env", "1", true],
    [".gitignore", "1", false],
    ["both.txt", "2", true],
    ["later.txt", "1", true],
    ["src/auth.ts", "1", false],
    ["user.txt", undefined, true],
  ]);
  await page.button("Sort by risk").click();
  await expect.poll(async () => (await page.rows())[0]).toMatch(/^src\/auth.ts,.* risk: touches auth/);
  await page.open("src/auth.ts");
  await page.getByText("touches auth · no matching test").waitFor();
});

test("a running turn shows live, and a review finished in the middle of it marks nothing as outside", async () => {
  const place = workspace({ a: "0\n" });
  const pi = startAgent(place);
  const page = await openPage(pi);
  await page.getByRole("radio", { name: "Last turn" }).check();
  await page.getByText("No turn has changed files").waitFor();
  const turn = pi.turn(write("a", "1\n"), bash("until [ -e ../go ]; do sleep 0.05; done"), write("a", "2\n"));
  await expect.poll(page.rows).toEqual(["a, modified, +1 −1, turn 1, pending"]);
  await page.getByText("All files opened").waitFor();
  await page.finish();
  await page.getByRole("radio", { name: "Since review" }).check();
  place.repo.write({ "../go": "" });
  await turn;
  await cardsOf(pi, 1);
  await expect.poll(page.rows).toEqual([expect.stringMatching(/^a, modified, \+1 −1, turn 1, (not )?opened$/)]);
});

test("commits from before the first opening are offered, and what a turn pulls is not its work", async () => {
  const { origin, ...place } = withOrigin({ a: "0\n", theirs: "0\n" });
  origin.write({ theirs: "1\n" }).commit();
  let pi = startAgent(place);
  await pi.turn(bash("echo 1 > a; git commit -qam Agent; git pull -q --rebase"));
  expect(pathsOf((await cardsOf(pi, 1))[0])).toEqual(["a"]);
  const page = await openPage(pi);
  await page.getByText("No changes yet").waitFor();
  await page.button("Include them").click();
  await expect.poll(page.paths).toEqual(["a"]);
  expect([await rowOf(page, "a"), await page.button("Include them").count()]).toEqual([
    expect.not.stringContaining("outside"),
    0,
  ]);
  pi = await pi.resume();
  await expect.poll((await openPage(pi)).paths).toEqual(["a"]);
});

test("/fsrisk shows what is unreviewed, off and on last, and a bad setting is named", async () => {
  const place = workspace({ a: "0\n" });
  place.repo.write({ "../agent/pi-diff-risk.json": JSON.stringify({ thresholds: { review: 1, block: "x" } }) });
  let pi = startAgent(place);
  await expect.poll(() => statusOf(pi, "review-loop-risk")).toBe("risk: on");
  expect(warningsOf(pi)).toEqual([expect.stringMatching(/pi-diff-risk.json: thresholds.block must be/)]);
  expect(await notificationAfter(pi, "/fsrisk")).toBe("Nothing is unreviewed.");
  await pi.command("/fsrisk off");
  await pi.turn(write("b.ts", numbered(30)));
  pi = await pi.resume();
  await expect.poll(() => statusOf(pi, "review-loop-risk")).toBe("risk: off");
  place.repo.write({ a: "1\n" });
  await pi.command("/fsrisk");
  const [card] = await cardsOf(pi, 1);
  expect([card.title, pathsOf(card), card.files[0].risk.level]).toEqual([
    "Unreviewed changes",
    ["a", "b.ts"],
    "medium",
  ]);
  await pi.command("/fsrisk on");
  await pi.turn(write("c", "1\n"));
  expect(pathsOf((await cardsOf(pi, 2))[1])).toEqual(["c"]);
  expect(await pi.entries("start")).toEqual([]);
});

test("a plain folder has the whole loop, skips what is ignored or built, and gets no file of ours", async () => {
  const place = plainFolder({ "a.txt": "1\r\n", ".gitignore": "*.tmp\n", ".gitattributes": "* text=auto\n" });
  const listing = () => readdirSync(place.repo.root).sort();
  let pi = startAgent(place);
  await pi.turn(
    write("a.txt", "1\r\n2\r\n"),
    bash("mkdir node_modules dist; touch node_modules/x dist/y z.tmp; echo b > b.txt"),
  );
  expect(pathsOf((await cardsOf(pi, 1))[0])).toEqual(["a.txt", "b.txt"]);
  const page = await openPage(pi);
  await expect.poll(() => rowOf(page, "a.txt")).toMatch(/^a.txt, modified, \+1 −0, turn 1, (not )?opened/);
  expect(await page.locator(".views label").allInnerTexts()).toEqual(["Since review", "Last turn"]);
  await page.finish();
  place.repo.write({ "b.txt": "c\n" });
  await expect.poll(page.paths).toEqual(["b.txt"]);
  expect(listing()).toEqual([".gitattributes", ".gitignore", "a.txt", "b.txt", "dist", "node_modules", "z.tmp"]);

  // What was reviewed outlasts a git init, and the agent's first commit hides nothing.
  await pi.turn(
    bash(
      "rm -r node_modules dist; git init -q; git add -A; git -c user.name=a -c user.email=a@example.invalid commit -qm First",
    ),
  );
  pi = await pi.resume();
  await expect.poll((await openPage(pi)).paths).toEqual(["b.txt"]);
  expect(warningsOf(pi)).toEqual([]);
});

test("in a home directory or past the limit, capture turns itself off with one line, and the agent works on", async () => {
  const home = plainFolder({ a: "1\n" });
  const large = plainFolder({});
  for (let file = 0; file <= 20_000; file++) writeFileSync(join(large.repo.root, `f${file}`), "");
  for (const [place, env, reason] of [
    [home, { HOME: home.repo.root }, "home directory"],
    [large, {}, "more than 20,000 files"],
  ]) {
    const pi = startAgent(place, { env });
    for (const text of ["2\n", "3\n"]) await pi.turn(write("a", text));
    expect(warningsOf(pi)).toEqual([
      expect.stringMatching(new RegExp(`^Review Loop: Automatic capture of turns is off.*${reason}.*$`)),
    ]);
    expect([place.repo.read("a"), await pi.cards()]).toEqual(["3\n", []]);
  }
});

test("a slow snapshot holds back the first tool but not the prompt, and Esc ends the wait", async () => {
  const place = workspace({ a: "0\n" });
  const [bin, log] = [join(place.folder, "bin"), join(place.folder, "model.log")];
  mkdirSync(bin);
  const slowGit = `#!/bin/sh\ncase "$*" in *" status "*) until [ -e ${place.folder}/go ]; do sleep 0.05; done;; esac\nPATH="${process.env.PATH}" exec git "$@"\n`;
  writeFileSync(join(bin, "git"), slowGit, { mode: 0o755 });
  const pi = startAgent(place, { env: { PATH: `${bin}:${process.env.PATH}`, SCRIPTED_MODEL_LOG: log } });
  const waitsAtTool = () => pi.waitFor(({ type }) => type === "tool_execution_start");
  const aborted = pi.turn(write("a", "never\n"));
  await waitsAtTool();
  await Promise.all([pi.request({ type: "abort" }), aborted]);
  const turn = pi.turn(write("a", "1\n"));
  await waitsAtTool();
  expect(place.repo.read("a")).toBe("0\n");
  renameSync(log, join(place.folder, "go"));
  await turn;
  expect((await cardsOf(pi, 1))[0].files).toMatchObject([{ path: "a", added: 1, removed: 1 }]);
});

test("what turns have stored expires after 30 days", async () => {
  const place = workspace();
  const objects = join(place.folder, "agent/review-loop/turns.git/objects");
  const stored = () => readdirSync(objects, { recursive: true }).filter((name) => name.length > 30);
  let pi = startAgent(place);
  await pi.turn(bash("echo old > a; echo kept > b"));
  pi = await pi.resume();
  const old = stored();
  for (const name of old) utimesSync(join(objects, name), 1, 1);
  place.repo.write({ a: null });
  await pi.turn(write("c", "new\n"));
  await expect
    .poll(() =>
      stored()
        .map((name) => old.includes(name))
        .sort(),
    )
    .toEqual([false, false, true]);
});

test("a card does not blame a turn for files that are no longer ignored, and /fsrisk counts what turns committed", async () => {
  const place = workspace({ ".gitignore": ".env\n" });
  place.repo.write({ ".env": `KEY=${SECRET}\n` });
  const pi = startAgent(place);
  await pi.turn(bash("echo > .gitignore; git commit -qam Agent"));
  await pi.command("/fsrisk");
  const [turn, unreviewed] = await cardsOf(pi, 2);
  expect([pathsOf(turn), turn.unignored, pathsOf(unreviewed)]).toEqual([[".gitignore"], 1, [".env", ".gitignore"]]);
});

test("capture goes on after the repository is deleted, and says so if git ignores pi's folder", async () => {
  const place = workspace({ ".gitignore": "scratch/\n" });
  const inIgnored = startAgent({
    ...place,
    repo: { root: join(place.repo.write({ "scratch/a": "" }).root, "scratch") },
  });
  await inIgnored.turn(bash("true"));
  expect(warningsOf(inIgnored)).toEqual([expect.stringContaining("Git ignores this folder")]);
  const pi = startAgent(place);
  await pi.turn(bash("rm -rf .git"));
  await pi.turn(write("a", "1\n"));
  expect(pathsOf((await cardsOf(pi, 1))[0])).toEqual(["a"]);
});
