// npm run bench:scale -- [--counts 2000,20000] [--jobs edited,added,moved,pulled]
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { EXTENSION } from "../harness/paths.ts";
import { ScratchRepository } from "../harness/scratch-repository.ts";
import { OurPage } from "./pages.ts";
import { buildRepository, contentOf, pathOf } from "./repositories.ts";
import { inPi } from "./terminal-pi.ts";
import { timed } from "./timing.ts";

function editAll(repository: ScratchRepository, count: number, prefix = ""): ScratchRepository {
  for (let file = 0; file < count; file++) repository.write({ [prefix + pathOf(file)]: contentOf(file, 1) });
  return repository;
}

/** Each changes every file of a clone, and says how many rows that gives. */
const JOBS: Record<string, (clone: ScratchRepository, origin: ScratchRepository, count: number) => number> = {
  edited: (clone, _, count) => editAll(clone, count) && count,
  added: (clone, _, count) => editAll(clone, count, "new/") && count,
  moved: (clone, _, count) => editAll(clone.write({ packages: null }), count, "new/") && count,
  pulled(clone, origin, count) {
    editAll(origin, count).commit();
    clone.git("pull", "-q");
    clone.write({ local: "1\n" });
    return count + 1;
  },
};

const { values } = parseArgs({
  options: {
    counts: { type: "string", default: "2000,20000" },
    jobs: { type: "string", default: Object.keys(JOBS).join() },
  },
});
const print = (...cells: (string | number)[]) =>
  console.log(cells.map((cell) => (typeof cell === "number" ? cell.toFixed(0) : cell).padStart(12)).join(""));

print("job", "files", "settled ms", "finish ms", "block ms", "added MB", "session KB");
for (const [name, job] of Object.entries(JOBS).filter(([name]) => values.jobs.split(",").includes(name))) {
  for (const count of values.counts.split(",").map(Number)) {
    using folder = mkdtempDisposableSync(join(tmpdir(), "review-loop-bench-"));
    const scratch = folder.path;
    const origin = await buildRepository(join(scratch, "origin"), count);
    origin.git("clone", "-q", ".", "../clone");
    const clone = new ScratchRepository(join(scratch, "clone"));
    await inPi(scratch, clone.root, [EXTENSION], async (pi) => {
      // The first opening fixes the baseline.
      const first = new OurPage(await pi.openWindow());
      void Promise.allSettled([first.run()]);
      await first.close();
      const rows = job(clone, origin, count);
      const before = await pi.probe();
      let page = first;
      const settled = await timed(async () => {
        page = new OurPage(await pi.openWindow());
        void page.run();
        await page.settled(rows);
      });
      const finish = await timed(() => page.finish());
      const { block, memory, session } = await pi.probe();
      print(name, count, settled, finish, block, memory - before.memory, session - before.session);
    });
  }
}
