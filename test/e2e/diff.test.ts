import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openPage, startPi } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const LONG = numbered(400, "const value =").replace("= 200\n", `= 200 ${"wide ".repeat(80)}\n`);
const EDITED = LONG.replace("= 202\n", "= changed\n").replace("= 350\n", "= second\n");

async function reviewOf(before, after, options = {}) {
  const place = workspace(before);
  place.repo.write(after);
  const pi = startPi(place);
  return { ...place, pi, page: await openPage(pi, options) };
}
// Monaco replaces a line's element when it colours it, and one that is gone has no box.
const boxOf = (page, side, text) =>
  vi.waitUntil(() => page.pane(side).locator(".view-line", { hasText: text }).first().boundingBox(), 15_000);

test("a file opens on its first change, folds and unfolds, and keeps both scroll positions per view", async () => {
  const { page } = await reviewOf({ "a.ts": LONG }, { "a.ts": EDITED, "b.toml": "key = 1\n" });
  await page.open("a.ts");
  expect(await page.locator(".pane-labels span").allInnerTexts()).toEqual(["Reviewed", "Current"]);
  await page.pane("right").getByText("197 hidden lines").waitFor();
  await page
    .pane("right")
    .getByTitle("Show Unchanged Region")
    .or(page.pane("left").getByTitle("Show Unchanged Region"))
    .first()
    .click();
  await page.lineNumber("right", 20).waitFor();
  await page.keys("e", "v");
  await page.getByText("HEAD", { exact: true }).waitFor();
  await expect.poll(() => page.code("right")).toContain("changed");
  expect(await page.code("right")).not.toContain("second");
  expect((await page.pane("right").locator(".minimap").boundingBox()).width).toBeGreaterThan(0);

  const first = await boxOf(page, "right", "changed");
  await page.mouse.move(1100, 500);
  await page.mouse.wheel(0, 120);
  await expect.poll(async () => (await boxOf(page, "right", "changed")).y).toBeLessThan(first.y);
  await page.mouse.wheel(120, 0);
  await expect.poll(async () => (await boxOf(page, "right", "changed")).x).toBeLessThan(first.x);
  const scrolled = await boxOf(page, "right", "changed");
  await page.keys("v", "n");
  await page.shows("b.toml");
  expect((await page.pane("single").boundingBox()).width).toBe((await page.locator("main").boundingBox()).width);
  await page.keys("v", "p");
  await expect.poll(() => boxOf(page, "right", "changed")).toMatchObject({ x: scrolled.x, y: scrolled.y });
  await page.keys("j");
  await expect.poll(() => page.code("right")).toContain("second");
  await page.keys("k");
  await expect.poll(() => page.code("right")).toContain("changed");
});

test("find searches the focused pane, a double click marks a word, and both panes wrap after inline mode", async () => {
  const { page } = await reviewOf({ "a.ts": LONG }, { "a.ts": EDITED });
  await page.shows("a.ts");
  const word = await boxOf(page, "right", "changed");
  await page.mouse.dblclick(word.x + 60, word.y + 10);
  await expect.poll(() => page.pane("right").locator("[class*=wordHighlight]").count()).toBeGreaterThan(5);
  await page.keys("i", "i", "w");
  for (const side of ["left", "right"]) {
    await expect.poll(() => page.pane(side).locator(".view-line", { hasText: "wide" }).count()).toBeGreaterThan(3);
  }
  await page.keys("h", "ControlOrMeta+f");
  await page.pane("left").getByRole("textbox", { name: "Find" }).fill("= 350");
  await page.pane("left").getByText("1 of 1").waitFor();
});

test("code is highlighted, JSON and TOML too, and changes that lines cannot show are named", async () => {
  const code = { "a.json": '{ "a": 1 }\n', "a.toml": 'a = "b" # c\n', "a.rs": 'let a = "b";\n' };
  const { page } = await reviewOf(
    { ends: "a\nb\n", "a.py": "if a:\n  b()\n" },
    { ...code, ends: "\ufeffa\r\nb", "a.py": "if a:\nb()\n" },
  );
  for (const path of Object.keys(code)) {
    await page.open(path);
    const colours = (spans) => new Set(spans.map((span) => span.className.match(/mtk\d+/)[0])).size;
    await expect.poll(() => page.pane("single").locator("[class*=mtk]").evaluateAll(colours)).toBeGreaterThan(2);
  }
  await page.open("ends");
  await page.getByText("Line endings: LF → CRLF. Byte order mark added. Final newline removed.").waitFor();
  await page.open("a.py");
  await page.pane("right").locator(".line-insert").first().waitFor();
});

