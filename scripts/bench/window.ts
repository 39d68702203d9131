import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import type { Browser, Page } from "playwright-core";
import { launchApp, launchChromium } from "../harness/chromium.ts";
import { has, MONACO_DIFF, painted, RIGHT_TEXT, showWindow, VIEWPORT } from "./real-page.ts";
import { inPi } from "./terminal-pi.ts";
import { inTurn, median, medians, print } from "./timing.ts";
import type { Contender, Field, Workload } from "./workload.ts";

const DIFIT_TARGETS = { medium: 1.5, large: 8 };
const READING_MS = 600;

/** From the command on. Without a running browser, starting one is part of it. */
function measure({ extension }: Contender, { scratch, repository, changed }: Workload, running?: Browser) {
  const names = JSON.stringify(changed.map((path) => basename(path)));
  return inPi(scratch, repository.root, [extension], async (pi) => {
    const start = performance.now();
    const window = await pi.openWindow();
    const page = await (running?.newPage({ viewport: VIEWPORT }) ?? launchApp(VIEWPORT));
    await showWindow(window, page, scratch);
    const since = (condition: string) => painted(page, condition).then(() => performance.now() - start);
    const hasList = `((text) => ${names}.some((name) => text?.includes(name)))(${has("aside, nav")}?.textContent)`;
    const [list, diff, editor] = await Promise.all([
      running ? Number.NaN : since(hasList),
      since(has(`.sketch .change, ${MONACO_DIFF}`)),
      since(has(MONACO_DIFF)),
    ]);
    const next = running ? Number.NaN : await stepThrough(page, changed);
    await page.context().close();
    return { list, diff, editor, next };
  });
}

/** Clicks one file after the other, in the tree's order. */
async function stepThrough(page: Page, paths: readonly string[]): Promise<number> {
  const times: number[] = [];
  for (const path of paths.slice(0, 8)) {
    await setTimeout(READING_MS);
    const before = JSON.stringify(await page.evaluate(RIGHT_TEXT));
    await page.evaluate(
      `window.row = [...document.querySelectorAll("span, div")].findLast((one) => one.textContent === ${JSON.stringify(basename(path))} && one.getBoundingClientRect().left < 250)`,
    );
    const isDrawn = `${RIGHT_TEXT} !== ${before} && ${has(MONACO_DIFF)}`;
    // The first is a jump, and may be the file that is on screen.
    if (path === paths[0]) await page.evaluate("row.click()");
    else times.push(await painted(page, isDrawn, "row.click()"));
  }
  return median(times);
}

async function measureDifit(program: string, { repository }: Workload, browser: Browser) {
  const start = performance.now();
  // Without a terminal, it waits for a diff on stdin.
  const difit = spawn(process.execPath, [program, ".", "--no-open", "--host", "127.0.0.1"], { cwd: repository.root });
  const link = new Promise<string>((resolve, reject) => {
    difit.onData((text) => {
      const found = /http:\S+/.exec(text)?.[0];
      if (found) resolve(found);
    });
    difit.onExit(() => reject(new Error("difit printed no link.")));
  });
  const page = await browser.newPage({ viewport: VIEWPORT });
  try {
    await page.goto(await link, { waitUntil: "commit" });
    await painted(page, has('[class*="diff-addition"]'));
    const diff = performance.now() - start;
    return { diff, editor: diff };
  } finally {
    difit.kill();
    await page.close();
  }
}

export async function benchWindow(workload: Workload, { runs, contenders, difit }: Field): Promise<void> {
  if (workload.size === "small") {
    const results = await inTurn(runs, contenders, (contender) => measure(contender, workload));
    print("/diff-review to the file list painted, new window (ms)", medians(results, "list"), 2);
    print("/diff-review to the first diff painted, new window (ms)", medians(results, "diff"), 1.4);
    print("The same, until Monaco has drawn it (ms)", medians(results, "editor"), 1.4);
    print("The next file to its painted diff (ms)", medians(results, "next"), 4);
    return;
  }
  const browser = await launchChromium();
  const all = [
    () => measure(contenders[0], workload, browser),
    ...(difit ? [() => measureDifit(difit, workload, browser)] : []),
  ];
  const results = await inTurn(runs, all, (one) => one()).finally(() => browser.close());
  const target = DIFIT_TARGETS[workload.size ?? "medium"];
  print("First diff painted, browser running; peer difit (ms)", medians(results, "diff"), target);
  print("The same, until Monaco has drawn it (ms)", medians(results, "editor"), target);
}
