import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { EXTENSION } from "../harness/paths.ts";
import { RpcPi } from "../harness/rpc-pi.ts";
import { DrivenPi } from "./driven-pi.ts";
import { edit, open } from "./engine.ts";
import { OurPage } from "./pages.ts";
import { inPi } from "./terminal-pi.ts";
import { inTurn, median, print, printBudget, timed } from "./timing.ts";
import { type Field, timeOfStatus, type Workload } from "./workload.ts";

export async function benchStart({ scratch, repository }: Workload, { runs }: Field): Promise<void> {
  const agentFolder = mkdtempSync(join(scratch, "pi-"));
  const results = await inTurn(runs * 5, [[], ["-e", EXTENSION]], async (args) => {
    const pi = new RpcPi({ cwd: repository.root, agentFolder, args });
    return timed(() => pi.request({ type: "get_state" })).finally(() => pi.kill());
  });
  const [bare = 0, loaded = 0] = results.map(median);
  print("pi's start without the extension (ms)", [bare]);
  printBudget("The extension adds (%)", 100 * (loaded / bare - 1), 10);
}

export async function benchBudgets(workload: Workload, { runs }: Field): Promise<void> {
  const { scratch, repository, changed } = workload;
  const path = changed[0] as string;
  const bare = await DrivenPi.start(scratch, repository.root, { args: [] });
  const pi = await DrivenPi.start(scratch, repository.root);
  const turns = [() => bare.write(path), () => pi.untilCard(() => pi.write(path))];
  const [first = 0, ...later] = await inTurn(1 + runs * 2, turns, (turn) =>
    timed(turn).finally(() => setTimeout(300)),
  ).then(([without = [], loaded = []]) => loaded.map((time, at) => time - (without[at] ?? 0)));
  await bare.quit();
  print("The first turn's snapshots and card (ms)", [first]);
  print("A later turn's (ms)", [median(later)]);
  printBudget("A later turn's, in runs of git status", median(later) / (await timeOfStatus(workload)), 3);
  await pi.quit();
}

/** A round is 100 writes and a finish. */
export function benchEndurance(workload: Workload): Promise<void> {
  const { scratch, repository, changed } = workload;
  return inPi(scratch, repository.root, [EXTENSION], async (pi) => {
    const page = await open(pi, OurPage, changed.length);
    for (let round = 1; round <= 100; round++) {
      for (let write = 0; write < 100; write++)
        await edit(workload, page, [changed[(round * 7 + (write % 10)) % changed.length] as string]);
      await page.finish();
      if (![10, 50, 100].includes(round)) continue;
      const { heap = Number.NaN, memory } = await pi.probe("collect");
      print(`pi's heap and resident size after ${round * 100} writes (MB)`, [heap, memory]);
    }
  });
}
