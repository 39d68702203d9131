import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startAgent } from "../support/agent.ts";
import { feedbackOf, linkIn, newPage, openPage } from "../support/pi.ts";
import { numbered, workspace } from "../support/scratch.ts";

const BASE = numbered(40);
const edited = (...lines) => lines.reduce((all, line) => all.replace(`line ${line}`, `edit ${line}`), BASE);
const propose = (...files) => ["review_propose", { title: "Edits", files }];
const reply = (thread, text) => ["review_reply", { thread, text }];
const resultsOf = (pi) =>
  pi.records
    .filter(({ type, toolName }) => type === "tool_execution_end" && toolName === "review_propose")
    .map(({ result }) => result.content[0].text);

test("a proposal is discussed, revised and applied in part, and that is neither pending nor beyond undo", async () => {
  const place = workspace({ a: BASE, old: "secret text\n" });
  const { repo } = place;
  const pi = startAgent(place);
  await pi.turn(propose({ path: "a", content: "" }));
  expect(resultsOf(pi)).toEqual([expect.stringMatching(/not found|not available/i)]);

  const page = await openPage(pi);
  const turn = pi.turn(
    propose({ path: "a", content: edited(5) }),
    reply(1, "It reads better"),
    propose(),
    reply(2, "Added"),
    propose({ path: join(repo.root, "a"), content: edited(5, 20, 35) }, { path: "old", delete: true }),
  );
  await page.getByRole("radio", { name: "Proposal", checked: true }).waitFor();
  await page.lineNumber("right", 5).click();
  await page.write("Why?");
  await page.button("Discuss").click();
  await page.getByText("It reads better").waitFor();
  await page.keys("f");
  await page.write("Do more");
  await page.button("Request changes").click();

  await page.getByRole("radio", { name: "Since round 1", checked: true }).waitFor();
  await page.getByRole("article", { name: "#2" }).getByText("Added").waitFor();
  expect(repo.git("status", "--short")).toBe("");
  await page.button("Whole change").click();
  await page.getByRole("checkbox", { name: "Keep hunk 2" }).waitFor();
  await page.keys("j", "j", "x");
  await page.button("Apply 3 of 4").click();
  await turn;
  expect(resultsOf(pi).slice(1)).toEqual([
    expect.stringMatching(/Change nothing.*#1 a:5 \(as proposed\)\n> edit 5\n\nWhy\?.*without files/s),
    expect.stringMatching(/^I request changes[^#]*#2 a \(whole file\)\nDo more$/),
    "I applied 3 of your 4 hunks: 2 files written; do not write them again. Leave out the others:\n- a:35 (+1 −1)",
  ]);
  expect([repo.read("a"), repo.output("status", "--short")]).toEqual([edited(5, 20), " M a\n D old\n"]);
  await page.getByRole("radio", { name: "Since review", checked: true }).waitFor();
  expect(await page.paths()).toEqual([]);
  expect(JSON.stringify([await pi.entries("proposal"), await pi.entries("verdict")])).not.toMatch(/"(old|a)"|secret/);

  await page.button("Undo").click();
  await expect.poll(() => repo.git("status", "--short")).toBe("");
  await page.finish();
  expect(feedbackOf(pi)).toMatch(/I reverted these changes on purpose.*- old \(restored\)/s);
});

test("the setting turns the tool on; Esc withdraws a proposal, and one that outlives pi is decided into its editor", async () => {
  const place = workspace({ a: "1\n", "../agent/review-loop.json": '{ "propose": true }' });
  let pi = startAgent(place);
  await pi.turn(
    propose({ path: "../outside", content: "" }),
    propose({ path: "a" }),
    propose({ path: "a", content: "1\n" }),
    propose(),
  );
  expect(resultsOf(pi)).toEqual(
    [/outside the workspace/, /either content or delete/, /is empty/, /No proposal is waiting/].map((cause) =>
      expect.stringMatching(cause),
    ),
  );

  const opening = pi.waitFor(({ method, message }) => method === "notify" && linkIn(message));
  const turn = pi.turn(propose({ path: "a", content: "2\n" }));
  let page = await newPage();
  await page.goto(linkIn((await opening).message));
  await page.button("Apply").waitFor();
  await pi.request({ type: "abort" });
  await turn;
  await page.button("Apply").waitFor({ state: "detached" });

  await pi.command(JSON.stringify([propose({ path: "a", content: "3\n" })]));
  await page.button("Apply").waitFor();
  const { sessionFile } = await pi.request({ type: "get_state" });
  await pi.kill();
  pi = startAgent(place, { args: ["--session", sessionFile] });
  page = await openPage(pi);
  await page.button("Reject").click();
  await expect.poll(() => feedbackOf(pi)).toMatch(/^I rejected your proposal/);
  expect(readFileSync(join(place.repo.root, "a"), "utf8")).toBe("1\n");
});
