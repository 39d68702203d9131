import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT_FILES } from "../../scripts/demo/project.ts";
import { feedbackOf, notificationAfter, openPage, startPi, statusOf } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

const FIRST_ROUND = ["config.toml", "src/rate-limit.ts", "src/server.ts", "src/throttle.ts"];

test("two rounds and a resume, with real pi and the real page", async () => {
  const place = workspace(PROJECT_FILES);
  const env = { SCRIPTED_MODEL_LOG: join(place.folder, "contexts") };
  const pi = startPi(place, { env });
  const page = await openPage(pi);
  await page.getByText("No changes yet").waitFor();
  await pi.prompt("Limit the rate");
  await expect.poll(page.paths).toEqual(FIRST_ROUND);
  expect(statusOf(pi)).toBe("review: 4 pending");

  await page.open("src/server.ts");
  await page.lineNumber("right", 27).click();
  await page.write("A client can forge this.");
  await page.lineNumber("left", 26).click();
  await page.write("Keep the 503.");
  await page.button("Add file note").click();
  await page.write("Split this file.");
  await page.keys("r");
  await page.box.fill("Typed, never saved.");
  await page.getByText(/[23] of 4 files not opened/).waitFor();
  await page.finish();
  const feedback = feedbackOf(pi);
  expect(feedback.split(/\n\n(?=#)/).slice(1)).toEqual([
    '#1 src/server.ts:27 (current)\n>   const client = String(request.headers["x-forwarded-for"]);\n\nA client can forge this.',
    '#2 src/server.ts:26 (old side, as last reviewed)\n>   if (!throttle()) return reply(response, 503, "Busy");\n\nKeep the 503.',
    "#3 src/server.ts (whole file)\nSplit this file.",
    "#4 (whole review)\nTyped, never saved.",
  ]);
  await page.getByText("All reviewed").waitFor();
  await page.button("Insert again").click();
  await expect.poll(() => pi.ui("set_editor_text").map(({ text }) => text)).toEqual([feedback, feedback]);
  expect(pi.records.filter(({ type }) => type === "agent_start")).toHaveLength(1);

  await pi.prompt("Fix it");
  await expect.poll(page.paths).toEqual(["src/rate-limit.ts", "src/server.ts"]);
  await page.open("src/server.ts");
  expect(await page.code("left")).toContain("x-forwarded-for");
  await page.getByRole("radio", { name: "vs HEAD" }).check();
  await expect.poll(page.paths).toEqual(FIRST_ROUND);
  expect((await page.rows()).sort().map((row) => row.split(", ").at(-1))).toEqual([
    "reviewed",
    "pending",
    "pending",
    "reviewed",
  ]);
  await page.getByRole("textbox", { name: "Filter files" }).fill("toml");
  await page.button("Finish review").click();
  await expect.poll(() => statusOf(pi)).toBe("review: 0 pending");
  expect(readFileSync(env.SCRIPTED_MODEL_LOG, "utf8")).not.toMatch(/review-loop\/|sealed|Keep the 503/);

  const { sessionFile } = await pi.request({ type: "get_state" });
  await pi.quit();
  await page.getByText("The review is closed").waitFor();
  const resumed = startPi(place, { args: ["--session", sessionFile] });
  await resumed.prompt("Add a test and commit");
  await expect.poll((await openPage(resumed)).paths).toEqual(["README.md", "test/rate-limit.test.ts"]);
});

test("/compact, /clone, /tree and /fork each give the checkpoint of the active branch", async () => {
  const place = workspace(PROJECT_FILES);
  place.repo.write({ "../agent/settings.json": JSON.stringify({ compaction: { keepRecentTokens: 1 } }) });
  const pi = startPi(place, { args: ["-e", join(import.meta.dirname, "../support/tree-command.ts")] });
  await pi.prompt("First");
  await (await openPage(pi)).finish();
  await pi.prompt("Second");
  await pi.request({ type: "compact" });
  await pi.request({ type: "clone" });
  const page = await openPage(pi);
  await expect.poll(page.paths).toEqual(["src/rate-limit.ts", "src/server.ts"]);
  await page.finish();

  const { messages } = await pi.request({ type: "get_fork_messages" });
  await pi.command(`/go-to ${messages[0].entryId}`);
  await expect.poll(page.paths).toEqual(FIRST_ROUND);
  await pi.request({ type: "fork", entryId: messages[1].entryId });
  await page.getByText("The review is closed").waitFor();
  await expect.poll((await openPage(pi)).paths).toEqual(["src/rate-limit.ts", "src/server.ts"]);
});

test("after pi is killed before its first message, the next pi offers the review and the draft", async () => {
  const place = workspace({ a: "1\n" });
  place.repo.write({ a: "2\n" });
  const pi = startPi(place);
  const page = await openPage(pi);
  await page.finish();
  await page.keys("r");
  await page.box.fill("Half a thou");
  const drafts = join(place.folder, "agent/review-loop/drafts");
  await expect
    .poll(() => existsSync(drafts) && place.repo.git("-C", drafts, "grep", "--no-index", "thou"))
    .toContain(".json:");
  await pi.kill();
  await page.getByText("Disconnected from pi").waitFor();

  const next = await openPage(startPi(place));
  await next.button("Continue from last review").click();
  await next.getByText("All reviewed").waitFor();
  await next.keys("a");
  expect(await next.box.inputValue()).toBe("Half a thou");
});

test("under --no-session the review leaves nothing in the state folder", async () => {
  const place = workspace();
  place.repo.write({ a: "1\n" });
  const pi = startPi(place, { args: ["--no-session"] });
  await (await openPage(pi)).finish();
  await pi.quit();
  expect(existsSync(join(place.folder, "agent/review-loop"))).toBe(false);
});

test("each way of failing to open is one line, and pi lives", async () => {
  const place = workspace();
  const tell = (env, command = "/diff-review") => notificationAfter(startPi(place, { env }), command);
  expect(await tell({}, "/diff-review sideways")).toMatch(/^Review Loop: There is no file "sideways" in /);
  expect(await tell({ REVIEW_LOOP_PORT: "web" })).toMatch(/^Review Loop: REVIEW_LOOP_PORT is "web"/);
  expect(await tell({ PATH: "" })).toBe("Review Loop: git was not found. Install it and put it on the PATH.");
  const pi = startPi(place);
  await pi.request({ type: "get_state" });
  rmSync(place.repo.root, { recursive: true });
  expect(await notificationAfter(pi, "/diff-review")).toMatch(/^Review Loop: The folder .* is gone/);
  expect(await notificationAfter(pi, "/diff-review close")).toBe("No review is open.");
});
