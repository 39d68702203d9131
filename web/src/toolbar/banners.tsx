import { useSignal } from "@preact/signals";
import { X } from "lucide";
import type { ComponentChildren } from "preact";
import type { Command } from "../../../src/core/protocol.ts";
import { plural, printablePath } from "../../../src/core/text.ts";
import { ask, link } from "../state/host.ts";
import { goToFile, tab } from "../state/navigation.ts";
import { baseline, fault, files, notices, offer, workspace } from "../state/review.ts";
import { showError } from "../state/toasts.ts";
import { words } from "../state/words.ts";
import { formatTime } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { insertFeedbackAgain, lastFinish } from "./finish.ts";

interface BannerProps {
  tone: "info" | "warning" | "error";
  text: string;
  /** Whether it stays for as long as it is true. */
  stays?: boolean;
  children?: ComponentChildren;
}

function Banner({ tone, text, stays, children }: BannerProps) {
  const isDismissed = useSignal(false);
  if (isDismissed.value) return null;
  const dismiss = () => {
    isDismissed.value = true;
  };
  return (
    <div class={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <span>{text}</span>
      {children}
      <span class="spacer" />
      {!stays && <IconButton icon={X} label="Dismiss" onClick={dismiss} />}
    </div>
  );
}

function CommandButton({ command, children }: { command: Command; children: ComponentChildren }) {
  return (
    <button type="button" onClick={() => ask(command).catch(showError)}>
      {children}
    </button>
  );
}

function Finished() {
  const last = lastFinish.value;
  if (!last || last.baseline !== baseline.value?.id) return null;
  const { files, comments, reverts, stillPending } = last;
  const told = [comments > 0 && plural(comments, "comment"), reverts > 0 && plural(reverts, "reverted file")].filter(
    Boolean,
  );
  const text = [
    `Marked ${plural(files, "file")} as reviewed.`,
    told.length > 0 && `Feedback with ${told.join(" and ")} is in ${words.value.inbox}, for you to send.`,
    stillPending > 0 && `Later edits to ${plural(stillPending, "file")} stay pending.`,
  ];
  return (
    <Banner key={last.baseline} tone={stillPending > 0 ? "warning" : "info"} text={text.filter(Boolean).join(" ")}>
      {told.length > 0 && (
        <button type="button" onClick={insertFeedbackAgain}>
          {words.value.again}
        </button>
      )}
    </Banner>
  );
}

function Offer() {
  if (!offer.value) return null;
  const { checkpointAt, comments } = offer.value;
  const left = [
    checkpointAt && `a review finished at ${formatTime(checkpointAt)}`,
    comments && plural(comments, "unsent comment"),
  ];
  return (
    <Banner tone="info" text={`An earlier session here left ${left.filter(Boolean).join(" and ")}.`}>
      <CommandButton command={{ type: "continue" }}>Continue from last review</CommandButton>
    </Banner>
  );
}

function BranchSwitched() {
  const from = baseline.value?.leftBranch;
  if (from === undefined || !workspace.value) return null;
  const to = workspace.value.branch ?? "a detached HEAD";
  const text = `The branch switched from ${from} to ${to}. Restarting counts all its commits as reviewed.`;
  return (
    <Banner key={text} tone="warning" text={text}>
      <CommandButton command={{ type: "restart-from-head", head: workspace.value.head }}>
        Restart from this branch's HEAD
      </CommandButton>
    </Banner>
  );
}

/** The queue has no row for a file whose disk is as reviewed, whatever the index holds. */
function IndexDiffers() {
  const marked = [...files.value.values()].filter((file) => file.index && !file.reviewed);
  const [first] = marked;
  if (!first || tab.value !== "reviewed") return null;
  const which =
    printablePath(first.path) + (marked.length > 1 ? ` and ${plural(marked.length - 1, "other file")}` : "");
  const text = `What is staged for ${which} is not what you reviewed. A commit would take something else.`;
  return (
    <Banner key={text} tone="warning" text={text}>
      <button type="button" onClick={() => goToFile(first.path, "head")}>
        Show
      </button>
    </Banner>
  );
}

export function Banners() {
  const { name, reopen } = words.value;
  const problems: Partial<Record<typeof link.value, string>> = {
    dropped: `Disconnected from ${name}. Reconnecting; what you type is kept in this tab until then.`,
    refused: `This link is not valid any more. ${reopen} for a new one.`,
  };
  const linkProblem = problems[link.value];
  return (
    <div class="banners">
      {linkProblem && <Banner stays tone="error" text={linkProblem} />}
      {fault.value && <Banner stays tone="error" text={`The list may be out of date. ${fault.value}`} />}
      {baseline.value?.lost && (
        <Banner
          stays
          tone="warning"
          text="The commit that this review started from is gone. Only uncommitted changes are listed, so unreviewed commits may be missing."
        >
          <CommandButton command={{ type: "restart-from-head", head: workspace.value?.head ?? null }}>
            Start from HEAD
          </CommandButton>
        </Banner>
      )}
      {notices.value.map((notice) => (
        <Banner key={notice} tone="warning" text={notice} />
      ))}
      <BranchSwitched />
      <IndexDiffers />
      {baseline.value?.hasEarlierCommits && (
        <Banner tone="warning" text="The agent made commits in this session before you opened the review.">
          <CommandButton command={{ type: "include-commits" }}>Include them</CommandButton>
        </Banner>
      )}
      <Offer />
      <Finished />
    </div>
  );
}
