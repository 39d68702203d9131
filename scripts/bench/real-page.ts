import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { launchApp } from "../harness/chromium.ts";
import type { GlimpseWindow } from "../harness/glimpse-host.ts";
import type { DrivenPi } from "./driven-pi.ts";

export const VIEWPORT = { width: 1480, height: 920 };
/** Review Loop draws the neighbouring files out of sight. */
const IN_SIGHT = ":not(.spare *)";
export const MONACO_DIFF = `.monaco-diff-editor .line-insert${IN_SIGHT}`;
export const LEFT_PANE = `.editor.original${IN_SIGHT}`;
export const RIGHT_TEXT = `${has(`.editor.modified .view-lines${IN_SIGHT}`)}?.textContent`;

/** Shows a Glimpse window's page over the DevTools protocol, as Glimpse's Chromium host does. */
export async function showWindow(window: GlimpseWindow, page: Page, scratch: string): Promise<void> {
  page.setDefaultTimeout(300_000);
  const devTools = await page.context().newCDPSession(page);
  devTools.on("Runtime.bindingCalled", ({ payload }) => window.emit({ type: "message", data: JSON.parse(payload) }));
  await Promise.all([
    devTools.send("Runtime.enable"),
    devTools.send("Runtime.addBinding", { name: "toHost" }),
    page.addInitScript("window.glimpse = { send: (data) => toHost(JSON.stringify(data)), close() {} }"),
  ]);
  page.on("load", () => window.emit({ type: "ready" }));
  const loading = Promise.withResolvers<unknown>();
  const follow = async () => {
    for await (const { type, path = join(scratch, "inline.html"), html, js } of window.commands) {
      if (html) writeFileSync(path, html, "base64");
      if (html || type === "file") loading.resolve(page.goto(pathToFileURL(path).href, { waitUntil: "commit" }));
      else if (js) void Promise.allSettled([devTools.send("Runtime.evaluate", { expression: js })]);
    }
  };
  void Promise.allSettled([follow()]);
  await loading.promise;
}

/** Runs `work` once the first diff is on screen, and ends pi. */
export async function withPage(pi: DrivenPi, scratch: string, work: (page: Page) => Promise<void>): Promise<void> {
  const page = await launchApp(VIEWPORT);
  try {
    await showWindow(await pi.openWindow(), page, scratch);
    await painted(page, has(MONACO_DIFF));
    await work(page);
  } finally {
    await pi.quit();
    await page.context().close();
  }
}

/** Runs `action` in the page, and resolves to the milliseconds until a frame in which `condition` holds is painted. */
export function painted(page: Page, condition: string, action = ""): Promise<number> {
  return page.evaluate(`new Promise((resolve, reject) => {
    setTimeout(reject, 60_000, new Error("Nothing was painted."));
    const start = performance.now();
    ${action};
    const look = () => (${condition}) ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
}

export function has(selector: string): string {
  return `document.querySelector(${JSON.stringify(selector)})`;
}

export function press(key: string): string {
  return `document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "${key}", bubbles: true }))`;
}
