import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, startAgent, write } from "../support/agent.ts";
import { feedbackOf, linkIn, newPage, notificationAfter, openPage, startPi } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const TEXT = numbered(40);
const edit = (...lines) => lines.reduce((all, line) => all.replace(`line ${line}\n`, `edit ${line}\n`), TEXT);

/** Runs /revert-all, and answers its confirmations in turn. Gives their messages, and pi's last word. */
async function revertAll(pi, ...answers) {
  const from = pi.records.length;
  const done = pi.command("/revert-all");
  const asked = [];
  for (const confirmed of answers) {
    const { id, message } = await pi.waitFor(
      (record) => record.method === "confirm" && !asked.includes(record.message),
      from,
    );
    asked.push(message);
    pi.process.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, confirmed })}\n`);
  }
  await done;
  return [...asked, pi.ui("notify").at(-1).message];
}

test("the user's own uncommitted work survives /revert-all, and the revert is undone after a restart", async () => {
  const place = workspace({ agent: TEXT, both: TEXT, mine: TEXT, ".gitignore": ".env\n" });
  const { repo } = place;
  repo.write({ both: edit(2), mine: edit(2), ".env": "A=1\n" });
  let pi = startAgent(place);
  await pi.turn(write("agent", edit(9)), write("both", edit(2, 30)), write("new/file", "1\n"), write(".gitignore", ""));
  repo.write({ both: edit(2, 15, 30) });
  expect((await revertAll(pi, false)).at(-1)).toBe("Nothing was reverted.");
  const [first, second, told] = await revertAll(pi, true, true);
  expect(first.match(/^\[.*/gm)).toEqual([
    "[x] .gitignore",
    "[x] agent",
    "[x] new/file (deletes it)",
    "[ ] .env",
    "[ ] both",
    "[ ] mine",
  ]);
  expect([first, second, told]).toEqual([
    expect.stringContaining("cannot be told"),
    expect.stringContaining("[x] both"),
    expect.stringContaining("Reverted 4 files, and kept 2"),
  ]);
  expect(["agent", "both", "mine", ".env"].map((path) => repo.read(path))).toEqual([
    TEXT,
    edit(2, 15),
    edit(2),
    "A=1\n",
  ]);
  expect(existsSync(join(repo.root, "new"))).toBe(false);

  pi = await pi.resume();
  const page = await openPage(pi);
  await page.button("Undo").click();
  await expect.poll(() => repo.read("both")).toBe(edit(2, 15, 30));
  await expect.poll(() => repo.read("new/file")).toBe("1\n");
});

test("/accept-all without a window starts from HEAD, and the next edit shows alone", async () => {
  const place = workspace({ a: TEXT });
  const pi = startAgent(place);
  await pi.turn(write("a", edit(2)));
  expect(await notificationAfter(pi, "/accept-all")).toMatch(/^Accepted 1 file\./);
  expect(await notificationAfter(pi, "/accept-all")).toBe("Nothing is pending.");
  await pi.turn(write("a", edit(2, 30)));
  const page = await openPage(pi);
  await expect.poll(page.rows).toEqual([expect.stringMatching(/^a, modified, \+1 −1, turn 2, (not )?opened/)]);
  expect((await revertAll(pi, true)).at(-1)).toMatch(/^Reverted 1 file\./);
  expect(place.repo.read("a")).toBe(edit(2));
});

test("hunks are accepted, reverted and unticked by mouse and key, exactly as drawn", async () => {
  const place = workspace({ a: `${TEXT}\n\n`, "d/b": "1\n", "d/c": "1\n", e: "1\n" });
  const { repo } = place;
  repo.write({ a: `top\n${edit(10, 20).replace("line 15\n", "")}`, "d/b": "2\n", "d/c": "2\n", e: "2\n" });
  const pi = startPi(place);
  const page = await openPage(pi);
  const ticks = page.getByRole("checkbox", { name: "Keep hunk" });
  await page.open("a");
  await expect.poll(() => ticks.count()).toBe(5);
  await page.button("Revert hunk 5").click();
  await expect.poll(() => ticks.count()).toBe(4);
  expect(repo.read("a")).toMatch(/line 40\n\n\n$/);
  await page.button("Accept hunk 1").dblclick();
  await expect.poll(() => ticks.count()).toBe(3);
  await ticks.first().uncheck();
  await page.keys("j", "x");
  await page.button("Keep 1, revert 2").click();
  await expect.poll(() => repo.read("a")).toBe(`top\n${edit(20)}\n\n`);
  await expect.poll(() => ticks.count()).toBe(1);
  await page.getByText("History of this file (3)").click();
  await page.button(/^Accepted /).click();
  await expect.poll(() => page.code("right")).toMatch(/^top/);
  expect(await page.button("Revert file").count()).toBe(0);
  await page.button("Close the comparison").click();

  await page.open("a");
  await page.button("Accept file").waitFor();
  await page.keys("m");
  await page.shows("e");
  await page.button("Revert file").click();
  await page.shows("d/b");
  await page.getByText("2 of 4 decided").waitFor();
  const tree = page.getByRole("tree", { name: "Files" });
  expect(await tree.locator(".decision").allInnerTexts()).toEqual(["Accepted", "Reverted"]);
  await tree.getByRole("button", { name: "Accept folder" }).click();
  await page.getByText("Every file is decided").waitFor();
  await page.keys("u");
  await expect.poll(page.paths).toEqual(["d/b", "d/c"]);
  await page.finish();
  expect(feedbackOf(pi)).toMatch(/^I reverted.*\n- a:\d+-\d+ .*\n- a:11, 16 .*\n- e \(the changes in it\)$/);
});

test("the window's Revert all starts with the user's files unticked, and a conflict names its file", async () => {
  const place = workspace({ agent: TEXT, both: TEXT });
  const { repo } = place;
  repo.write({ both: edit(2) });
  const pi = startAgent(place);
  await pi.turn(write("agent", edit(9)), write("both", edit(2, 30)));
  const page = await openPage(pi);
  await expect.poll(page.rows).toEqual(Array(2).fill(expect.stringContaining("turn 1")));
  await page.button("Revert all").click();
  await page.button("Revert 1 file").waitFor();
  repo.write({ agent: edit(9, 10) });
  await page.button("Revert 1 file").click();
  await page.getByText("Conflict: agent changed in the meantime. Nothing was changed.").waitFor();
  await page.button("Revert all").click();
  await page.getByRole("dialog").getByRole("checkbox", { name: "both" }).check();
  await page.button("Revert 1 file").click();
  await expect.poll(() => [repo.read("agent"), repo.read("both")]).toEqual([edit(9, 10), edit(2)]);
});

test("a commit or a range opens with comments and no writes, rounds and turns are browsed, and a bad revision is named", async () => {
  const place = workspace({ a: TEXT });
  place.repo.git("switch", "-qc", "work");
  const pi = startAgent(place);
  await pi.turn(
    write("b", "1\n"),
    bash("git add -A; git commit -qm One"),
    write("a", edit(5)),
    bash("git commit -qam Two"),
  );
  expect(await notificationAfter(pi, "/diff-review commit main...nope")).toBe(
    'Review Loop: "nope" is not a commit, branch or tag of this repository.',
  );
  const page = await newPage();
  await page.goto(linkIn(await notificationAfter(pi, "/diff-review commit")));
  await expect.poll(page.paths).toEqual(["a"]);
  await pi.command("/diff-review commit main...HEAD");
  await expect.poll(page.paths).toEqual(["a", "b"]);
  await page.open("a");
  await page.lineNumber("right", 5).click();
  await page.write("In the range");
  expect(await page.button(/^(Accept|Revert)/).count()).toBe(0);
  await page.finish();
  expect(feedbackOf(pi)).toContain("#1 a:5 (current)\n> edit 5\n\nIn the range");

  await page.button("History").click();
  await page.button(/^Round 1 1 comment/).click();
  await page.getByRole("complementary").getByText("In the range").waitFor();
  await page.button("History").click();
  await page.getByLabel("From", { exact: true }).selectOption("Before turn 1");
  await page.getByLabel("To", { exact: true }).selectOption("A commit or branch…");
  await page.getByLabel("To revision").fill("typo");
  await page.button("Compare").click();
  await page.getByText('"typo" is not a commit').waitFor();
  await page.getByLabel("To revision").fill("HEAD~1");
  await page.button("Compare").click();
  await expect.poll(page.paths).toEqual(["b"]);
});

test("Open in editor goes to the cursor's line, and passes over a terminal editor", async () => {
  const place = workspace({ "$(a).txt": TEXT });
  place.repo.write({ "$(a).txt": edit(12) });
  const called = join(place.folder, "called");
  for (const name of ["code", "vim"])
    writeFileSync(join(place.folder, name), `#!/bin/sh\necho ${name} "$@" > ${called}\n`, { mode: 0o755 });
  const page = await openPage(
    startPi(place, { env: { PATH: `${place.folder}:${process.env.PATH}`, VISUAL: "", EDITOR: "vim" } }),
  );
  await page.getByText("All files opened").waitFor();
  await page.button("Open in editor").click();
  await expect
    .poll(() => existsSync(called) && readFileSync(called, "utf8"))
    .toBe(`code -r -g ${place.repo.root}/$(a).txt:12:1\n`);
});

