import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GlimpseHost } from "../../scripts/harness/glimpse-host.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { note } from "../support/link.ts";
import { feedbackOf, newPage, startPi, statusOf } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

/** Does what Glimpse's host does, in a Chromium page. */
async function openInHost(pi, host) {
  const page = await newPage();
  const [window] = await Promise.all([host.nextWindow(), pi.command("/diff-review")]);
  await page.exposeFunction("toHost", window.emit);
  await page.addInitScript(() => {
    globalThis.glimpse = { send: (data) => toHost({ type: "message", data }), close: () => toHost({ type: "closed" }) };
  });
  const commands = [];
  const ended = (async () => {
    for await (const command of window.commands) {
      commands.push(command.type);
      if (command.type === "eval") await page.evaluate(command.js);
      if (command.type === "file") await page.goto(`file://${command.path}`).then(() => window.emit({ type: "ready" }));
    }
  })();
  await page.shows("café.txt");
  return { page, window, commands, ended };
}

test("the loop runs in a Glimpse window, which comes forward and closes in every way", async () => {
  const place = workspace({ "café.txt": "one\n" });
  place.repo.write({ "café.txt": "</script> 日本語\n" });
  const host = new GlimpseHost(place.folder);
  onTestFinished(() => host.close());
  const pi = startPi(place, { env: { REVIEW_LOOP_OPEN: "", GLIMPSE_BINARY_PATH: host.path } });

  const { page, commands, ended } = await openInHost(pi, host);
  await page.keys("c");
  await page.write("Übersetzen");
  await page.finish();
  expect(feedbackOf(pi)).toContain("#1 café.txt:1 (current)\n> </script> 日本語\n\nÜbersetzen");
  await pi.command("/diff-review");
  await expect.poll(() => commands.filter((type) => type !== "eval")).toEqual(["file", "show"]);
  await page.button("Close window").click();
  await ended;

  place.repo.write({ "café.txt": "three\n" });
  const ways = [
    ({ window }) => window.emit({ type: "closed" }),
    () => pi.command("/diff-review close"),
    () => pi.request({ type: "new_session" }),
    () => pi.quit(),
  ];
  for (const close of ways) {
    const sitting = await openInHost(pi, host);
    await expect.poll(() => statusOf(pi)).toBe("review: 1 pending");
    await expect.poll(sitting.page.rows).toEqual([expect.stringMatching(/, opened$/)]);
    await close(sitting);
    await sitting.ended;
    await expect.poll(() => statusOf(pi)).toBeUndefined();
  }
  expect(pi.ui("notify")).toEqual([]);
});

test("an oversized or malformed line from the host is refused, and the lines after it are served", async () => {
  const place = workspace();
  const message = (request, command) => JSON.stringify({ type: "message", data: { request, command } });
  const save = (request, text) => message(request, { type: "save-comment", draft: note(text) });
  const [script, output, input] = ["glimpse", "output", "input"].map((name) => join(place.folder, name));
  const lines = [
    '{"type":"ready"}',
    message(1, { type: "hello" }),
    "a library's warning",
    save(2, "Oversized").padEnd(LIMITS.message + 1),
    save(3, "Cut short").slice(0, -9),
    '{"type":7}',
    '{"type":"message","data":"no envelope"}',
    save(4, "Two\u2028lines"),
  ];
  writeFileSync(output, `${lines.join("\n")}\n`);
  writeFileSync(input, "");
  writeFileSync(script, `#!/bin/sh\ncat "${output}"\ncat > "${input}"\n`, { mode: 0o755 });
  const pi = startPi(place, { env: { REVIEW_LOOP_OPEN: "", GLIMPSE_BINARY_PATH: script } });
  await pi.command("/diff-review");

  const sent = () =>
    place.repo
      .read("../input")
      .split("\n")
      .slice(0, -1)
      .flatMap((line) => JSON.parse(line).js ?? [])
      .map((js) => JSON.parse(js.slice(js.indexOf("(") + 1, -1)));
  await expect.poll(sent).toContainEqual({ type: "result", request: 4 });
  expect(sent().flatMap(({ message }) => message ?? [])).toEqual(Array(4).fill("Refused a malformed message."));
  expect(sent().findLast(({ summary }) => summary?.threads).summary.threads).toMatchObject([
    { text: "Two\u2028lines" },
  ]);
  expect([pi.isRunning, pi.ui("notify")]).toEqual([true, []]);
});
