import { join } from "node:path";
import axe from "axe-core";
import { expect, onTestFinished, test } from "vitest";
import { PROJECT_FILES } from "../../scripts/demo/project.ts";
import { FIRST_PROMPT } from "../../scripts/demo/story.ts";
import { cliIn } from "../support/cli.ts";
import { feedbackOf, newPage, openPage, startPi } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const SHOTS = process.env.REVIEW_LOOP_SHOTS;
const LARGE = { width: 1480, height: 920 };
const SMALL = { width: 800, height: 600 };
const SLOW = { timeout: 240_000 };

/** In both themes, nothing is wider than the window and axe-core finds no serious fault. */
async function check(page, state) {
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
  const looks = [
    ["dark", SMALL],
    ...(SHOTS
      ? [
          ["light", SMALL],
          ["dark", LARGE],
        ]
      : []),
    ["light", LARGE],
  ];
  for (const [colorScheme, size] of looks) {
    await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(size)]);
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    await page.evaluate(() => {
      for (const one of document.getAnimations()) if (one.effect.getTiming().iterations === 1) one.finish();
    });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    const faults = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, any }) => `${id}: ${html.slice(0, 100)} ${any[0]?.message ?? ""}`),
      );
    const cutOff = await page
      .locator("button:visible")
      .evaluateAll((all) =>
        all.filter((one) => one.getBoundingClientRect().right > innerWidth).map((one) => one.outerHTML),
      );
    expect.soft([...faults, ...cutOff], `${state}, ${colorScheme}`).toEqual([]);
    if (SHOTS) await page.screenshot({ path: join(SHOTS, `${state}-${colorScheme}-${size.width}.png`) });
  }
}

test("a whole review is done with the keys alone, and each state on the way is accessible", SLOW, async () => {
  const place = workspace(PROJECT_FILES);
  const pi = startPi(place);
  await pi.prompt(FIRST_PROMPT);
  const page = await openPage(pi);
  await page.shows("server.ts");
  await page.getByRole("checkbox", { name: "Keep hunk 2" }).waitFor();
  await check(page, "first-open");

  await page.keys("k", "c");
  await page.keyboard.type("A client can forge this header.");
  await check(page, "comment-box");
  await page.keys("ControlOrMeta+Enter");
  await page.box.waitFor({ state: "detached" });
  await page.keys("?");
  await check(page, "keys");
  await page.keys("Escape", "ControlOrMeta+Shift+Enter");
  await page.getByRole("heading", { name: "All reviewed" }).waitFor();
  await check(page, "all-reviewed");

  await pi.prompt(feedbackOf(pi));
  await page.keys("ControlOrMeta+k");
  await page.keyboard.type("server\n");
  await page.getByText("I now use the socket's address").waitFor();
  await page.keys("ControlOrMeta+k", "Escape", "a");
  await check(page, "threads");
  await page.keys("a", "C");
  await page.keyboard.type("Is anything left?");
  await page.keys("ControlOrMeta+Enter");
  await page.getByText("I have changed nothing.").waitFor();
  await check(page, "chat");
  await page.keys("Escape");

  const resolve = page.locator(".line-comments").getByRole("button", { name: "Resolve" });
  const ringless = [];
  for (let tabs = 0; tabs < 80 && !(await resolve.evaluate((one) => one === document.activeElement)); tabs++) {
    await page.keys("Tab");
    const html = await page.evaluate(() => {
      const focused = document.activeElement;
      const hasRing = (one) =>
        getComputedStyle(one).outlineStyle !== "none" || getComputedStyle(one).boxShadow !== "none";
      const hasCaret = focused.matches("body, textarea, input[type=text]");
      return hasCaret || hasRing(focused) || hasRing(focused.parentElement) ? null : focused.outerHTML.slice(0, 150);
    });
    if (html) ringless.push(html);
  }
  expect(ringless).toEqual([]);
  await page.keys("Enter");
  await resolve.waitFor({ state: "detached" });
  await page.keys("b");
  await page.button(/^Round 1/).waitFor();
  await check(page, "history");
  pi.process.kill("SIGSTOP");
  onTestFinished(() => pi.process.kill("SIGCONT"));
  await page.keys("Escape", "m");
  await page.getByText("Accepting…").waitFor();
  await check(page, "progress");
  pi.process.kill("SIGCONT");
  await page.getByText("Accepting…").waitFor({ state: "detached" });
  await page.shows("rate-limit.ts");
  await page.keys("m");
  await page.getByText("Every file is decided").waitFor();
  await check(page, "decided");

  await pi.kill();
  await page.getByText("Disconnected from pi").waitFor();
  await check(page, "disconnected");
});

