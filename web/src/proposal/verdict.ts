import { computed, effect, signal, untracked } from "@preact/signals";
import { describeConflicts } from "../../../src/core/feedback.ts";
import type { DECISIONS } from "../../../src/core/proposal.ts";
import { hunks } from "../decide/hunks.ts";
import { presented } from "../diff/presenter.ts";
import { ask, isFinishing, link } from "../state/host.ts";
import { files, host, lastProposal, proposal } from "../state/review.ts";
import { showError, showInfo } from "../state/toasts.ts";
import { flushDrafts, listedComments } from "../threads/comments.ts";
import { startReviewNote } from "../threads/panel.tsx";
import { followTicks, noteDrawn, tally, ticks } from "./ticks.ts";

type Decision = (typeof DECISIONS)[number];

/** The files of the proposal that have been on screen in this window. */
export const seenOfProposal = signal<ReadonlySet<string>>(new Set());

export const canDecide = computed(() => link.value === "open" && proposal.value !== null && !isFinishing.value);
export const canApply = computed(() => canDecide.value && (tally.value.kept > 0 || proposal.value?.source === "files"));

const TOLD: Record<Decision, string> = {
  approve: "Applied. Press u to undo.",
  request_changes: "Changes requested. The next proposal appears here.",
  reject: "Rejected. Nothing was written.",
};

export async function decide(verdict: Decision): Promise<void> {
  const id = proposal.value?.id;
  if (id === undefined || !(verdict === "approve" ? canApply : canDecide).value) return;
  const { kept, total } = tally.value;
  if (verdict === "request_changes" && listedComments.value.length === 0 && kept === total) {
    showInfo("Say what should change first.");
    return startReviewNote();
  }
  const command = { type: "verdict" as const, proposal: id, verdict, ticks: [...ticks.value.values()] };
  isFinishing.value = true;
  try {
    await flushDrafts();
    await ask(command);
    const conflicts = (lastProposal.value?.id === id && lastProposal.value.outcome?.conflicts) || [];
    // Elsewhere the outcome takes the place of the whole window.
    if (host.value !== "pi") return;
    if (conflicts.length > 0) showError(describeConflicts(conflicts));
    else showInfo(TOLD[verdict]);
  } catch (error) {
    showError(error);
  } finally {
    isFinishing.value = false;
  }
}

export function followProposals(): void {
  const id = computed(() => proposal.value?.id);
  effect(() => {
    if (!id.value) return;
    const carried = proposal.peek()?.ticks.map(({ path }) => path);
    seenOfProposal.value = new Set(carried?.filter((path) => !files.peek().get(path)?.revised));
  });
  effect(() => {
    const [shown, drawn] = [presented.value, hunks.value];
    if (shown?.view !== "proposal" && shown?.view !== "revised") return;
    if (!shown.isListed || shown.undrawn?.unseen) return;
    untracked(() => {
      seenOfProposal.value = new Set(seenOfProposal.value).add(shown.path);
      if (shown.view === "proposal") noteDrawn(shown.path, drawn);
    });
  });
  followTicks();
}
