import { computed, effect, signal, untracked } from "@preact/signals";
import type { Hunk } from "../../../src/core/diff.ts";
import type { ListedFile } from "../../../src/core/listing.ts";
import { isAllKept, type Ticks } from "../../../src/core/proposal.ts";
import { ask, reportUnlessDisconnected } from "../state/host.ts";
import { files, greetings, proposal, storedTicks } from "../state/review.ts";

const own = signal<{ readonly proposal: string; readonly files: readonly Ticks[] } | undefined>(undefined);

/** By path, for the files of the proposal that were opened or unticked. */
export const ticks = computed(() => {
  const known =
    [own.value, storedTicks.value].find((one) => one?.proposal === proposal.value?.id)?.files ??
    proposal.value?.ticks ??
    [];
  const isListed = ({ path, from }: Ticks) => {
    const difference = files.value.get(path)?.proposal;
    return difference !== undefined && difference.from === from;
  };
  return new Map(known.filter(isListed).map((one) => [one.path, one]));
});

export const proposedFiles = computed(() => [...files.value.values()].filter((file) => file.proposal));

/** A change without lines, such as an image or a mode, counts as one hunk. */
export function tallyOf({ path, proposal }: ListedFile): { kept: number; total: number } {
  const { isKept = true, hunks = [] } = ticks.value.get(path) ?? {};
  const total = hunks.length || proposal?.hunks || 1;
  return { kept: isKept ? total - hunks.filter((hunk) => !hunk.isKept).length : 0, total };
}

export const tally = computed(() => {
  const all = proposedFiles.value.map(tallyOf);
  return { kept: all.reduce((sum, one) => sum + one.kept, 0), total: all.reduce((sum, one) => sum + one.total, 0) };
});

function isSame(a: Hunk, b: Hunk): boolean {
  return (["before", "after"] as const).every((side) => a[side].start === b[side].start && a[side].end === b[side].end);
}

/** Once anything of a file is unticked, only a hunk that is known to be ticked counts as that. */
export function untickedOf(path: string, drawn: readonly Hunk[]): readonly Hunk[] {
  const known = ticks.value.get(path);
  if (!known || isAllKept(known)) return [];
  return drawn.filter((hunk) => !known.hunks.some((other) => other.isKept && isSame(hunk, other)));
}

function put(changed: readonly Omit<Ticks, "from">[]): void {
  const next = new Map(ticks.peek());
  for (const one of changed) next.set(one.path, { ...one, from: files.peek().get(one.path)?.proposal?.from });
  own.value = { proposal: proposal.peek()?.id ?? "", files: [...next.values()] };
}

/** While there are any, what the host sends is this page's own, or older than that. */
let storing = 0;

function storeTicks(): void {
  const id = proposal.peek()?.id;
  if (id === undefined || own.peek()?.proposal !== id) return;
  storing++;
  ask({ type: "tick", proposal: id, ticks: [...ticks.peek().values()] })
    .catch(reportUnlessDisconnected)
    .finally(() => storing--);
}

/** Takes over the ticks of another window. After a reconnect it is this one's that count, as they may be unsent. */
export function followTicks(): void {
  let greeted = 0;
  effect(() => {
    const [greeting, stored] = [greetings.value, storedTicks.value];
    if (greeting !== greeted) untracked(storeTicks);
    else if (stored && storing === 0) own.value = undefined;
    greeted = greeting;
  });
}

/** From here on, the file's hunks are those that are drawn. */
export function noteDrawn(path: string, drawn: readonly Hunk[], unticked = untickedOf(path, drawn)): void {
  if (drawn.length === 0 && ticks.peek().has(path)) return;
  const hunks = drawn.map((hunk) => ({ ...hunk, isKept: !unticked.includes(hunk) }));
  put([{ path, hunks, isKept: drawn.length === 0 || unticked.length < drawn.length }]);
}

export function untickHunks(path: string, drawn: readonly Hunk[], unticked: readonly Hunk[]): void {
  noteDrawn(path, drawn, unticked);
  storeTicks();
}

export function tickFiles(paths: readonly string[], isKept: boolean): void {
  put(
    paths.map((path) => ({
      path,
      isKept,
      hunks: (ticks.peek().get(path)?.hunks ?? []).map((hunk) => ({ ...hunk, isKept })),
    })),
  );
  storeTicks();
}

export function toggleFile(file: ListedFile): void {
  const { kept, total } = tallyOf(file);
  tickFiles([file.path], kept < total);
}
