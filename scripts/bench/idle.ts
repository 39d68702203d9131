import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { DrivenPi } from "./driven-pi.ts";
import { withPage } from "./real-page.ts";
import { print, printBudget } from "./timing.ts";
import { timeOfStatus, type Workload } from "./workload.ts";

/** In seconds, with that of the children that have ended. Linux counts it in hundredths. */
function cpuTimeOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

export async function benchIdle(workload: Workload): Promise<void> {
  if (process.platform !== "linux") return;
  // Long enough for two full scans, which are 400 times their cost apart.
  const seconds = Math.max(60, (1000 * (await timeOfStatus(workload))) / 1000);
  const pi = await DrivenPi.start(workload.scratch, workload.repository.root);
  await withPage(pi, workload.scratch, async (page) => {
    const devTools = await page.context().newCDPSession(page);
    await devTools.send("Performance.enable");
    const now = async () => {
      const { metrics } = await devTools.send("Performance.getMetrics");
      return [cpuTimeOf(pi.process.pid as number), metrics.find(({ name }) => name === "ProcessTime")?.value];
    };
    // The scans at the start are slow, and so are followed by a longer pause. One more sets the usual pace.
    await setTimeout(15_000);
    workload.edit(workload.changed.slice(0, 1));
    await setTimeout(25_000);
    const before = await now();
    await setTimeout(seconds * 1000);
    const [engine = 0, drawing = 0] = (await now()).map(
      (time, index) => (100 * (Number(time) - Number(before[index]))) / seconds,
    );
    print("Idle with the window open: pi and git (% of a core)", [engine]);
    printBudget("With the page's process (% of a core)", engine + drawing, 1);
  });
}
