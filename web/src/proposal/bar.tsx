import { GitPullRequestArrow } from "lucide";
import type { Proposal } from "../../../src/core/proposal.ts";
import { plural } from "../../../src/core/text.ts";
import { isOnProposal, switchView } from "../state/navigation.ts";
import { files, host, proposal } from "../state/review.ts";
import { writtenComments } from "../threads/comments.ts";
import { Icon, once } from "../ui/icon.tsx";
import { proposedFiles, tally } from "./ticks.ts";
import { canApply, canDecide, decide, seenOfProposal } from "./verdict.ts";
import "./proposal.css";

const SOURCES: Record<Proposal["source"], { title: string; applying: string }> = {
  contents: { title: "Proposed changes", applying: "Write the ticked hunks. Nothing is on disk until then" },
  worktree: { title: "Uncommitted changes", applying: "Approve the ticked hunks. The agent takes out the others" },
  patch: { title: "Patch", applying: "Approve the ticked hunks. The agent applies them" },
  commit: { title: "Commits", applying: "Approve the ticked hunks. The agent takes out the others" },
  files: { title: "Files to comment on", applying: "Tell the agent that these files are fine as they are" },
};

function Unseen() {
  const all = proposedFiles.value;
  const unseen = all.filter(({ path }) => !seenOfProposal.value.has(path)).length;
  return (
    <span class="progress">
      {unseen > 0 && `${unseen.toLocaleString("en")} of ${plural(all.length, "file")} not opened`}
    </span>
  );
}

/** What waits for a verdict, and the buttons that give one. */
export function ProposalBar() {
  if (!proposal.value) return null;
  const { title, round, source } = proposal.value;
  const { kept, total } = tally.value;
  const comments = writtenComments.value.filter(({ anchor }) => {
    const file = files.value.get(anchor?.path ?? "");
    return host.value === "command" || !anchor || file?.proposal || file?.revised;
  }).length;
  return (
    <section class="proposal-bar" aria-label="Proposal">
      <Icon icon={GitPullRequestArrow} />
      <h2 title={title}>{title || SOURCES[source].title}</h2>
      {round > 1 && <span class="tag">Round {round}</span>}
      <span class="spacer" />
      {isOnProposal.value ? (
        <>
          <Unseen />
          <button
            type="button"
            title="Turn it down, with your comments on it. Nothing is written"
            disabled={!canDecide.value}
            onClick={once(() => decide("reject"))}
          >
            Reject
          </button>
          <button
            type="button"
            title="Send your comments to the agent, for another round (R)"
            disabled={!canDecide.value}
            onClick={once(() => decide("request_changes"))}
          >
            Request changes
            {comments > 0 && <span class="count">{comments}</span>}
          </button>
          <button
            type="button"
            class="primary"
            title={`${SOURCES[source].applying} (A)`}
            disabled={!canApply.value}
            onClick={once(() => decide("approve"))}
          >
            {source === "files" ? "Approve" : `Apply ${kept.toLocaleString("en")} of ${total.toLocaleString("en")}`}
          </button>
        </>
      ) : (
        <button type="button" onClick={() => switchView("proposal")}>
          Show the proposal
        </button>
      )}
    </section>
  );
}