test.each([
  ["moves it", [[bash("mkdir docs; mv notes.md docs/; mv web frontend")]], ["docs/notes.md", "frontend/.env"]],
  ["stashes it and brings it back", [[bash("git stash -uq")], [bash("git stash pop -q")]], ["notes.md", "a"]],
])("the user's work survives /revert-all when the agent %s", async (_, turns, kept) => {
  const place = workspace({ a: TEXT, "web/index": "1\n", ".gitignore": "/web/.env\n" });
  place.repo.write({ a: edit(2), "notes.md": "mine\n", "web/.env": "A=1\n" });
  const pi = startAgent(place);
  await expect.poll(() => pi.ui("setStatus").length).toBeGreaterThan(0);
  for (const calls of [...turns, [write("agent", "new\n")]]) await pi.turn(...calls);
  const before = kept.map((path) => place.repo.read(path));
  await revertAll(pi, true);
  expect([kept.map((path) => place.repo.read(path)), existsSync(join(place.repo.root, "agent"))]).toEqual([
    before,
    false,
  ]);
});

test("vs HEAD does not count a file as opened while it leaves out a commit, and M takes only the listed folder", async () => {
  const place = workspace({ a: "1\n", "src/b": "1\n" });
  const page = await openPage(startAgent(place));
  await page.getByText("No changes yet").waitFor();
  await page.keys("v");
  place.repo.git(
    "update-index",
    "--cacheinfo",
    `100644,${place.repo.write({ "../two": "2\n" }).git("hash-object", "-w", "../two")},a`,
  );
  place.repo.git("commit", "-qm", "Two");
  await expect.poll(() => page.code("left")).toContain("2");
  place.repo.write({ a: "2\n3\n" });
  await expect.poll(() => page.code("right")).toContain("3");
  place.repo.write({ "src/b": "2\n" });
  await page.getByText("2 of 2 files not opened").waitFor();
  await page.getByRole("radio", { name: "Since review" }).check();
  await page.getByText("1 of 2 files not opened").waitFor();
  await page.keys("M");
  await expect.poll(page.paths).toEqual(["src/b"]);
});
