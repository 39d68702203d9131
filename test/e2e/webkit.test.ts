import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { By, Key, until, WebDriver } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { expect, onTestFinished, test } from "vitest";
import { PROJECT_FILES } from "../../scripts/demo/project.ts";
import { FIRST_PROMPT } from "../../scripts/demo/story.ts";
import { findWebKit } from "../../scripts/harness/webkit.ts";
import { feedbackOf, linkIn, notificationAfter, startPi } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

async function startWebKit(home) {
  const display = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1600x1100x24", "-nolisten", "tcp"]);
  onTestFinished(() => display.kill());
  const DISPLAY = `:${String(await once(display.stdout, "data")).trim()}`;
  const port = await findFreePort("127.0.0.1");
  const env = { PATH: process.env.PATH, HOME: home, DISPLAY, LANG: "C.UTF-8", NO_AT_BRIDGE: "1" };
  const server = spawn("WebKitWebDriver", ["--host=127.0.0.1", `--port=${port}`], { env, stdio: "ignore" });
  onTestFinished(() => server.kill());
  await waitForServer(`http://127.0.0.1:${port}`, 15_000);
  const options = { binary: findWebKit(), args: ["--automation", "--geometry=1480x1000"] };
  const executor = new Executor(new HttpClient(`http://127.0.0.1:${port}`));
  const driver = WebDriver.createSession(executor, { "webkitgtk:browserOptions": options });
  await driver.getSession();
  onTestFinished(() => driver.quit());
  return driver;
}

test.skipIf(!findWebKit())("the main loop runs in WebKit", { timeout: 120_000 }, async () => {
  const place = workspace(PROJECT_FILES);
  const pi = startPi(place);
  const [driver] = await Promise.all([startWebKit(place.folder), pi.prompt(FIRST_PROMPT)]);
  await driver.get(linkIn(await notificationAfter(pi, "/diff-review")));
  await driver.executeScript(
    'window.faults = []; for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) addEventListener(type, (event) => faults.push(String(event.message ?? event.reason ?? event.blockedURI)))',
  );
  const find = (locator) => driver.wait(until.elementLocated(locator), 20_000);
  const button = (name) => find(By.xpath(`//button[normalize-space()="${name}" or @aria-label="${name}"]`));
  // WebDriver does not wait for a card to be scrolled into sight.
  const click = async (name) => {
    const isInSight =
      "const { x, y, width, height } = arguments[0].getBoundingClientRect(); return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2))";
    await expect.poll(async () => driver.executeScript(isInSight, await button(name))).toBe(true);
    await (await button(name)).click();
  };
  const text = async () => (await driver.executeScript("return document.body.innerText")).replaceAll("\u00a0", " ");
  const sees = (words) => expect.poll(text).toContain(words);
  const type = (keys) => driver.actions().sendKeys(keys).perform();

  await sees('request.headers["x-forwarded-for"]');
  await find(By.css(".surface:not(.spare) .editor.modified .line-insert"));
  const line = await find(
    By.xpath(
      '//div[@class="surface"]//div[contains(@class, "editor modified")]//div[contains(@class, "line-numbers")][.="27"]',
    ),
  );
  await driver.actions().click(line).perform();
  await (await find(By.css(".card textarea"))).sendKeys("A client can forge this.");
  await click("Save comment");
  await button("Edit");
  await click("Finish review");
  await sees("All reviewed");
  expect(feedbackOf(pi)).toMatch(
    /#1 src\/server.ts:27 \(current\)\n> .*x-forwarded-for.*\n\nA client can forge this\./,
  );

  await pi.prompt(feedbackOf(pi));
  await (await find(By.css('[role=option][title^="src/server.ts"]'))).click();
  await sees("I now use the socket's address");
  await sees("request.socket.remoteAddress");
  const shots = process.env.REVIEW_LOOP_SHOTS;
  if (shots) writeFileSync(join(shots, "webkit.png"), await driver.takeScreenshot(), "base64");
  await click("Resolve");
  await type("D");
  await expect.poll(() => place.repo.read("src/server.ts")).toContain("x-forwarded-for");
  await sees("1 of 2 decided");
  await type("u");
  await expect.poll(() => place.repo.read("src/server.ts")).toContain("remoteAddress");
  await type("b");
  await sees("Round 1");
  await type(Key.ESCAPE);
  expect(await driver.executeScript("return faults")).toEqual([]);
});
