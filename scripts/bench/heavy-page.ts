import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Page } from "playwright-core";
import { DrivenPi } from "./driven-pi.ts";
import { open } from "./engine.ts";
import { OurPage } from "./pages.ts";
import { has, LEFT_PANE, MONACO_DIFF, painted, press, RIGHT_TEXT, withPage } from "./real-page.ts";
import { contentOf } from "./repositories.ts";
import { print, printBudget, timed } from "./timing.ts";
import type { Workload } from "./workload.ts";

const THREADS = 200;
/** All the threads are in this many files. */
const THREADED_FILES = 20;
const LONG_TASK_MS = 50;

/** The browser reports only tasks of over 50 ms, so 0 means that there was none. */
async function printLongestTask(page: Page, label: string, work: () => Promise<unknown>): Promise<void> {
  await setTimeout(1000);
  await page.evaluate(`window.longest = 0; window.tasks ??= new PerformanceObserver((list) => {
    longest = Math.max(longest, ...list.getEntries().map(({ duration }) => duration));
  }); tasks.observe({ type: "longtask" })`);
  await work();
  await setTimeout(300);
  printBudget(`Longest task over 50 ms: ${label}`, await page.evaluate("longest"), LONG_TASK_MS);
}

async function scroll(page: Page, selector: string): Promise<void> {
  await page.locator(selector).first().hover();
  for (let step = 0; step < 60; step++) await page.mouse.wheel(0, 400).then(() => setTimeout(16));
}

async function addThreads({ changed }: Workload, pi: DrivenPi): Promise<void> {
  const page = await open(pi, OurPage, changed.length);
  for (let thread = 0; thread < THREADS; thread++) {
    const path = changed[thread % THREADED_FILES] as string;
    const start = Math.floor(thread / THREADED_FILES) * 6;
    const lines = {
      side: "current",
      start,
      end: start + 1,
      blob: page.files.get(path)?.disk?.id ?? null,
      quote: "",
    } as const;
    await page.ask({
      type: "save-comment",
      draft: { id: randomUUID(), text: "Why is this needed?", anchor: { path, lines } },
    });
  }
  await Promise.all([pi.waitFor(({ type }) => type === "agent_settled"), page.ask({ type: "discuss" })]);
  const text = "It keeps the **cache** in step with `index`:\n\n- on each write\n- at start";
  await pi.prompt(
    JSON.stringify(Array.from({ length: THREADS }, (_, at) => ["review_reply", { thread: at + 1, text }])),
  );
  await pi.command("/diff-review close");
}

export async function benchLongTasks(workload: Workload): Promise<void> {
  const pi = await DrivenPi.start(workload.scratch, workload.repository.root);
  await addThreads(workload, pi);
  await withPage(pi, workload.scratch, async (page) => {
    const { keyboard } = page;
    const type = (text: string) => keyboard.type(text, { delay: 60 });
    const longest = (label: string, work: () => Promise<unknown>) => printLongestTask(page, label, work);
    await setTimeout(5000);
    await longest("scrolling the files", () => scroll(page, "[role=tree]"));
    await keyboard.press("Control+k");
    await longest("filtering", async () => {
      await type("src file12");
      for (let left = 10; left > 0; left--) await keyboard.press("Backspace", { delay: 60 });
    });
    await type("/file0.ts\n");
    await keyboard.press("Control+k");
    await keyboard.press("Escape");
    await longest("scrolling a diff with threads", () => scroll(page, LEFT_PANE));
    await keyboard.press("a");
    await longest("scrolling the threads", () => scroll(page, "aside .cards"));
    await keyboard.press("c");
    await longest("typing a comment", () => type("This needs a test for the empty case."));
    await longest("typing while files change", async () => {
      const writer = setInterval(() => workload.edit(workload.changed.slice(-1)), 200);
      await type(" And one for a very long name.").finally(() => clearInterval(writer));
    });
  });
}

/** One line in a hundred is changed. */
export async function benchLongFile({ scratch, repository, changed }: Workload): Promise<void> {
  const path = "long.ts";
  const lines = Array.from({ length: 313 }, (_, part) => contentOf(part, 0))
    .join("")
    .split("\n")
    .slice(0, 20_000);
  const write = (word: string) =>
    repository.write({
      [path]: `${lines.map((line, at) => (at % 100 === 5 ? `${word}(${at});` : line)).join("\n")}\n`,
    });
  write("first").git("add", path);
  repository.git("commit", "-qm", "Add a long file");
  write("second");
  await setTimeout(50);
  repository.write({ [changed[0] as string]: contentOf(0, 1) });
  await withPage(await DrivenPi.start(scratch, repository.root), scratch, async (page) => {
    await setTimeout(1000);
    const shows = (text: string) => `${RIGHT_TEXT}?.includes("${text}") && ${has(MONACO_DIFF)}`;
    print("20,000 lines: to its painted diff (ms)", [await painted(page, shows("second(5)"), press("n"))]);
    await setTimeout(2000);
    print("A write to its painted diff (ms)", [await timed(() => write("third") && painted(page, shows("third(5)")))]);
    await setTimeout(2000);
    print("Reverting a hunk (ms)", [
      await painted(page, `${has(".file-header")}.textContent.includes("+199")`, press("d")),
    ]);
    await setTimeout(2000);
    print("Accepting a hunk (ms)", [
      await painted(page, `${has(".file-header")}.textContent.includes("+198")`, press("y")),
    ]);
    await printLongestTask(page, "scrolling it", () => scroll(page, LEFT_PANE));
  });
}
