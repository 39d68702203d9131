import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { ScratchRepository } from "../harness/scratch-repository.ts";
import type { Workload } from "./workload.ts";

export const SIZES = {
  small: { files: 1000, changed: 10 },
  medium: { files: 20_000, changed: 200 },
  large: { files: 100_000, changed: 2000 },
} as const;

const WORDS = "user order total index cache value result parse render queue token price limit event route".split(" ");

/** About 3 KB of code-like text, the same for the same seed. */
function linesOf(seed: number): string[] {
  let state = seed + 1;
  const next = (below: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  };
  const word = () => WORDS[next(WORDS.length)];
  return Array.from(
    { length: 64 },
    () => `export const ${word()}${next(9999)} = ${word()}(${word()}, ${next(99999)});\n`,
  );
}

export function pathOf(file: number): string {
  return `packages/p${Math.floor(file / 1000)}/src/m${Math.floor(file / 25) % 40}/file${file}.ts`;
}

/** Revision 0 is what is committed. Each later one differs from it in three lines, on the first screen. */
export function contentOf(file: number, revision: number): string {
  const lines = linesOf(file);
  if (revision > 0) lines.splice((file + revision) % 30, 3, ...linesOf(file + revision * 1_000_003).slice(0, 3));
  return lines.join("");
}

export async function buildRepository(root: string, files: number): Promise<ScratchRepository> {
  const repository = new ScratchRepository(root);
  const importer = spawn("git", ["fast-import", "--quiet"], { cwd: root, stdio: ["pipe", "inherit", "inherit"] });
  function* commit() {
    yield "commit refs/heads/main\ncommitter Review Loop <review-loop@example.invalid> 0 +0000\ndata 4\nSeed\n";
    for (let file = 0; file < files; file++) {
      const content = contentOf(file, 0);
      yield `M 100644 inline ${pathOf(file)}\ndata ${content.length}\n${content}\n`;
    }
  }
  await Promise.all([pipeline(commit, importer.stdin), once(importer, "close")]);
  repository.git("reset", "-q", "--hard");
  return settled(repository);
}

/** Git rereads files that are as new as its index, at every status, until the index is written again. */
async function settled(repository: ScratchRepository): Promise<ScratchRepository> {
  await setTimeout(1100);
  repository.git("update-index", "--refresh", "--force-write-index");
  return repository;
}

let revision = 0;

/** `changed` of the files are edited, spread evenly. */
export async function seededWorkload(
  scratch: string,
  { files, changed }: { files: number; changed: number },
): Promise<Workload> {
  const repository = await buildRepository(mkdtempSync(join(scratch, "seeded-")), files);
  const numbers = new Map(
    spread(
      Array.from({ length: files }, (_, file) => [pathOf(file), file] as const),
      changed,
    ),
  );
  const edit = (paths: readonly string[]) => {
    for (const path of paths) repository.write({ [path]: contentOf(numbers.get(path) ?? 0, ++revision) });
  };
  edit([...numbers.keys()]);
  return { scratch, repository, changed: [...numbers.keys()], edit };
}

/** A clone of any repository, in which one source file in twenty gets a line more at each edit. */
export async function clonedWorkload(scratch: string, source: string): Promise<Workload> {
  const root = mkdtempSync(join(scratch, "clone-"));
  execFileSync("git", ["clone", "-q", source, root]);
  const repository = await settled(new ScratchRepository(root));
  const sources = repository.git("ls-files", "-z", "*.ts", "*.js", "*.py", "*.go", "*.rs", "*.c", "*.java").split("\0");
  const changed = spread(sources.filter(Boolean), Math.max(10, Math.round(sources.length / 20)));
  const edit = (paths: readonly string[]) => {
    for (const path of paths) {
      const lines = repository.read(path).split("\n");
      repository.write({ [path]: lines.toSpliced(lines.length >> 1, 0, `retries = ${++revision};`).join("\n") });
    }
  };
  edit(changed);
  return { scratch, repository, changed, edit };
}

function spread<T>(all: readonly T[], count: number): T[] {
  return [...new Set(Array.from({ length: count }, (_, index) => all[Math.floor((index * all.length) / count)] as T))];
}
