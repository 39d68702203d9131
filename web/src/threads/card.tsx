import { useSignal } from "@preact/signals";
import { Pencil, Trash2 } from "lucide";
import type { ComponentChildren } from "preact";
import { lineLabel, type Place } from "../../../src/core/anchor.ts";
import { entryOn } from "../../../src/core/listing.ts";
import type { Side } from "../../../src/core/thread.ts";
import { ask } from "../state/host.ts";
import { files } from "../state/review.ts";
import { showError } from "../state/toasts.ts";
import { IconButton } from "../ui/icon.tsx";
import { CommentBox } from "./comment-box.tsx";
import { type Comment, edit, isWaiting, remove, startReply } from "./comments.ts";
import { Messages, Words } from "./messages.tsx";
import { DiffSince } from "./small-diff.tsx";
import "./threads.css";

const LEFT_SIDES: Record<Side, string> = {
  current: "",
  proposed: "",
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

/** The buttons of a comment that has not been sent. */
function Tools({ comment, goTo }: Pick<CardProps, "comment" | "goTo">) {
  if (isWaiting(comment)) return <span class="tag">Waiting for the agent</span>;
  const startEditing = () => {
    goTo?.();
    edit(comment);
  };
  return (
    <>
      {comment.draft && <span class="tag">Draft</span>}
      <IconButton icon={Pencil} label="Edit" onClick={startEditing} />
      {comment.thread && <IconButton icon={Trash2} label="Delete" onClick={() => remove(comment).catch(showError)} />}
    </>
  );
}

/** What follows the header of a thread that has been sent. */
function Exchange({ comment, goTo, canApply }: Pick<CardProps, "comment" | "goTo"> & { canApply: boolean }) {
  const { conversation, anchor, replies = [] } = comment;
  if (!conversation) return null;
  const { id, isResolved, messages } = conversation;
  const hasBox = (reply: Comment) => reply.draft !== undefined && goTo === undefined;
  return (
    <>
      <Messages messages={messages} anchor={anchor} canApply={canApply} />
      {replies.map((reply) =>
        hasBox(reply) ? (
          <div key={reply.id} class="message">
            <CommentBox comment={reply} />
          </div>
        ) : (
          <div key={reply.id} class="message">
            <header>
              <b class="spacer">You, not sent yet</b>
              <Tools comment={reply} goTo={goTo} />
            </header>
            <Words comment={reply} canApply={canApply} />
          </div>
        ),
      )}
      {!replies.some(hasBox) && (
        <footer>
          <button
            type="button"
            onClick={() => {
              goTo?.();
              startReply(conversation);
            }}
          >
            Reply
          </button>
          <button
            type="button"
            class={isResolved ? "" : "strong"}
            onClick={() => ask({ type: "resolve", id, isResolved: !isResolved }).catch(showError)}
          >
            {isResolved ? "Reopen" : "Resolve"}
          </button>
        </footer>
      )}
    </>
  );
}

export function Card({ comment, place, isOnCode, goTo, children }: CardProps) {
  const { thread, draft, anchor, conversation } = comment;
  const showsChange = useSignal(false);
  const hasBox = draft !== undefined && goTo === undefined;
  const title = describe(comment, place);
  const number = (thread ?? conversation)?.number;
  const lines = anchor?.lines;
  const hasChanged = place && lines && (place.outdated || place.end - place.start !== lines.end - lines.start);
  const isAnswered = conversation?.messages.at(-1)?.from === "agent";
  const canApply = Boolean(isOnCode && !hasChanged);
  const toggleChange = () => {
    showsChange.value = !showsChange.value;
  };
  return (
    <article class={hasBox ? "card editing" : "card"} aria-label={number ? `#${number} ${title}` : title}>
      {children}
      <header>
        {number && <b>#{number}</b>}
        <span class="muted">{title}</span>
        {conversation && (
          <span class={isAnswered ? "tag good" : "tag"}>{isAnswered ? "Answered" : "Not answered"}</span>
        )}
        {!conversation && place?.outdated && <span class="tag warning">Outdated</span>}
        {conversation && hasChanged && (
          <button
            type="button"
            class="tag warning"
            aria-expanded={showsChange.value}
            title="Show what changed"
            onClick={toggleChange}
          >
            Lines changed
          </button>
        )}
        <span class="spacer" />
        {!hasBox && !conversation && <Tools comment={comment} goTo={goTo} />}
      </header>
      {anchor && lines && hasChanged && showsChange.value ? (
        <DiffSince path={anchor.path} anchor={lines} now={entryOn(files.value.get(anchor.path), lines)?.id} />
      ) : (
        lines?.quote && (place?.outdated || !isOnCode) && <pre class="quote">{lines.quote}</pre>
      )}
      {conversation ? (
        <Exchange comment={comment} goTo={goTo} canApply={canApply} />
      ) : hasBox ? (
        <CommentBox comment={comment} />
      ) : (
        <Words comment={comment} canApply={canApply} />
      )}
    </article>
  );
}
