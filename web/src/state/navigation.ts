import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { type ListedFile, VIEWS, type View } from "../../../src/core/listing.ts";
import { matcherOf } from "../../../src/core/paths.ts";
import { risksOf } from "../../../src/core/risk/rank.ts";
import { preferences } from "./preferences.ts";
import {
  baseline,
  comparison,
  files,
  host,
  lastTurn,
  moves,
  proposal,
  riskSettings,
  settledFiles,
  wantedView,
  workspace,
} from "./review.ts";

/** The view of the file on screen. */
export const view = signal<View>("reviewed");
/** The view that the window comes back to. */
export const home = computed((): View => (host.value === "command" ? "proposal" : "reviewed"));
/** The view that the lists show. What came from upstream, what is settled and unchanged files are listed within `home`. */
export const tab = computed(() => (["upstream", "settled", "open"].includes(view.value) ? home.value : view.value));
export const isOnProposal = computed(() => tab.value === "proposal" || tab.value === "revised");
export const filter = signal("");
/** It stays when the file leaves the view, so that nothing jumps under the reader. */
export const selectedPath = signal<string | null>(null);

export const viewFiles = computed(() => [...files.value.values()].filter((file) => file[tab.value]));

/** The risks of the view's files, by path. */
export const risks = computed(() =>
  riskSettings.value ? risksOf(viewFiles.value, tab.value, riskSettings.value) : new Map<string, never>(),
);

export const tabs = computed(() => {
  const isLive = host.value !== "command";
  const shown = {
    reviewed: isLive,
    head: isLive && !workspace.value?.isPlain,
    turn: host.value === "pi",
    picked: comparison.value,
    proposal: proposal.value,
    revised: proposal.value?.isRevised,
  };
  return (Object.keys(shown) as (keyof typeof shown)[]).filter((one) => shown[one]);
});

function matching(all: readonly ListedFile[]): readonly ListedFile[] {
  const matches = matcherOf(filter.value);
  return all.filter(({ path }) => matches(path));
}

export const matchingFiles = computed(() => matching(viewFiles.value));
export const matchingSettled = computed(() => (tab.value === "reviewed" ? matching(settledFiles.value) : []));
export const openFiles = computed(() =>
  tab.value === home.value ? matching([...files.value.values()].filter((file) => file.open)) : [],
);
export const upstreamFiles = computed(() =>
  tab.value === "reviewed" ? matching([...files.value.values()].filter((file) => file.upstream)) : [],
);

/** Generated files come last, or a lock file would always be the first thing on screen. */
function newestFirst(a: ListedFile, b: ListedFile): number {
  const newer = isOnProposal.value ? 0 : b.mtime - a.mtime;
  return Number(a.generated ?? 0) - Number(b.generated ?? 0) || newer || (a.path < b.path ? -1 : 1);
}

export const recentFiles = computed(() => {
  if (!preferences.value.byRisk) return matchingFiles.value.toSorted(newestFirst);
  const scoreOf = ({ path }: ListedFile) => risks.value.get(path)?.score ?? 0;
  return matchingFiles.value.toSorted((a, b) => scoreOf(b) - scoreOf(a) || (a.path < b.path ? -1 : 1));
});

export function isInView(path: string | null): boolean {
  return path !== null && files.value.get(path)?.[view.value] !== undefined;
}

function selectNewestUnlessListed(): void {
  if (isInView(selectedPath.value)) return;
  const newest = recentFiles.value[0] ?? viewFiles.value.toSorted(newestFirst)[0];
  const annotated = host.value === "command" && openFiles.value[0];
  if (!newest && annotated) goToFile(annotated.path);
  else if (view.value !== tab.value) switchView(home.value);
  else selectedPath.value = newest?.path ?? null;
}

export function switchView(next: View): void {
  batch(() => {
    view.value = next;
    selectNewestUnlessListed();
  });
}

/** It passes over Last turn while there has been none. */
export function nextView(): void {
  const all: View[] = tabs.value.filter((one) => one !== "turn" || lastTurn.value);
  switchView(all[(all.indexOf(tab.value) + 1) % all.length] ?? home.value);
}

/** Opens a file, in another view if only that has it. */
export function goToFile(path: string, wanted: View = tab.value): void {
  const file = files.value.get(path);
  batch(() => {
    view.value =
      [wanted, ...(["reviewed", "proposal", "open"] as const), ...VIEWS].find((one) => file?.[one]) ?? tab.value;
    selectedPath.value = path;
  });
}

export const round = computed(() => baseline.value?.id);

/** Keeps a change on screen: at the start of each round, when an empty view gets a file, and when the file moves. */
export function followRounds(): void {
  const offered = computed(() => proposal.value?.id);
  effect(() => {
    const isOffered = offered.value !== undefined;
    untracked(() => {
      if (isOffered) switchView(proposal.value?.isRevised ? "revised" : "proposal");
      else if (isOnProposal.value) switchView(home.value);
    });
  });
  effect(() => {
    if (round.value) untracked(selectNewestUnlessListed);
  });
  effect(() => {
    const path = selectedPath.value;
    if (path === null || isInView(path)) return;
    const renamed = viewFiles.value.find((file) => file[view.value]?.from === path);
    const to = renamed?.path ?? moves.value.find(({ from }) => from === path)?.to;
    if (to !== undefined) selectedPath.value = to;
  });
  effect(() => {
    const wanted = wantedView.value;
    if (wanted)
      untracked(() => (wanted.path === undefined ? switchView(wanted.view) : goToFile(wanted.path, wanted.view)));
  });
  effect(() => {
    const file = files.value.get(selectedPath.value ?? "");
    // It was undone, or the agent has changed it again.
    if ((view.value === "settled" || view.value === "open") && file?.reviewed) view.value = "reviewed";
    if (view.value === "picked" && !comparison.value) untracked(() => switchView("reviewed"));
  });
  let wasEmpty = true;
  effect(() => {
    const isEmpty = viewFiles.value.length === 0;
    if (wasEmpty && !isEmpty) untracked(selectNewestUnlessListed);
    wasEmpty = isEmpty;
  });
}
