import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT_FILES } from "../../scripts/demo/project.ts";
import { bash, startAgent, write } from "../support/agent.ts";
import { feedbackOf, linkIn, newPage, notificationAfter, openPage, startPi } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const TEXT = numbered(20);
const reply = (thread, text) => ["review_reply", { thread, text }];
const threadOf = (page, number) => page.getByRole("main").getByRole("article", { name: `#${number} ` });
const questionsOf = async (pi) =>
  (await pi.request({ type: "get_entries" })).entries
    .filter(({ type }) => type === "custom_message")
    .map(({ content }) => content);

async function commented(options) {
  const place = workspace({ a: TEXT });
  place.repo.write({ a: TEXT.replace("line 5\n", "five\n") });
  const pi = startAgent(place, options);
  const page = await openPage(pi);
  await page.lineNumber("right", 5).click();
  await page.write("Why?");
  return { ...place, pi, page };
}

test("comment, discuss, answer, finish, fix and reply, resolve, resume", async () => {
  const place = workspace(PROJECT_FILES);
  const env = { SCRIPTED_MODEL_LOG: join(place.folder, "contexts") };
  const pi = startPi(place, { env });
  await pi.prompt("Limit the rate");
  expect(readFileSync(env.SCRIPTED_MODEL_LOG, "utf8")).not.toContain("review_reply");
  const page = await openPage(pi);
  await page.open("src/server.ts");
  await page.lineNumber("right", 27).click();
  await page.write("Can a client forge this?");
  await Promise.all([pi.waitFor(({ type }) => type === "agent_settled"), page.button("Discuss").click()]);
  const thread = threadOf(page, 1);
  await thread.locator("code", { hasText: "x-forwarded-for" }).waitFor();
  expect(await questionsOf(pi)).toEqual([
    expect.stringMatching(/Change nothing.*review_reply.*\n\n#1 src\/server.ts:27 \(current\)\n.*\n\nCan a client/),
  ]);
  expect((await page.paths()).length).toBe(4);

  await thread.getByRole("button", { name: "Reply" }).click();
  await page.write("Then fix it.");
  await page.finish();
  expect(feedbackOf(pi)).toMatch(/review_reply.*\n\n#1 src\/server.ts:27 \(current\)\n.*\n\nReply: Then fix it\.$/);
  await page.treeRow(/^src\/server.ts, unchanged/).click();
  await thread.getByText("Not answered").waitFor();
  await pi.prompt(feedbackOf(pi));
  await page.open("src/server.ts");
  await thread.locator("strong", { hasText: "one minute's" }).waitFor();
  await thread.getByText("Answered", { exact: true }).waitFor();
  await thread.getByRole("button", { name: "Lines changed" }).click();
  await thread.locator("ins", { hasText: "remoteAddress" }).waitFor();
  await thread.getByRole("button", { name: "Resolve" }).click();
  await thread.waitFor({ state: "detached" });

  const { sessionFile } = await pi.request({ type: "get_state" });
  await pi.quit();
  const resumed = await openPage(startPi(place, { args: ["--session", sessionFile] }));
  await resumed.button("Comments").click();
  await resumed.getByText("Resolved (1)").click();
  expect(await resumed.locator(".message > b").allInnerTexts()).toEqual(["Agent", "You", "Agent"]);
});

test("the agent answers with no window and after a resume, is told of a wrong number, and its Markdown runs nothing", async () => {
  let { pi, page } = await commented();
  await pi.turn();
  await page.finish();
  pi = await pi.resume();
  await pi.turn(
    reply(7, "Lost"),
    reply(1, "**Done** <img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](http://127.0.0.1/b)"),
  );
  expect(JSON.stringify(pi.records.filter(({ type }) => type === "tool_execution_end"))).toContain(
    "There is no thread #7. The open ones are #1 (a).",
  );
  page = await openPage(pi);
  await page.treeRow(/^a, unchanged, .*1 comment/).click();
  await threadOf(page, 1).getByText("<img src=x").waitFor();
  expect(
    await threadOf(page, 1)
      .locator(".markdown *")
      .evaluateAll((all) => all.map(({ tagName }) => tagName)),
  ).toEqual(["P", "STRONG"]);
});

test("a question waits while the agent is busy, and is offered again after Esc or /reload, never lost or doubled", async () => {
  let { pi, page, repo } = await commented();
  const busy = async () => {
    const turn = pi.turn(bash("until [ -e ../go ]; do sleep 0.05; done"));
    await pi.waitFor(({ type }) => type === "tool_execution_start");
    await page.button("Discuss").click();
    await page.getByText("Waiting for the agent").waitFor();
    return { turn };
  };
  await busy();
  await pi.request({ type: "abort" });
  await threadOf(page, 1).getByRole("button", { name: "Edit" }).waitFor();
  const { turn: cut } = await busy();
  void cut.catch(() => "pi ends first");
  pi = await pi.resume();
  page = await openPage(pi);
  expect(await questionsOf(pi)).toEqual([]);

  await busy();
  await page.finish();
  expect(feedbackOf(pi)).toBeUndefined();
  repo.write({ "../go": "" });
  await page.button("Comments").click();
  await page.getByRole("complementary").getByText("Not answered").waitFor();
  expect(await questionsOf(pi)).toEqual([expect.stringContaining("Why?")]);
});

test("a right click asks about old code, and the chat has the agent's plain answers, also where the tool is forbidden", async () => {
  let { pi, page } = await commented({ args: ["--tools", "read,bash"] });
  await page
    .pane("left")
    .locator(".view-line", { hasText: /line\s5$/ })
    .click({ button: "right", position: { x: 20, y: 8 } });
  await page.box.fill("What was this?");
  await page.button("Ask the agent").click();
  await threadOf(page, 2).getByText("Not answered").waitFor();
  expect(await questionsOf(pi)).toEqual([
    expect.stringMatching(/by its number in your message\.\n\n#2 a:5 \(old side.*\n> line 5\n\nWhat was this\?$/),
  ]);
  await page.button("Chat").click();
  const said = () => page.getByRole("log").locator(".message > :not(b)").allInnerTexts();
  await expect.poll(said).toEqual(["Done."]);
  await page.getByRole("textbox", { name: "Message" }).fill("Hello");
  await page.button("Send to the agent").click();
  await expect.poll(said).toEqual(["Done.", "Hello", "Done."]);
  await page.finish();
  expect(feedbackOf(pi)).not.toMatch(/Hello|What was this|review_reply/);
  await pi.prompt(feedbackOf(pi));
  await pi.prompt("Something else");
  pi = await pi.resume();
  page = await openPage(pi);
  await page.button("Chat").click();
  await expect.poll(said).toEqual(["Done.", "Hello", "Done.", "Done."]);
});

test("the chat streams the answer while the agent works", async () => {
  const page = await openPage(startPi(workspace(), { env: { SCRIPTED_MODEL_SPEED: "8" } }));
  await page.button("Chat").click();
  await page.keyboard.type("Hello");
  await page.keys("ControlOrMeta+Enter");
  await page.getByText("The agent is working").waitFor();
  await expect
    .poll(() => page.locator(".message.agent .markdown").allInnerTexts())
    .toEqual([expect.stringMatching(/^I have(?!.*me to)/)]);
  await page.getByText("when you want me to.").waitFor();
  await page.getByText("The agent is working").waitFor({ state: "detached" });
});

test("a suggestion is prefilled, shown as a diff, sealed, applied in the file's own bytes, undone and sent", async () => {
  const saved = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const place = workspace({ a: saved("one\ntwo") });
  place.repo.write({ a: saved("one\nsecret") });
  const pi = startAgent(place);
  const page = await openPage(pi);
  await page.lineNumber("right", 2).click();
  await page.button("Suggest a change").click();
  await expect.poll(() => page.box.inputValue()).toBe("```suggestion\nsecret\n```");
  await page.write("Split it.\n```suggestion\nsécret\nmore\n```");
  await expect.poll(() => page.locator(".small-diff > *").allInnerTexts()).toEqual(["− secret", "+ sécret\n+ more"]);
  expect(JSON.stringify(await pi.entries("comment"))).not.toMatch(/s.cret/);
  await page.button("Apply suggestion").click();
  await page.getByText("Applied", { exact: true }).waitFor();
  expect(readFileSync(join(place.repo.root, "a"))).toEqual(saved("one\nsécret\nmore"));
  await page.button("Undo").click();
  await page.button("Apply suggestion").waitFor();
  expect(readFileSync(join(place.repo.root, "a"))).toEqual(saved("one\nsecret"));
  await page.finish();
  expect(feedbackOf(pi)).toMatch(/Split it\.\n```suggestion\nsécret\nmore\n```$/);
});

test("unchanged files are opened by name or by search, and the agent's edits arrive under their threads", async () => {
  const place = workspace({ "src/auth.py": TEXT, "a b.txt": "1\n", "docs/guide.md": "1\n", ".gitignore": "*.log\n" });
  place.repo.write({ "x.log": "" });
  const pi = startAgent(place);
  expect(await notificationAfter(pi, "/diff-review src/auth.py nope.py")).toMatch(/There is no file "nope.py"/);
  const page = await newPage();
  await page.goto(linkIn(await notificationAfter(pi, '/diff-review @src/auth.py "a b.txt"')));
  await expect.poll(page.paths).toEqual(["a b.txt", "src/auth.py"]);
  await page.lineNumber("single", 5).click();
  await page.write("Check the token here.");
  await page.getByRole("textbox", { name: "Filter files" }).fill("guide");
  await page.button("docs/guide.md").click();
  await page.shows("guide.md");
  await pi.command("/diff-review x.log");
  await expect
    .poll(() => pi.ui("notify").map(({ message }) => message))
    .toContainEqual(expect.stringContaining("x.log is outside the workspace, ignored"));
  await page.finish();
  expect(feedbackOf(pi)).toContain("#1 src/auth.py:5 (current)\n> line 5\n\nCheck the token here.");

  await pi.turn(write("src/auth.py", `check()\n${TEXT}`), bash("git mv src/auth.py src/login.py"), reply(1, "Added."));
  await expect.poll(page.paths).toEqual(["src/login.py"]);
  await page.open("src/login.py");
  await page.getByRole("article", { name: "#1 Line 6" }).getByText("Added.").waitFor();
  await page.finish();
  place.repo.commit();
  await page.treeRow(/^src\/login.py, unchanged, .*1 comment/).waitFor();
});
