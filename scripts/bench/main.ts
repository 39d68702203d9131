// npm run bench -- [--against <checkout of pi-review-loop 0.3>] [--sizes small,medium,large] [--runs 3]
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { EXTENSION } from "../harness/paths.ts";
import { bareMemory, type Contender, type Figures, measureEngine, measureGrowth, median, timed } from "./measure.ts";
import { OriginalPage, OurPage } from "./pages.ts";
import { buildRepository, changeFiles, SIZES } from "./repositories.ts";

type Size = keyof typeof SIZES;

const ROWS: { figure: keyof Figures; label: string; targets: Record<Size, number> }[] = [
  { figure: "open", label: "/diff-review to the file list sent (ms)", targets: { small: 2, medium: 10, large: 25 } },
  { figure: "write", label: "A write to its update sent (ms)", targets: { small: 10, medium: 50, large: 500 } },
  { figure: "finish", label: "First Finish review (ms)", targets: { small: 3, medium: 10, large: 30 } },
  { figure: "block", label: "Longest block of pi's event loop (ms)", targets: { small: 3, medium: 25, large: 400 } },
  { figure: "memory", label: "Memory added to pi (MB)", targets: { small: 1, medium: 4, large: 5 } },
];
const GROWTH = { files: 1000, changed: 200, target: 50 };

const { values } = parseArgs({
  options: {
    against: { type: "string" },
    sizes: { type: "string", default: "small,medium,large" },
    runs: { type: "string", default: "3" },
  },
});
const sizes = values.sizes.split(",") as Size[];
const contenders: Contender[] = [{ extension: EXTENSION, Page: OurPage }];
if (values.against) {
  contenders.push({
    extension: resolve(process.env.INIT_CWD ?? ".", values.against, "src/index.ts"),
    Page: OriginalPage,
  });
}
if (
  !sizes.every((size) => size in SIZES) ||
  !(Number(values.runs) >= 1) ||
  !contenders.every(({ extension }) => existsSync(extension))
) {
  console.error("--sizes takes small, medium and large; --runs a number; --against a checkout with src/index.ts.");
  process.exit(1);
}

function print(label: string, [ours = Number.NaN, theirs]: number[], target?: number): void {
  const cell = (value: number) => value.toFixed(1).padStart(10);
  const ratio =
    theirs && target && `${cell(theirs / ours)}×  target ${target}×${theirs / ours < target ? "  MISSED" : ""}`;
  console.log(`  ${label.padEnd(44)}${cell(ours)}${theirs === undefined ? "" : cell(theirs)}${ratio ?? ""}`);
}

const scratch = mkdtempSync(join(tmpdir(), "review-loop-bench-"));
async function workloadOf(name: string, { files, changed }: { files: number; changed: number }) {
  const repository = await buildRepository(join(scratch, name), files);
  console.log(
    `\n${name}: ${files} files, ${changed} changed`.padEnd(53),
    values.against ? "ours  original     ratio" : "ours",
  );
  return { scratch, repository, changed: changeFiles(repository, files, changed) };
}

try {
  console.log(`Medians of ${values.runs} runs. Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}.`);
  for (const size of sizes) {
    const workload = await workloadOf(size, SIZES[size]);
    // pi compiles an extension once after it is installed, and keeps the result.
    if (size === sizes[0]) for (const contender of contenders) await measureEngine(contender, workload, 0);
    const statuses: number[] = [];
    const results = contenders.map((): Awaited<ReturnType<typeof measureEngine>>[] => []);
    for (let run = 0; run < Number(values.runs); run++) {
      const bare = await bareMemory(workload);
      statuses.push(await timed(() => workload.repository.git("--no-optional-locks", "status", "--porcelain")));
      for (const [index, contender] of contenders.entries())
        results[index]?.push(await measureEngine(contender, workload, bare));
    }
    const medians = (figure: keyof Figures | "preload") =>
      results.map((runs) => median(runs.map((run) => run[figure])));
    print("git status (ms)", [median(statuses)]);
    for (const { figure, label, targets } of ROWS) print(label, medians(figure), targets[size]);
    print("Longest block before the command (ms)", medians("preload"));
  }
  const workload = await workloadOf("rounds", GROWTH);
  const growth: number[] = [];
  for (const contender of contenders) growth.push(await measureGrowth(contender, workload));
  print("Growth of the pi session in 20 rounds (KB)", growth, GROWTH.target);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
