import { join } from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/harness/chromium.ts";
import { EXTENSION } from "../../scripts/harness/paths.ts";
import { RpcPi } from "../../scripts/harness/rpc-pi.ts";

let browser: ReturnType<typeof launchChromium> | undefined;
afterAll(async () => (await browser)?.close());

/** Real pi. Its test fails if it prints anything to stderr. */
export function startPi({ repo, folder }, { args = [], env = {}, extension = ["-e", EXTENSION] } = {}) {
  const agentFolder = join(folder, "agent");
  const pi = new RpcPi({
    cwd: repo.root,
    agentFolder,
    args: [...extension, ...args],
    env: { REVIEW_LOOP_OPEN: "none", ...env },
  });
  onTestFinished(async () => {
    await pi.quit();
    expect(pi.stderr).toBe("");
  });
  return pi;
}

export async function notificationAfter(pi, command) {
  const [{ message }] = await Promise.all([pi.waitFor(({ method }) => method === "notify"), pi.command(command)]);
  return message;
}

export const linkIn = (text) => text.match(/http:\/\/127\.0\.0\.1:\d+\/#[\w-]{32}/)?.[0];
export const statusOf = (pi, key = "review-loop") =>
  pi.ui("setStatus").findLast(({ statusKey }) => statusKey === key)?.statusText;
export const feedbackOf = (pi) => pi.ui("set_editor_text").at(-1)?.text;

/** A tab whose test fails if it throws or breaks its content security policy. */
export async function newPage(options = {}) {
  browser ??= launchChromium();
  const page = await (await browser).newPage({ viewport: { width: 1480, height: 920 }, ...options });
  const errors = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && errors.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });

  const fileOptions = page.getByRole("listbox", { name: "Recently changed" }).getByRole("option");
  const rows = () => fileOptions.evaluateAll((all) => all.map((row) => row.title));
  const editors = {
    left: ".editor.original",
    right: ".editor.modified",
    single: "> .editor:first-child + .editor",
  };
  const pane = (side) => page.locator(`.surface:not(.spare) ${editors[side]}`);
  const lineNumber = (side, line) => pane(side).locator(".line-numbers", { hasText: new RegExp(`^${line}$`) });
  const box = page.getByRole("textbox", { name: "Comment" });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  return Object.assign(page, {
    pane,
    lineNumber,
    box,
    rows,
    keys: press,
    button: (name) => page.getByRole("button", { name }),
    treeRow: (facts) => page.getByRole("treeitem").and(page.getByTitle(facts)),
    paths: async () => (await rows()).map((label) => label.split(",")[0]).sort(),
    code: async (side) =>
      (await pane(side).locator(".view-lines:not(.line-delete)").innerText()).replaceAll("\u00a0", " "),
    shows: (path) => page.locator("main:not(:has(.sketch)) .file-header h2", { hasText: path }).waitFor(),
    async open(path) {
      await fileOptions.and(page.locator(`[title^="${path},"]`)).click();
      await this.shows(path);
    },
    async write(text) {
      await box.fill(text);
      await press("ControlOrMeta+Enter");
      await box.waitFor({ state: "detached" });
    },
    async finish() {
      await this.button("Finish review").click();
      await page.getByText(/^Marked \d+ files? as reviewed/).waitFor();
    },
  });
}

export async function openPage(pi, options = {}) {
  const link = linkIn(await notificationAfter(pi, "/diff-review"));
  const page = await newPage(options);
  await page.goto(link);
  return page;
}
