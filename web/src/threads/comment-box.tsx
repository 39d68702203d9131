import { Diff } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { suggestionIn, suggestionOf } from "../../../src/core/conversation.ts";
import { isBlank, isNewSide } from "../../../src/core/thread.ts";
import { focusDiff } from "../diff/presenter.ts";
import { linesOf } from "../state/content.ts";
import { isFinishing } from "../state/host.ts";
import { host } from "../state/review.ts";
import { showError } from "../state/toasts.ts";
import { belongsToIme, MOD } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { asking, type Comment, discard, discuss, hasUnsavedText, save, type, typingIn } from "./comments.ts";

/** A box is rebuilt when its comment moves, as when the file is deleted under it. The caret must not move too. */
let caret: { id: string; start: number; end: number } | undefined;

export function CommentBox({ comment }: { comment: Comment }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const { id, text } = comment;
  const shouldFocus = typingIn.value === id;

  useLayoutEffect(() => {
    const element = box.current;
    if (!element || !shouldFocus) return;
    if (document.activeElement !== element) {
      element.focus({ preventScroll: true });
      const { start, end } = caret?.id === id ? caret : { start: text.length, end: text.length };
      element.setSelectionRange(start, end);
    }
    return () => {
      caret = { id, start: element.selectionStart, end: element.selectionEnd };
    };
  }, [shouldFocus]);

  const leave = () => {
    typingIn.value = null;
    focusDiff();
  };
  // The host's update can take the box away before its answer comes, and keys pressed between the two must not be lost.
  const isLeaving = useRef(false);
  const leaveOnce = () => {
    if (isLeaving.current) leave();
    isLeaving.current = false;
  };
  useLayoutEffect(() => leaveOnce, []);
  const leaveAfter = (sending: Promise<void>) => {
    isLeaving.current = true;
    sending.then(leaveOnce, (error) => {
      isLeaving.current = false;
      showError(error);
    });
  };
  const submit = () => {
    if (!isBlank(comment)) leaveAfter(save(comment));
  };
  const isQuestion = asking.value === id && host.value !== "terminal";
  const askNow = () => leaveAfter(discuss(comment));
  const { path = "", lines } = comment.anchor ?? {};
  const suggest = async () => {
    const own = lines?.blob ? (await linesOf(path, lines.blob))?.slice(lines.start, lines.end) : undefined;
    if (own) type(comment, `${box.current?.value ?? ""}\n${suggestionOf(own)}`.trimStart());
    box.current?.focus();
  };
  const cancel = () => {
    discard(comment);
    leave();
  };
  const handleKey = (event: KeyboardEvent) => {
    if (belongsToIme(event)) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.shiftKey) submit();
    else if (event.key === "Escape") (hasUnsavedText(comment) ? leave : cancel)();
    else return;
    event.preventDefault();
  };
  const handleBlur = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    queueMicrotask(() => {
      const hasMovedOn = currentTarget.isConnected && document.activeElement !== currentTarget;
      if (hasMovedOn && typingIn.peek() === id) typingIn.value = null;
    });
  };

  return (
    <>
      <div class="growing" data-text={text}>
        <textarea
          ref={box}
          aria-label="Comment"
          placeholder={
            isQuestion
              ? "What would you like to know about this code?"
              : comment.replyTo
                ? "Reply"
                : "What should the agent change?"
          }
          rows={2}
          value={text}
          readOnly={isFinishing.value}
          onInput={({ currentTarget }) => type(comment, currentTarget.value)}
          onKeyDown={handleKey}
          onFocus={() => {
            typingIn.value = id;
          }}
          onBlur={handleBlur}
        />
      </div>
      <footer>
        {lines && isNewSide(lines.side) && (
          <IconButton
            icon={Diff}
            label="Suggest a change"
            disabled={suggestionIn(comment) !== null}
            onClick={() => suggest().catch(showError)}
          />
        )}
        <span class="spacer" />
        <button type="button" onClick={cancel}>
          Cancel
        </button>
        <button
          type="button"
          class={isQuestion ? "strong" : ""}
          title="Send this to the agent now, as a question"
          hidden={host.value === "terminal"}
          disabled={isBlank(comment)}
          onClick={askNow}
        >
          Ask the agent
        </button>
        <button
          type="button"
          title={`${MOD}Enter`}
          class={isQuestion ? "" : "strong"}
          disabled={isBlank(comment)}
          onClick={submit}
        >
          Save comment
        </button>
      </footer>
    </>
  );
}