test("the theme follows the system until toggled, and preferences outlast pi", async () => {
  const { page, pi, ...place } = await reviewOf({}, { a: "1\n" }, { colorScheme: "dark" });
  const theme = (tab) => tab.locator("html").getAttribute("data-theme");
  await page.shows("a");
  expect(await theme(page)).toBe("dark");
  await page.keys("t", "w");
  await page.getByRole("separator").hover();
  await page.mouse.down();
  await page.mouse.move(400, 400);
  await page.mouse.up();
  await page.button("Close window").click();
  await page.getByText("The review is closed").waitFor();
  await pi.quit();
  const next = await openPage(startPi(place), { colorScheme: "dark" });
  expect(await next.button("Wrap lines").getAttribute("aria-pressed")).toBe("true");
  expect([await theme(next), await next.getByRole("separator").getAttribute("aria-valuenow")]).toEqual([
    "light",
    "400",
  ]);
});

test("both lists draw only the rows in sight, newest first, and filter by keyboard", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 600 }, (_, index) => [`src/d${index % 7}/f${index}.ts`, "1\n"]),
  );
  const { page, repo } = await reviewOf({}, files);
  await page.getByText("599 of 600 files not opened").waitFor();
  expect(await page.getByRole("option").or(page.getByRole("treeitem")).count()).toBeLessThan(80);
  utimesSync(join(repo.root, "src/d3/f3.ts"), new Date(), new Date(Date.now() + 60_000));
  await expect
    .poll(async () => (await page.rows())[0])
    .toBe("src/d3/f3.ts, added, +1 −0, changed outside any turn, not opened");
  await page.keys("ControlOrMeta+k");
  await page.keyboard.type("f123");
  await page.keys("Enter");
  await page.shows("f123.ts");
  expect(await page.getByRole("tree", { name: "Files" }).getByRole("treeitem").count()).toBe(2);
  await page.keys("?");
  await page.getByRole("dialog").getByText("Next change").waitFor();
});

test("a large file is drawn on request, and counts as opened only then", async () => {
  const { page } = await reviewOf({}, { "large.txt": numbered(120_000) });
  await page.locator("main").getByText("1.3 MiB").waitFor();
  await page.getByText("1 of 1 file not opened").waitFor();
  await page.button("Show diff").click();
  await page.getByText("All files opened").waitFor();
  expect(await page.code("single")).toContain("line 1");
});

test("a file that is caught empty during a save comes back folded", async () => {
  const place = workspace({ "a.txt": numbered(200) });
  const save = (word) => place.repo.write({ "a.txt": numbered(200).replace("line 100\n", `${word}\n`) });
  save("first");
  const page = await openPage(startPi(place));
  await page.shows("a.txt");
  place.repo.write({ "a.txt": "" });
  await page.getByRole("checkbox", { name: "Keep hunk 1" }).waitFor();
  await expect.poll(() => page.code("right")).not.toContain("line");
  await page.waitForTimeout(500);
  save("second");
  await expect.poll(() => page.code("right")).toMatch(/^line 96\n.*second/s);
});

test("a file that was drawn ahead shows its newest text, takes the keys, and counts as opened only in sight", async () => {
  const names = ["a.txt", "b.txt", "c.txt"];
  const place = workspace(Object.fromEntries(names.map((name) => [name, numbered(200)])));
  const edit = (name, line, word) => place.repo.write({ [name]: numbered(200).replace(`line ${line}\n`, `${word}\n`) });
  for (const name of names) edit(name, 20, `early ${name}`);
  const page = await openPage(startPi(place));
  await page.shows(".txt");
  await page.open("a.txt");
  await page.locator(".spare .view-line", { hasText: /early\sb/ }).waitFor({ state: "attached" });
  expect((await page.rows()).find((row) => row.startsWith("b.txt"))).toContain("not opened");

  edit("b.txt", 150, "late");
  await expect.poll(async () => (await page.rows())[0]).toMatch(/^b.txt/);
  await page.keys("l", "n");
  await page.shows("b.txt");
  expect(await page.code("right")).not.toContain("early");
  await expect.poll(() => page.code("right")).toContain("late");
  await expect.poll(() => page.pane("right").locator("textarea:focus").count()).toBe(1);

  await page.keys("ControlOrMeta+f");
  await page.keyboard.type("early");
  await page.open("c.txt");
  await expect.poll(() => page.pane("right").locator(".find-widget.visible .matchesCount").innerText()).toMatch(/of 1/);
});
