// docs/performance.md has the options and the method.
import { existsSync, mkdtempDisposableSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { EXTENSION } from "../harness/paths.ts";
import { benchBudgets, benchEndurance, benchStart } from "./budgets.ts";
import { benchEngine, benchGrowth } from "./engine.ts";
import { benchFeatures } from "./features.ts";
import { benchLongFile, benchLongTasks } from "./heavy-page.ts";
import { benchIdle } from "./idle.ts";
import { OriginalPage, OurPage } from "./pages.ts";
import { clonedWorkload, SIZES, seededWorkload } from "./repositories.ts";
import { inPi } from "./terminal-pi.ts";
import { print } from "./timing.ts";
import { benchWindow } from "./window.ts";
import { type Field, timeOfStatus, type Workload } from "./workload.ts";

type Part = (workload: Workload, field: Field) => Promise<void>;

const AT_EACH_SIZE: Record<string, Part> = {
  engine: benchEngine,
  window: benchWindow,
  budgets: benchBudgets,
  idle: benchIdle,
  features: benchFeatures,
};
const ONCE: Record<string, [Part, changed: number]> = {
  growth: [benchGrowth, 200],
  start: [benchStart, 10],
  endurance: [benchEndurance, 200],
  tasks: [benchLongTasks, 5000],
  "long-file": [benchLongFile, 1],
};
const PARTS = Object.keys({ ...AT_EACH_SIZE, ...ONCE });

const { values } = parseArgs({
  options: {
    against: { type: "string" },
    difit: { type: "string" },
    repo: { type: "string", multiple: true, default: [] },
    only: { type: "string", default: PARTS.join() },
    sizes: { type: "string", default: "small,medium,large" },
    runs: { type: "string", default: "3" },
  },
});
const typed = (...path: string[]) => resolve(process.env.INIT_CWD ?? ".", ...path);
const only = values.only.split(",");
const sizes = values.sizes.split(",").filter(Boolean) as (keyof typeof SIZES)[];
const originals = values.against ? [{ extension: typed(values.against, "src/index.ts"), Page: OriginalPage }] : [];
const field: Field = {
  runs: Number(values.runs),
  contenders: [{ extension: EXTENSION, Page: OurPage }, ...originals],
  difit: values.difit && typed(values.difit),
};
const missing = [
  ...originals.map(({ extension }) => extension),
  ...values.repo.map((one) => typed(one)),
  field.difit ?? ".",
].find((path) => !existsSync(path));
const problem =
  (missing && `${missing} does not exist.`) ||
  (!sizes.every((size) => size in SIZES) && "--sizes takes small, medium and large.") ||
  (!only.every((part) => PARTS.includes(part)) && `--only takes ${PARTS.join(", ")}.`) ||
  (!(field.runs >= 1) && "--runs takes a number.");
if (problem) {
  console.error(problem);
  process.exit(1);
}

using folder = mkdtempDisposableSync(join(tmpdir(), "review-loop-bench-"));
const scratch = folder.path;
async function run(title: string, workload: Workload, parts: readonly Part[]): Promise<void> {
  console.log(`\n${title}, ${workload.changed.length} changed`.padEnd(66), "ours      peer");
  print("git status (ms)", [await timeOfStatus(workload)]);
  for (const part of parts) await part(workload, field);
  rmSync(workload.repository.root, { recursive: true });
}

console.log(`Medians of ${field.runs} runs. Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}.`);
// pi compiles an extension once after it is installed, and keeps the result.
for (const { extension } of field.contenders) await inPi(scratch, scratch, [extension], (pi) => pi.probe());
const parts = only.flatMap((part) => AT_EACH_SIZE[part] ?? []);
for (const size of parts.length > 0 ? sizes : [])
  await run(`${size}: ${SIZES[size].files} files`, { ...(await seededWorkload(scratch, SIZES[size])), size }, parts);
for (const repo of values.repo) await run(repo, await clonedWorkload(scratch, typed(repo)), parts);
for (const [name, [part, changed]] of Object.entries(ONCE).filter(([name]) => only.includes(name))) {
  const files = Math.max(1000, changed);
  await run(`${name}: ${files} files`, await seededWorkload(scratch, { files, changed }), [part]);
}
