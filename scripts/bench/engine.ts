import { setTimeout } from "node:timers/promises";
import type { BarePage } from "./pages.ts";
import { IDLE_MS, inPi, type TerminalPi } from "./terminal-pi.ts";
import { inTurn, median, medians, print, timed } from "./timing.ts";
import type { Contender, Field, Workload } from "./workload.ts";

const ROWS = [
  { figure: "open", label: "/diff-review to the file list sent (ms)", targets: { small: 2, medium: 10, large: 25 } },
  { figure: "write", label: "A write to its update sent (ms)", targets: { small: 10, medium: 50, large: 500 } },
  { figure: "finish", label: "First Finish review (ms)", targets: { small: 3, medium: 10, large: 30 } },
  { figure: "block", label: "Longest block of pi's event loop (ms)", targets: { small: 3, medium: 25, large: 400 } },
  { figure: "memory", label: "Memory added to pi (MB)", targets: { small: 1, medium: 4, large: 5 } },
] as const;
const GROWTH_TARGET = 50;
const WRITES = 3;

export async function open<Page extends BarePage<never>>(
  pi: Pick<TerminalPi, "openWindow">,
  Page: new (...args: ConstructorParameters<Contender["Page"]>) => Page,
  files: number,
): Promise<Page> {
  const page = new Page(await pi.openWindow());
  void page.run();
  await page.listed(files);
  return page;
}

export async function edit(workload: Workload, page: BarePage<never>, paths: readonly string[]): Promise<void> {
  const updates = paths.map((path) => page.updated(path));
  workload.edit(paths);
  await Promise.all(updates);
}

/** Open, three writes and a finish, in one pi. `preload` is the longest block while pi sat idle before. */
async function measure({ extension, Page }: Contender, workload: Workload) {
  const { scratch, repository, changed } = workload;
  const bare = await inPi(scratch, repository.root, [], async (pi) => (await pi.probe()).memory);
  return inPi(scratch, repository.root, [extension], async (pi) => {
    const { block: preload } = await pi.probe();
    const started = performance.now();
    const page = await open(pi, Page, changed.length);
    const opened = performance.now() - started;
    await setTimeout(IDLE_MS);
    const writes: number[] = [];
    for (const path of changed.slice(0, WRITES)) {
      writes.push(await timed(() => edit(workload, page, [path])));
      await setTimeout(300);
    }
    const finish = await timed(() => page.finish());
    await setTimeout(300);
    const { block, memory } = await pi.probe();
    return { open: opened, write: median(writes), finish, block, memory: memory - bare, preload };
  });
}

export async function benchEngine(workload: Workload, { runs, contenders }: Field): Promise<void> {
  const results = await inTurn(runs, contenders, (contender) => measure(contender, workload));
  for (const { figure, label, targets } of ROWS)
    print(label, medians(results, figure), workload.size ? targets[workload.size] : 2);
  print("Longest block before the command (ms)", medians(results, "preload"));
}

/** Three files are edited in each round after the first. */
export async function benchGrowth(workload: Workload, { contenders }: Field): Promise<void> {
  const { scratch, repository, changed } = workload;
  const results = await inTurn(1, contenders, ({ extension, Page }) =>
    inPi(scratch, repository.root, [extension], async (pi) => {
      const before = await pi.probe();
      const page = await open(pi, Page, changed.length);
      await setTimeout(IDLE_MS);
      for (let round = 0; round < 20; round++) {
        if (round > 0) await edit(workload, page, changed.slice(round * 3, round * 3 + 3));
        await page.listed(round > 0 ? 3 : changed.length);
        await page.finish();
        await page.listed(0);
      }
      return (await pi.probe()).session - before.session;
    }),
  );
  print("Growth of the pi session in 20 rounds (KB)", results.flat(), GROWTH_TARGET);
}
