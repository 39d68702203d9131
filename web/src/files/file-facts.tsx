import { Check, MessageSquare, RotateCcw, UserPen } from "lucide";
import type { LineCounts } from "../../../src/core/diff.ts";
import { LIMITS } from "../../../src/core/limits.ts";
import { type IndexMark, type ListedFile, type Status, statusOf, type View } from "../../../src/core/listing.ts";
import { nameOf } from "../../../src/core/paths.ts";
import { LEVEL_LABELS, type Risk } from "../../../src/core/risk/assess.ts";
import { plural, printablePath } from "../../../src/core/text.ts";
import { sameEntry } from "../../../src/core/version.ts";
import { tickedOf } from "../proposal/file-tick.tsx";
import { seenOfProposal } from "../proposal/verdict.ts";
import { isOnProposal, risks, tab } from "../state/navigation.ts";
import { opened } from "../state/review.ts";
import { commentCounts } from "../threads/comments.ts";
import { formatSize } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";

const MARKS: Record<IndexMark, { tag: string; spoken: string }> = {
  conflicted: { tag: "conflict", spoken: "conflicted" },
  staged: { tag: "staged", spoken: "staged content differs" },
};

/** How far the user has looked at a pending file in this round. */
export function attentionOf(file: ListedFile): "not opened" | "changed since opened" | "opened" {
  const seen = opened.value.get(file.path);
  if (seen === undefined) return "not opened";
  return sameEntry(seen, file.disk) ? "opened" : "changed since opened";
}

export function StatusLetter({ status }: { status: Status }) {
  return (
    <span class={`status ${status}`} role="img" aria-label={status} title={status}>
      {status.charAt(0).toUpperCase()}
    </span>
  );
}

export function Counts({ lines }: { lines: LineCounts | null | undefined }) {
  return (
    <span class="counts">
      {lines && lines.added > 0 && <span class="added">+{lines.added}</span>}
      {lines && lines.removed > 0 && <span class="deleted">−{lines.removed}</span>}
    </span>
  );
}

export function RiskBadge({ risk, withScore }: { risk: Risk; withScore?: boolean }) {
  return (
    <span class={`risk ${risk.level}`} title={`Risk ${risk.score} of 100: ${risk.reasons.join(", ")}`}>
      {LEVEL_LABELS[risk.level]}
      {withScore && ` ${risk.score}`}
    </span>
  );
}

export function Decision({ file: { reviewed, decision } }: { file: ListedFile }) {
  if (reviewed) return <span class="decision">Pending</span>;
  if (!decision) return null;
  return (
    <span class={`decision ${decision}`}>
      <Icon icon={decision === "accepted" ? Check : RotateCcw} size={12} />
      {decision === "accepted" ? "Accepted" : "Reverted"}
    </span>
  );
}

/** A row names only a risk that stands out. */
function notableRisk({ path }: ListedFile, view: View): Risk | undefined {
  const risk = view === tab.value ? risks.value.get(path) : undefined;
  return risk?.level === "low" ? undefined : risk;
}

/** What stands in for the counts of a file that has none. */
function sizeOf(file: ListedFile, view: View): string | false {
  const { lines, after } = file[view] ?? {};
  return (
    view !== "open" &&
    after === undefined &&
    file.size > 0 &&
    (lines === null || file.size > LIMITS.drawnAtOnce) &&
    formatSize(file.size)
  );
}

/** A row's tooltip, which a screen reader adds to its name. It starts with the full path. */
export function describeFile(file: ListedFile, view: View): string {
  const { from, lines } = file[view] ?? {};
  const comments = commentCounts.value.get(file.path);
  const risk = notableRisk(file, view);
  const progress = {
    head: file.reviewed ? "pending" : "reviewed",
    reviewed: attentionOf(file),
    settled: file.decision,
    open: undefined,
    picked: undefined,
    proposal: tickedOf(file),
    revised: undefined,
    turn: file.reviewed ? "pending" : "reviewed",
    upstream: "from upstream",
  };
  return [
    printablePath(file.path),
    view === "open" ? "unchanged" : from === undefined ? statusOf(file, view) : `renamed from ${printablePath(from)}`,
    lines ? `+${lines.added} −${lines.removed}` : sizeOf(file, view),
    risk && `${risk.level} risk: ${risk.reasons[0]}`,
    file.by?.turn && `turn ${file.by.turn}`,
    file.by?.outside && "changed outside any turn",
    file.index && MARKS[file.index].spoken,
    file.generated && "generated",
    comments && plural(comments, "comment"),
    progress[view],
  ]
    .filter(Boolean)
    .join(", ");
}

/** The inside of a row in either list. */
export function FileFacts({ file, view, folder }: { file: ListedFile; view: View; folder?: string }) {
  const status = statusOf(file, view);
  const comments = commentCounts.value.get(file.path);
  const isOfDisk = view !== "upstream" && !isOnProposal.value;
  const isUnread = isOfDisk
    ? file.reviewed && attentionOf(file) !== "opened"
    : view === tab.value && !seenOfProposal.value.has(file.path);
  const ticked = isOnProposal.value && file.proposal && tickedOf(file);
  const size = sizeOf(file, view);
  const risk = notableRisk(file, view);
  return (
    <>
      {view === "open" ? <span class="status" /> : <StatusLetter status={status} />}
      <span class="label">
        <span class={`name ${status} ${isUnread ? "unread" : ""} ${view === "settled" ? "muted" : ""}`}>
          {printablePath(nameOf(file.path))}
        </span>
        {folder && <span class="folder">{printablePath(folder)}</span>}
      </span>
      {ticked && <span class="tag warning">{ticked}</span>}
      {file.index && isOfDisk && (
        <span class={`tag ${file.index === "conflicted" ? "error" : "warning"}`}>{MARKS[file.index].tag}</span>
      )}
      {file.by?.outside && isOfDisk && (
        <span class="outside" title="Changed outside any turn">
          <Icon icon={UserPen} size={13} />
        </span>
      )}
      {risk && <RiskBadge risk={risk} />}
      {comments && (
        <span class="badge">
          <Icon icon={MessageSquare} size={11} />
          {comments}
        </span>
      )}
      {view === "settled" ? (
        <Decision file={file} />
      ) : size ? (
        <span class="counts muted">{size}</span>
      ) : (
        <Counts lines={file[view]?.lines} />
      )}
      {(view === "head" || view === "turn") && (
        <span class={file.reviewed ? "mark pending" : "mark reviewed"}>
          {!file.reviewed && <Icon icon={Check} size={13} />}
        </span>
      )}
    </>
  );
}
