import { Check, MessageSquare } from "lucide";
import type { LineCounts } from "../../../src/core/diff.ts";
import type { ListedFile } from "../../../src/core/listing.ts";
import { plural, printablePath } from "../../../src/core/text.ts";
import { type Entry, sameEntry } from "../../../src/core/version.ts";
import { view } from "../state/navigation.ts";
import { opened } from "../state/review.ts";
import { commentCounts } from "../threads/comments.ts";
import { Icon } from "../ui/icon.tsx";

export type Status = "added" | "deleted" | "modified";

export function statusOf(before: Entry, after: Entry): Status {
  if (before === null) return "added";
  return after === null ? "deleted" : "modified";
}

/** How far the user has looked at a pending file in this round. */
export function attentionOf(file: ListedFile): "not opened" | "changed since opened" | "opened" {
  const seen = opened.value.get(file.path);
  if (seen === undefined) return "not opened";
  return sameEntry(seen, file.disk) ? "opened" : "changed since opened";
}

export function StatusLetter({ status }: { status: Status }) {
  return (
    <span class={`status ${status}`} title={status}>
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

/** What a screen reader says for a row. It starts with the full path. */
export function describeFile(file: ListedFile): string {
  const { before = null, lines } = file[view.value] ?? {};
  const comments = commentCounts.value.get(file.path);
  return [
    printablePath(file.path),
    statusOf(before, file.disk),
    lines && `+${lines.added} −${lines.removed}`,
    comments && plural(comments, "comment"),
    view.value === "head" ? (file.reviewed ? "pending" : "reviewed") : attentionOf(file),
  ]
    .filter(Boolean)
    .join(", ");
}

/** The inside of a row in either list. */
export function FileFacts({ file, name, folder }: { file: ListedFile; name: string; folder?: string }) {
  const { before = null, lines } = file[view.value] ?? {};
  const status = statusOf(before, file.disk);
  const comments = commentCounts.value.get(file.path);
  const isUnread = file.reviewed && attentionOf(file) !== "opened";
  return (
    <>
      <StatusLetter status={status} />
      <span class="label">
        <span class={`name ${status} ${isUnread ? "unread" : ""}`}>{printablePath(name)}</span>
        {folder && <span class="folder">{printablePath(folder)}</span>}
      </span>
      {comments && (
        <span class="badge">
          <Icon icon={MessageSquare} size={11} />
          {comments}
        </span>
      )}
      <Counts lines={lines} />
      {view.value === "head" && (
        <span class={file.reviewed ? "mark pending" : "mark reviewed"}>
          {!file.reviewed && <Icon icon={Check} size={13} />}
        </span>
      )}
    </>
  );
}
