// Plays the demo into its second round, and saves what the window shows for the README.
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PROJECT_FILES } from "./demo/project.ts";
import { FIRST_PROMPT } from "./demo/story.ts";
import { launchChromium } from "./harness/chromium.ts";
import { EXTENSION, PROJECT } from "./harness/paths.ts";
import { RpcPi } from "./harness/rpc-pi.ts";
import { ScratchRepository } from "./harness/scratch-repository.ts";

using scratch = mkdtempDisposableSync(join(tmpdir(), "review-loop-demo-"));
const { root } = new ScratchRepository(join(scratch.path, "shortlink")).write(PROJECT_FILES).commit("Shorten links");
const env = { REVIEW_LOOP_OPEN: "none" };
const pi = new RpcPi({ cwd: root, agentFolder: join(scratch.path, "agent"), args: ["-e", EXTENSION], env });
const browser = await launchChromium();
try {
  await pi.prompt(FIRST_PROMPT);
  const [{ message }] = await Promise.all([
    pi.waitFor(({ method }) => method === "notify"),
    pi.command("/diff-review"),
  ]);
  const page = await browser.newPage({ viewport: { width: 1640, height: 640 } });
  await page.goto(/http:\S+/.exec(String(message))?.[0] ?? "");
  const openServer = () => page.getByRole("treeitem", { name: "server.ts" }).click();
  await openServer();
  const pane = page.locator(".surface:not(.spare) .editor.modified");
  await pane.locator(".line-numbers", { hasText: /^27$/ }).click();
  await page.getByRole("textbox", { name: "Comment" }).fill("A client can forge this header.");
  await page.getByRole("button", { name: "Finish review" }).click();
  await page.getByRole("heading", { name: "All reviewed" }).waitFor();
  await pi.prompt(pi.ui("set_editor_text").at(-1)?.text ?? "");
  await openServer();
  await page.getByText("I now use the socket's address").waitFor();
  await pane.getByText("request.socket.remoteAddress").waitFor();
  await page.locator("button.primary:enabled").waitFor();
  await page.screenshot({ path: join(PROJECT, "docs/screenshot.png") });
} finally {
  await Promise.all([browser.close(), pi.quit()]);
}
