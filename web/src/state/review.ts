import { batch, computed, signal } from "@preact/signals";
import type { ListedFile } from "../../../src/core/listing.ts";
import type { Summary, Update } from "../../../src/core/protocol.ts";
import type { Entry } from "../../../src/core/version.ts";

// The page's copy of what the host knows. Only `applyUpdate` writes it.
const summary = signal<Partial<Summary>>({});
export const files = signal<ReadonlyMap<string, ListedFile>>(new Map());
/** The disk version of each file that was last on screen in this round. */
export const opened = signal<ReadonlyMap<string, Entry>>(new Map());
/** Goes up whenever the host has sent everything anew, as after a reconnect. */
export const greetings = signal(0);

export const host = computed(() => summary.value.host ?? "pi");
export const workspace = computed(() => summary.value.workspace);
export const baseline = computed(() => summary.value.baseline ?? null);
export const threads = computed(() => summary.value.threads ?? []);
export const hostDrafts = computed(() => summary.value.drafts ?? []);
export const moves = computed(() => summary.value.moves ?? []);
export const lastTurn = computed(() => summary.value.turn ?? null);
export const wantedView = computed(() => summary.value.wanted);
export const riskSettings = computed(() => summary.value.risk);
export const history = computed(() => summary.value.history ?? { rounds: [], turns: [], actions: [] });
export const comparison = computed(() => summary.value.comparison ?? null);
export const conversations = computed(() => summary.value.conversations ?? []);
export const chat = computed(() => summary.value.chat ?? []);
export const agent = computed(() => summary.value.agent ?? { isWorking: false, streaming: "", waiting: [] });
export const applied = computed(() => summary.value.applied ?? []);
export const lastProposal = computed(() => summary.value.proposal ?? null);
/** The one that waits for a verdict. */
export const proposal = computed(() => (lastProposal.value?.outcome ? null : lastProposal.value));
export const storedTicks = computed(() => summary.value.ticks);
export const offer = computed(() => summary.value.offer ?? null);
export const notices = computed(() => summary.value.notices ?? []);
export const fault = computed(() => summary.value.fault ?? null);
export const storedPreferences = computed(() => summary.value.preferences);
export const pendingFiles = computed(() => [...files.value.values()].filter((file) => file.reviewed));
/** Accepted or reverted in this round, with nothing left to review. */
export const settledFiles = computed(() => [...files.value.values()].filter((file) => file.settled && !file.reviewed));

export function applyUpdate(update: Update): void {
  batch(() => {
    if (update.summary) summary.value = { ...summary.value, ...update.summary };
    if (update.reset || update.files?.length || update.gone?.length) {
      const next = new Map(update.reset ? [] : files.value);
      for (const path of update.gone ?? []) next.delete(path);
      for (const file of update.files ?? []) next.set(file.path, file);
      files.value = next;
    }
    if (update.opened) {
      const next = new Map(update.summary?.baseline || update.reset ? [] : opened.value);
      for (const { path, entry } of update.opened) next.set(path, entry);
      opened.value = next;
    }
    if (update.reset) greetings.value++;
  });
}
