import { join } from "node:path";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { expect, onTestFinished, test } from "vitest";
import { PROJECT } from "../../scripts/harness/paths.ts";
import { linkIn, newPage } from "../support/pi.ts";

test("in pi's terminal UI, the demo's feedback lands in the editor beside a typed shell line, unsent", async () => {
  const size = { cols: 140, rows: 60 };
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const env = { ...process.env, REVIEW_LOOP_OPEN: "none" };
  const pi = spawn(process.execPath, [join(PROJECT, "scripts/start.ts")], { ...size, env });
  const exited = new Promise((resolve) => pi.onExit(resolve));
  onTestFinished(() => pi.kill());
  pi.onData((data) => terminal.write(data));
  terminal.onData((data) => pi.write(data));
  const screen = () => {
    const { active } = terminal.buffer;
    return Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString().trim()).join("\n");
  };
  const sees = (text) => expect.poll(screen, { timeout: 30_000 }).toContain(text);

  await sees("finish the review.");
  await sees("Changes in turn 1");
  await expect.poll(screen).toMatch(/^4 files · 4 LOW/m);
  await sees("risk: on");
  pi.write("/diff-review \r");
  await sees("review: 4 pending");
  await expect.poll(() => linkIn(screen())).toBeDefined();
  const page = await newPage();
  await page.goto(linkIn(screen()));
  await page.open("config.toml");
  await page.lineNumber("right", 9).click();
  await page.write("Read this \x1b[31msetting.");
  pi.write("!ls");
  await sees("!ls");
  await page.finish();
  await sees(
    "Please address these review comments. Answer each with review_reply: what you changed, or why not.\n\n#1 config.toml:9 (current)\n> per_minute = 30\n\nRead this \\x1b[31msetting.\n\n!ls\n──",
  );
  await sees("review: 0 pending");
  expect(screen()).not.toContain("Two things were wrong");

  pi.write("\r");
  await sees("next round.");
  await expect.poll(page.paths).toEqual(["src/rate-limit.ts", "src/server.ts"]);
  pi.write("/reload \r");
  await page.getByText("The review is closed").waitFor();
  await sees("Reloaded");
  await sees("Changes in turn 2");
  pi.write("\x04");
  expect(await exited).toMatchObject({ exitCode: 0 });
});
