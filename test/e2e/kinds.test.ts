import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ScratchRepository } from "../../scripts/harness/scratch-repository.ts";
import { feedbackOf, newPage, openPage, startPi } from "../support/pi.ts";
import { withOrigin } from "../support/remote.ts";
import { numbered, workspace } from "../support/scratch.ts";

const treeOf = (page) => page.getByRole("tree", { name: "Files" });

test("images stand side by side, an SVG runs no script, and another binary has both sizes", async () => {
  const painter = await newPage();
  const png = (width) => painter.screenshot({ clip: { x: 0, y: 0, width, height: 30 } });
  const svg = (inside) =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="10" onload="throw 1">\n${inside}\n</svg>\n`;
  const place = workspace({ "a.png": await png(40), "b.svg": svg(""), "c.bin": Buffer.alloc(10) });
  place.repo.write({
    "a.png": await png(50),
    "b.svg": svg("<script>top.document.title = 'ran'; throw 1</script>"),
    "c.bin": Buffer.alloc(2048),
    "d.png": Buffer.alloc(5),
  });
  const page = await openPage(startPi(place));
  const pictures = () =>
    page.locator(".pictures img").evaluateAll((all) => all.map((image) => [image.alt, image.naturalWidth]));
  await page.open("a.png");
  await expect.poll(pictures).toEqual([
    ["Reviewed", 40],
    ["Current", 50],
  ]);
  await page.getByText("50 × 30").waitFor();
  await page.open("b.svg");
  await expect.poll(pictures).toEqual([
    ["Reviewed", 20],
    ["Current", 20],
  ]);
  await expect.poll(() => page.code("right")).toContain("<script>");
  await page.open("c.bin");
  await page.getByText("10 B → 2.0 KiB").waitFor();
  await page.open("d.png");
  await page.getByText("not an image that can be drawn").waitFor();
  expect(await page.title()).toBe("Review Loop: project");
});

test("modes, symlinks, a moved pointer and the index are named, and markup in names and code stays text", async () => {
  const place = workspace({ run: "1\n", staged: "1\n" });
  const { repo } = place;
  const inner = new ScratchRepository(join(repo.root, "inner")).commit();
  repo.commit().write({ staged: "2\n" }).git("add", "staged");
  const commits = [inner.git("rev-parse", "--short=12", "HEAD"), inner.commit().git("rev-parse", "--short=12", "HEAD")];
  const markup = "</script><img src=x onerror=throw(1)>\x1b[2J";
  repo.write({ staged: "1\n", [markup]: `${markup}\n` });
  chmodSync(join(repo.root, "run"), 0o755);
  symlinkSync("/nowhere", join(repo.root, "link"));
  const pi = startPi(place);
  const page = await openPage(pi);
  for (const [path, words] of [
    ["run", "Mode: regular file → executable file."],
    ["link", "/nowhere"],
    ["inner", commits.join(" → ")],
  ]) {
    await page.open(path);
    await page.getByText(words).waitFor();
  }
  await page.getByRole("option", { name: "onerror" }).click();
  await page.shows("onerror");
  await page.keys("c");
  await page.write("Odd");
  await page.finish();
  expect(feedbackOf(pi)).toContain(String.raw`#1 "</script><img src=x onerror=throw(1)>\x1b[2J":1`);
  expect(feedbackOf(pi)).not.toContain("\x1b");
  await page.getByText("What is staged for staged is not what you reviewed").waitFor();
  await page.button("Show").click();
  await page.getByText("a commit would take something else. See").waitFor();
  expect(await page.rows()).toContainEqual(expect.stringMatching(/^staged,.*staged content differs/));
});

test("a file that moves while the user types takes the diff, the box and the focus along", async () => {
  const place = workspace({ "a.txt": numbered(50) });
  const text = numbered(50).replace("line 25\n", "changed\n");
  place.repo.write({ "a.txt": text });
  const pi = startPi(place);
  const page = await openPage(pi);
  await page.shows("a.txt");
  await page.keys("c");
  await page.keyboard.type("Half ");
  await expect.poll(page.rows).toEqual([expect.stringContaining("1 comment")]);
  place.repo.git("mv", "a.txt", "b.txt");
  await page.locator(".file-header").getByText("renamed from a.txt").waitFor();
  await page.keyboard.type("done");
  expect(await page.rows()).toEqual([expect.stringMatching(/^b.txt, renamed from a.txt, \+1 −1, .*1 comment/)]);
  await page.getByText("All files opened").waitFor();
  await page.finish();
  expect(feedbackOf(pi)).toContain("#1 b.txt:25 (current)\n> changed\n\nHalf done");
  await page.getByText("All reviewed").waitFor();
});

test("generated files and what came from upstream are folded, one click away, and a switch of branch is named", async () => {
  const { repo, origin, ...place } = withOrigin({ both: numbered(30), theirs: "0\n" });
  repo.write({ both: `${numbered(30)}local\n`, "yarn.lock": "1\n" });
  const page = await openPage(startPi({ repo, ...place }));
  await page.shows("both");
  origin.write({ both: `remote\n${numbered(30)}`, theirs: "1\n" }).commit();
  repo.git("pull", "--rebase", "--autostash");
  const items = treeOf(page).getByRole("treeitem");
  await expect.poll(() => items.allTextContents()).toEqual(["Mboth+1", "Generated1 file", "From upstream2 files"]);
  // Until then, the version that was last on screen may be one from the middle of the pull.
  await page.getByText("1 of 2 files not opened", { exact: true }).waitFor();
  await items.getByText("From upstream").click();
  await page.treeRow(/^both,.*from upstream/).click();
  await page.getByText("This change came from upstream").waitFor();
  await expect.poll(() => page.code("right")).toContain("remote");
  await page.finish();
  await page.getByText("All reviewed").waitFor();

  repo.git("switch", "-qc", "work");
  repo.write({ theirs: "2\n" }).commit();
  await page.getByText("The branch switched from main to work").waitFor();
  await expect.poll(() => page.locator(".branch").innerText()).toBe("work");
  await expect.poll(page.paths).toEqual(["theirs"]);
  await page.getByRole("radio", { name: "vs HEAD" }).check();
  await page.getByText("No uncommitted changes").waitFor();
  await page.button("Restart from this branch's HEAD").click();
  await page.getByText("The branch switched").waitFor({ state: "detached" });
  await page.getByRole("radio", { name: "Since review" }).check();
  await page.getByText("All reviewed").waitFor();
});

test("huge files are listed with their size, drawn on request up to the limit, and add no bulk to the session", async () => {
  const place = workspace();
  place.repo.write({
    huge: Buffer.alloc(50 * 2 ** 20, "text\n"),
    lines: numbered(700_000),
    line: "word ".repeat(2 ** 20),
    minified: "word ".repeat(5000),
  });
  const pi = startPi(place);
  const page = await openPage(pi);
  await expect.poll(page.rows).toContainEqual(expect.stringMatching(/^huge, added, 50.0 MiB/));
  await page.open("huge");
  await page.getByText("50.0 MiB. The limit is 16.0 MiB.").waitFor();
  for (const [path, start] of [
    ["lines", "line 1"],
    ["minified", "word word"],
    ["line", "word word"],
  ]) {
    await page.open(path);
    await page.button("Show diff").click();
    await expect.poll(async () => (await page.code("single")).slice(0, 100)).toContain(start);
  }
  await page.finish();
  await page.getByText("All reviewed").waitFor();
  expect(JSON.stringify(await pi.request({ type: "get_entries" })).length).toBeLessThan(5000);
});
