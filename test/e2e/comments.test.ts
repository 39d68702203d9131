import { expect, onTestFinished, test } from "vitest";
import { feedbackOf, openPage, startPi } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const EDITED = numbered(200).replace("line 100\n", "changed\n");

async function reviewing(others = {}) {
  const place = workspace({ "a.txt": numbered(200) });
  place.repo.write({ ...others, "a.txt": EDITED });
  const pi = startPi(place);
  const page = await openPage(pi);
  await page.open("a.txt");
  return { ...place, pi, page };
}

test("a drag or a selection gives a range, and comments are edited, deleted, listed and shown in both views", async () => {
  const { page, pi } = await reviewing();
  await page.lineNumber("right", 98).hover();
  await page.pane("right").locator(".add-comment").waitFor();
  await page.mouse.down();
  await page.lineNumber("right", 100).hover();
  await page.mouse.up();
  await page.write("Dragged");
  await page.keys("ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "c");
  await page.write("Selected");
  await page.keys("j", "h", "c");
  await page.write("Old");
  await page.keys("v", "i");
  await page.getByRole("article", { name: "#3 Line 100 of Reviewed" }).getByRole("button", { name: "Delete" }).click();
  await page.getByRole("article", { name: "#1 Lines 98-100" }).getByRole("button", { name: "Edit" }).click();
  await page.write("Edited");
  expect(await page.rows()).toEqual([expect.stringContaining("2 comments")]);
  await page.keys("a");
  expect(await page.getByRole("complementary").locator(".text").allInnerTexts()).toEqual(["Edited", "Selected"]);
  await page.finish();
  expect(feedbackOf(pi).match(/^#.*/gm)).toEqual(["#1 a.txt:98-100 (current)", "#2 a.txt:101-102 (current)"]);
});

test("the keys go to the diff as soon as a saved box is gone, and a late answer takes no focus from the next box", async () => {
  const { page } = await reviewing();
  let held = null;
  await page.routeWebSocket(/./, (socket) => {
    socket.connectToServer().onMessage((message) => {
      if (held && JSON.parse(message).type === "result") held.push(() => socket.send(message));
      else socket.send(message);
    });
  });
  await page.reload();
  await page.open("a.txt");
  await page.keys("j", "c");
  await page.box.fill("First");
  await page.waitForTimeout(300);
  held = [];
  await page.keys("ControlOrMeta+Enter");
  await page.box.waitFor({ state: "detached" });
  await page.keys("ArrowDown", "c");
  await page.getByRole("article", { name: "Line 101" }).waitFor();
  for (const send of held.splice(0)) send();
  await page.keyboard.type("Second", { delay: 30 });
  expect(await page.box.inputValue()).toBe("Second");
});

test("while the user types, the box keeps its focus, text and place, whatever happens to the file", async () => {
  const { page, repo } = await reviewing();
  await page.keys("e", "j", "c");
  await page.keyboard.type("Half ");
  await page.box.dispatchEvent("keydown", { key: "Enter", ctrlKey: true, isComposing: true });
  await expect.poll(async () => (await page.box.boundingBox()).y).toBeGreaterThan(0);
  await page.waitForTimeout(300);
  const before = await page.box.boundingBox();
  repo.write({ "a.txt": `new\nlines\n${EDITED}` });
  await page.getByRole("article", { name: "Line 102" }).waitFor();
  await page.getByText("All files opened").waitFor();
  expect(await page.box.boundingBox()).toEqual(before);
  await page.keyboard.type("a ");
  repo.write({ "a.txt": EDITED.replace("changed", "rewritten") });
  await page.getByText("Outdated").waitFor();
  repo.write({ "a.txt": null });
  await page.locator(".file-notes").getByText("changed").waitFor();
  await page.keyboard.type("thought");
  await page.waitForTimeout(100);
  await page.reload();
  expect(await page.box.inputValue()).toBe("Half a thought");
});

test("a file that changed after it was on screen is marked as it was seen, and the window says so", async () => {
  const { page, repo } = await reviewing({ "b.txt": "b\n", "c.txt": "c\n" });
  await expect.poll(page.rows).toContainEqual(expect.stringMatching(/^a.txt.*, opened$/));
  await page.open("b.txt");
  repo.write({ "a.txt": EDITED.replace("line 150\n", "unseen\n") });
  await page.getByText("1 changed since opened").waitFor();
  await page.button("Finish review").dblclick();
  await page.getByText("Marked 2 files as reviewed. Later edits to 1 file stay pending.").waitFor();
  await page.shows("a.txt");
  expect(await page.rows()).toEqual([expect.stringMatching(/^a.txt, modified, \+1 −1/)]);
  expect(await page.code("right")).toContain("unseen");
});

test("a file that is written without pause keeps updating on screen", async () => {
  const { page, repo } = await reviewing();
  let count = 0;
  const writer = setInterval(() => repo.write({ "a.txt": EDITED.replace("changed", `write ${++count}`) }), 20);
  onTestFinished(() => clearInterval(writer));
  await expect.poll(async () => Number((await page.code("right")).match(/write (\d+)/)?.[1])).toBeGreaterThan(50);
  clearInterval(writer);
  await expect.poll(() => page.code("right")).toContain(`write ${count}`);
});
