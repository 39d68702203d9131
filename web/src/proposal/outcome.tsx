import { CircleCheck, CircleX, MessagesSquare, TriangleAlert } from "lucide";
import { describeConflicts } from "../../../src/core/feedback.ts";
import type { ProposalSummary } from "../../../src/core/protocol.ts";
import { Placeholder } from "../ui/placeholder.tsx";

const CLOSING = "You can close this tab. If the agent is not waiting, tell it that you have decided.";

/** All that is left of a review that was opened for one verdict. */
export function Outcome({ proposal: { source, outcome } }: { proposal: ProposalSummary }) {
  const { verdict, conflicts = [] } = outcome ?? {};
  if (conflicts.length > 0) {
    return (
      <Placeholder icon={TriangleAlert} title="Not applied">
        <p>{describeConflicts(conflicts)} The agent is asked to propose it again.</p>
        <p>{CLOSING}</p>
      </Placeholder>
    );
  }
  const isWritten = verdict === "approve" && source === "contents";
  const [icon, title] =
    verdict === "approve"
      ? [CircleCheck, isWritten ? "Applied" : "Approved"]
      : verdict === "reject"
        ? [CircleX, "Rejected"]
        : [MessagesSquare, "Changes requested"];
  return (
    <Placeholder icon={icon} tone={verdict === "approve" ? "good" : undefined} title={title}>
      <p>{CLOSING}</p>
      {isWritten && (
        <p>
          To take it back, run <code>review-loop undo</code> in the project.
        </p>
      )}
    </Placeholder>
  );
}
