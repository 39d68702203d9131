import { Pencil, Trash2 } from "lucide";
import type { ComponentChildren } from "preact";
import { lineLabel, type Place } from "../../../src/core/anchor.ts";
import type { Side } from "../../../src/core/thread.ts";
import { showError } from "../state/toasts.ts";
import { IconButton } from "../ui/icon.tsx";
import { CommentBox } from "./comment-box.tsx";
import { type Comment, edit, remove } from "./comments.ts";
import "./threads.css";

const LEFT_SIDES: Record<Side, string> = {
  current: "",
  reviewed: " of Reviewed",
  head: " of HEAD",
  earlier: " of an earlier version",
};

function describe({ anchor }: Comment, place: Place | undefined): string {
  if (anchor === null) return "Note on the whole review";
  if (!anchor.lines || !place) return "File note";
  const lines = `${place.end - place.start > 1 ? "Lines" : "Line"} ${lineLabel(place)}`;
  return lines + LEFT_SIDES[anchor.lines.side];
}

interface CardProps {
  comment: Comment;
  place?: Place;
  /** Whether its code is in sight. If not, the card quotes it. */
  isOnCode?: boolean;
  /** Set where the comment's box is somewhere else: goes there. */
  goTo?: () => void;
  children?: ComponentChildren;
}

export function Card({ comment, place, isOnCode, goTo, children }: CardProps) {
  const { thread, draft, anchor } = comment;
  const hasBox = draft !== undefined && goTo === undefined;
  const title = describe(comment, place);
  const startEditing = () => {
    goTo?.();
    edit(comment);
  };
  return (
    <article class={hasBox ? "card editing" : "card"} aria-label={thread ? `#${thread.number} ${title}` : title}>
      {children}
      <header>
        {thread && <b>#{thread.number}</b>}
        <span class="muted">{title}</span>
        {place?.outdated && <span class="tag warning">Outdated</span>}
        {draft && !hasBox && <span class="tag">Draft</span>}
        <span class="spacer" />
        {!hasBox && <IconButton icon={Pencil} label="Edit" onClick={startEditing} />}
        {!hasBox && thread && (
          <IconButton icon={Trash2} label="Delete" onClick={() => remove(comment).catch(showError)} />
        )}
      </header>
      {anchor?.lines?.quote && (place?.outdated || !isOnCode) && <pre class="quote">{anchor.lines.quote}</pre>}
      {hasBox ? <CommentBox comment={comment} /> : <p class="text">{comment.text}</p>}
    </article>
  );
}
