export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs each in turn, `runs` times over, so that a slow spell of the machine hits all alike. */
export async function inTurn<One, Figures>(
  runs: number,
  all: readonly One[],
  measure: (one: One) => Promise<Figures>,
): Promise<Figures[][]> {
  const results = all.map((): Figures[] => []);
  for (let run = 0; run < runs; run++) for (const [at, one] of all.entries()) results[at]?.push(await measure(one));
  return results;
}

export function medians<Name extends string>(results: readonly Record<Name, number>[][], name: Name): number[] {
  return results.map((runs) => median(runs.map((run) => run[name])));
}

const cell = (value: number) => value.toFixed(1).padStart(10);

/** With a second figure, which is the peer's, the ratio and its target. */
export function print(label: string, [ours = Number.NaN, theirs]: readonly number[], target?: number): void {
  const ratio =
    theirs && target && `${cell(theirs / ours)}×  target ${target}×${theirs / ours < target ? "  MISSED" : ""}`;
  console.log(`  ${label.padEnd(58)}${cell(ours)}${theirs === undefined ? "" : cell(theirs)}${ratio ?? ""}`);
}

export function printBudget(label: string, value: number, most: number): void {
  console.log(`  ${label.padEnd(58)}${cell(value)}  at most ${most}${value > most ? "  MISSED" : ""}`);
}
