import { setTimeout } from "node:timers/promises";
import type { GlimpseWindow } from "../harness/glimpse-host.ts";
import type { ScratchRepository } from "../harness/scratch-repository.ts";
import type { BarePage } from "./pages.ts";
import { contentOf, pathOf } from "./repositories.ts";
import { IDLE_MS, inPi, type TerminalPi } from "./terminal-pi.ts";

export interface Contender {
  readonly extension: string;
  readonly Page: new (window: GlimpseWindow) => BarePage<never>;
}

export interface Workload {
  readonly scratch: string;
  readonly repository: ScratchRepository;
  readonly changed: readonly number[];
}

export type Figures = Record<"open" | "write" | "finish" | "block" | "memory", number>;

const WRITES = 3;
let revision = 1;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function open(pi: TerminalPi, { Page }: Contender, files: number): Promise<BarePage<never>> {
  const page = new Page(await pi.openWindow());
  void page.run();
  await page.listed(files);
  return page;
}

async function edit({ repository }: Workload, page: BarePage<never>, files: readonly number[]): Promise<void> {
  const updates = files.map((file) => page.updated(pathOf(file)));
  repository.write(Object.fromEntries(files.map((file) => [pathOf(file), contentOf(file, ++revision)])));
  await Promise.all(updates);
}

export function bareMemory(workload: Workload): Promise<number> {
  return inPi(workload.scratch, workload.repository.root, [], async (pi) => (await pi.probe()).memory);
}

/** Open, three writes and a finish, in one pi. `preload` is the longest block while pi sat idle before. */
export function measureEngine(
  contender: Contender,
  workload: Workload,
  bare: number,
): Promise<Figures & { preload: number }> {
  return inPi(workload.scratch, workload.repository.root, [contender.extension], async (pi) => {
    const { block: preload } = await pi.probe();
    const started = performance.now();
    const page = await open(pi, contender, workload.changed.length);
    const opened = performance.now() - started;
    await setTimeout(IDLE_MS);
    const writes: number[] = [];
    for (const file of workload.changed.slice(0, WRITES)) {
      writes.push(await timed(() => edit(workload, page, [file])));
      await setTimeout(300);
    }
    const finish = await timed(() => page.finish());
    await setTimeout(300);
    const { block, memory } = await pi.probe();
    return { open: opened, write: median(writes), finish, block, memory: memory - bare, preload };
  });
}

/** Kilobytes that 20 rounds add to the pi session, with three files edited in each after the first. */
export function measureGrowth(contender: Contender, workload: Workload): Promise<number> {
  return inPi(workload.scratch, workload.repository.root, [contender.extension], async (pi) => {
    const before = await pi.probe();
    const page = await open(pi, contender, workload.changed.length);
    await setTimeout(IDLE_MS);
    for (let round = 0; round < 20; round++) {
      if (round > 0) await edit(workload, page, workload.changed.slice(round * 3, round * 3 + 3));
      await page.listed(round > 0 ? 3 : workload.changed.length);
      await page.finish();
      await page.listed(0);
    }
    return (await pi.probe()).session - before.session;
  });
}