test("many files, long paths, an image, a conflict and an error are accessible", SLOW, async () => {
  const painter = await newPage();
  const picture = async (colour) => {
    await painter.setContent(`<body style="background: radial-gradient(white, ${colour})">`);
    return painter.screenshot({ clip: { x: 0, y: 0, width: 320, height: 200 } });
  };
  const long = `packages/${"a-rather-long-folder-name/".repeat(6)}${"AVeryLongComponentName".repeat(4)}.tsx`;
  const many = (word) =>
    Object.fromEntries(
      Array.from({ length: 300 }, (_, at) => [`src/m${at % 12}/file${at}.ts`, numbered(at % 30, word)]),
    );
  const place = workspace({
    ...many("old"),
    [long]: numbered(9),
    "logo.png": await picture("teal"),
    "merged.ts": "1\n",
  });
  const { repo } = place;
  repo.git("checkout", "-qb", "other");
  repo.write({ "merged.ts": "2\n" }).commit().git("checkout", "-qb", "feature/a-long-name-for-a-branch", "main");
  expect(() => repo.write({ "merged.ts": "3\n" }).commit().git("merge", "other")).toThrow();
  repo.write({ [long]: numbered(9).replace("5", "five ".repeat(60)), "logo.png": await picture("orange") });
  repo.write({ ...many("new"), "src/auth/login.ts": numbered(600, "password +=") });
  const page = await openPage(startPi(place));
  const open = async (words, name) => {
    await page.getByRole("textbox", { name: "Filter files" }).fill(words);
    await page.keys("Enter");
    await page.shows(name);
    await page.keys("ControlOrMeta+k", "Escape");
  };
  await open("login", "login.ts");
  await check(page, "many-files");
  await open("AVeryLong", "AVeryLong");
  await check(page, "long-paths");
  await open("logo", "logo.png");
  await check(page, "image");
  await open("merged", "merged.ts");
  await check(page, "merge-conflict");
  await page.button("Revert all").click();
  await page.getByRole("dialog").getByRole("checkbox").first().waitFor();
  await check(page, "revert-all");
  await page.keys("Escape");
  repo.write({ ".git/index": "damaged" });
  await page.getByText("The list may be out of date").waitFor();
  await check(page, "error");
});

test("a proposal and its conflict are accessible", SLOW, async () => {
  const place = workspace(PROJECT_FILES);
  const store = PROJECT_FILES["src/store.ts"].replace("visits: number;", "visits: number;\n  expiresAt: number;");
  place.repo.write({ "../new/src/store.ts": store.replace("visits: 0", "visits: 0, expiresAt: Date.now() + WEEK") });
  const command = cliIn(place)(["review", "--proposal", "../new", "-t", "Let links expire after a week"]);
  const page = await newPage();
  await page.goto(await command.link());
  await page.getByRole("checkbox", { name: "Keep hunk 2" }).waitFor();
  await page.keys("x");
  await page.button("Apply 1 of 2").waitFor();
  await check(page, "proposal");
  place.repo.write({ "src/store.ts": "mine\n" });
  await page.keys("A");
  await page.getByRole("heading", { name: "Not applied" }).waitFor();
  await check(page, "conflict");
});
