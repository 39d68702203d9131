import { computed, signal } from "@preact/signals";
import type { Hunk } from "../../../src/core/diff.ts";
import { hasBytes, sameEntry } from "../../../src/core/version.ts";
import { presented, surface } from "../diff/presenter.ts";
import { toggleFile, untickedOf, untickHunks } from "../proposal/ticks.ts";
import { baseline, files } from "../state/review.ts";

/** What the file on screen allows. Only Since review accepts, and only a view that ends in the disk reverts. */
export const powers = computed(() => {
  const shown = presented.value;
  const isLive = shown?.isListed === true && baseline.value?.lost === false;
  const isOnDisk = isLive && sameEntry(shown.after, files.value.get(shown.path)?.disk ?? null);
  const isFile = isLive && [shown.before, shown.after].every((entry) => entry === null || hasBytes(entry));
  return {
    tick: shown?.isListed === true && shown.view === "proposal",
    accept: isLive && shown.view === "reviewed",
    revert: isFile && (shown.view === "reviewed" || shown.view === "head" || (shown.view === "turn" && isOnDisk)),
  };
});

/** Those of the file on screen that can be acted on. */
export const hunks = computed((): readonly Hunk[] => {
  const drawn = surface.value?.drawn.value;
  const isFile = presented.value?.after?.mode !== "symlink" && presented.value?.before?.mode !== "symlink";
  return drawn && isFile && (powers.value.revert || powers.value.tick) && drawn.document === presented.value?.document
    ? drawn.hunks
    : [];
});

/** The one at the cursor or, between two, the next. */
export const currentHunk = computed(() => {
  const line = surface.value?.line.value ?? 0;
  return hunks.value.find(({ after }) => line < Math.max(1, after.end)) ?? hunks.value.at(-1);
});

/** By the pair of versions, since a tick says nothing about any other. */
const untickedByDiff = signal<ReadonlyMap<string, readonly Hunk[]>>(new Map());
const diffKey = computed(() =>
  JSON.stringify([presented.value?.path, presented.value?.before?.id, presented.value?.after?.id]),
);

export const unticked = computed(() => {
  if (powers.value.tick) return untickedOf(presented.value?.path ?? "", hunks.value);
  const chosen = new Set(untickedByDiff.value.get(diffKey.value)?.map((hunk) => JSON.stringify(hunk)));
  return chosen.size === 0 ? [] : hunks.value.filter((hunk) => chosen.has(JSON.stringify(hunk)));
});

export function setUnticked(chosen: readonly Hunk[]): void {
  if (powers.value.tick) untickHunks(presented.value?.path ?? "", hunks.value, chosen);
  else untickedByDiff.value = new Map(untickedByDiff.value).set(diffKey.value, chosen);
}

export function toggleTick(hunk = currentHunk.value): void {
  const others = unticked.value.filter((other) => other !== hunk);
  if (hunk) setUnticked(unticked.value.includes(hunk) ? others : [...others, hunk]);
  else toggleAllTicks();
}

export function toggleAllTicks(): void {
  const file = powers.value.tick && files.value.get(presented.value?.path ?? "");
  if (file) toggleFile(file);
  else setUnticked(unticked.value.length === 0 ? hunks.value : []);
}
