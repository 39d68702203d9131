import { computed, signal } from "@preact/signals";
import { versionsToMark } from "../../../src/core/listing.ts";
import type { Finished } from "../../../src/core/protocol.ts";
import { ask, isFinishing, link } from "../state/host.ts";
import { isOnProposal } from "../state/navigation.ts";
import { agent, baseline, opened, pendingFiles, settledFiles } from "../state/review.ts";
import { clearInfo, showError, showInfo } from "../state/toasts.ts";
import { words } from "../state/words.ts";
import { flushDrafts, writtenComments } from "../threads/comments.ts";

/** The second half of a double click must not mark the edits that the first half left pending. */
const REST_MS = 700;

const isResting = signal(false);
/** The outcome, and the baseline that it made. */
export const lastFinish = signal<(Finished & { readonly baseline: string | undefined }) | null>(null);

/** What the banner says of the feedback is over once the agent starts on it. */
export function followFinishes(): void {
  computed(() => agent.value.isWorking).subscribe((isWorking) => {
    if (isWorking) lastFinish.value = null;
  });
}

export const canFinish = computed(
  () =>
    link.value === "open" &&
    !isOnProposal.value &&
    baseline.value?.lost === false &&
    !isFinishing.value &&
    !isResting.value &&
    (pendingFiles.value.length + settledFiles.value.length + writtenComments.value.length > 0 ||
      baseline.value.hasUntoldReverts),
);

export async function finish(): Promise<void> {
  if (!canFinish.value || !baseline.value) return;
  // Fixed at the click: what was last on screen, or else what the list knows.
  const files = pendingFiles.value.flatMap((file) => versionsToMark(file, opened.value));
  const command = { type: "finish" as const, baseline: baseline.value.id, upstream: baseline.value.upstream, files };
  isFinishing.value = true;
  try {
    await flushDrafts();
    const finished = await ask(command);
    lastFinish.value = { ...finished, baseline: baseline.value?.id };
    clearInfo();
    isResting.value = true;
    setTimeout(() => {
      isResting.value = false;
    }, REST_MS);
  } catch (error) {
    showError(error);
  } finally {
    isFinishing.value = false;
  }
}

export function insertFeedbackAgain(): void {
  ask({ type: "insert-feedback" }).then(() => showInfo(`The feedback is in ${words.value.inbox}.`), showError);
}
