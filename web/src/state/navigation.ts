import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { ListedFile, View } from "../../../src/core/listing.ts";
import { baseline, files } from "./review.ts";

export const view = signal<View>("reviewed");
export const filter = signal("");
/** It stays when the file leaves the view, so that nothing jumps under the reader. */
export const selectedPath = signal<string | null>(null);

export const viewFiles = computed(() => [...files.value.values()].filter((file) => file[view.value]));

/** Every word of the filter must be somewhere in the path. */
export const matchingFiles = computed(() => {
  const fold = (text: string) => text.normalize().toLowerCase();
  const words = fold(filter.value).split(/\s+/).filter(Boolean);
  if (words.length === 0) return viewFiles.value;
  return viewFiles.value.filter(({ path }) => words.every((word) => fold(path).includes(word)));
});

function newestFirst(a: ListedFile, b: ListedFile): number {
  return b.mtime - a.mtime || (a.path < b.path ? -1 : 1);
}

export const recentFiles = computed(() => matchingFiles.value.toSorted(newestFirst));

export function isInView(path: string | null): boolean {
  return path !== null && files.value.get(path)?.[view.value] !== undefined;
}

function selectNewestUnlessListed(): void {
  if (isInView(selectedPath.value)) return;
  selectedPath.value = (recentFiles.value[0] ?? viewFiles.value.toSorted(newestFirst)[0])?.path ?? null;
}

export function switchView(next: View): void {
  batch(() => {
    view.value = next;
    selectNewestUnlessListed();
  });
}

/** Opens a file, in the other view if only that has it. */
export function goToFile(path: string): void {
  batch(() => {
    if (!isInView(path) && files.value.has(path)) view.value = view.value === "head" ? "reviewed" : "head";
    selectedPath.value = path;
  });
}

export const round = computed(() => baseline.value?.id);

/** Keeps a change on screen: at the start of each round, and when the first file of an empty view arrives. */
export function followRounds(): void {
  effect(() => {
    if (round.value) untracked(selectNewestUnlessListed);
  });
  let wasEmpty = true;
  effect(() => {
    const isEmpty = viewFiles.value.length === 0;
    if (wasEmpty && !isEmpty) untracked(selectNewestUnlessListed);
    wasEmpty = isEmpty;
  });
}
