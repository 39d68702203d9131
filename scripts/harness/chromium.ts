import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page, type ViewportSize } from "playwright-core";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "brave-browser",
];
const APPLICATIONS = [
  ...["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

export function findChromium(): string | undefined {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return [process.env.CHROME_PATH, ...onPath, ...APPLICATIONS].find((path) => path && existsSync(path));
}

const ARGS = ["--disable-gpu", "--disable-quic"];

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: ARGS });
}

/** A new browser with one window and no address bar, as Glimpse's Chromium host starts it. */
export async function launchApp(viewport: ViewportSize): Promise<Page> {
  const context = await chromium.launchPersistentContext("", {
    executablePath: findChromium(),
    args: [...ARGS, "--app=data:text/html,"],
    ignoreDefaultArgs: ["about:blank"],
    viewport,
  });
  return context.pages()[0] as Page;
}
