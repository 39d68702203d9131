import { type Message, suggestionIn } from "../../../src/core/conversation.ts";
import type { Draft } from "../../../src/core/thread.ts";
import { applySuggestion } from "../decide/commands.ts";
import { isOnProposal } from "../state/navigation.ts";
import { applied, files } from "../state/review.ts";
import { Markdown } from "../ui/markdown.tsx";
import { SuggestedDiff } from "./small-diff.tsx";

/** What the user wrote, with its suggestion as a diff. `canApply` is for one whose code is on screen, unchanged. */
export function Words({ comment, canApply }: { comment: Draft; canApply?: boolean }) {
  const { id, anchor, text } = comment;
  const suggestion = suggestionIn(comment);
  if (!suggestion || !anchor?.lines) return <p class="text">{text}</p>;
  const isApplied = applied.value.includes(id);
  return (
    <>
      {suggestion.words && <p class="text">{suggestion.words}</p>}
      {files.value.has(anchor.path) && (
        <SuggestedDiff path={anchor.path} anchor={anchor.lines} lines={suggestion.lines} />
      )}
      {isApplied && <span class="tag">Applied</span>}
      {!isApplied && canApply && anchor.lines.side === "current" && !isOnProposal.value && (
        <button type="button" onClick={() => applySuggestion(id)}>
          Apply suggestion
        </button>
      )}
    </>
  );
}

export function Messages({
  messages,
  anchor,
  canApply,
}: {
  messages: readonly Message[];
  anchor: Draft["anchor"];
  canApply?: boolean;
}) {
  return (
    <>
      {messages.map(({ from, text, id }, index) => (
        <div key={index} class={`message ${from}`}>
          {(from === "agent" || index > 0 || !anchor) && <b>{from === "agent" ? "Agent" : "You"}</b>}
          {id === undefined ? <Markdown text={text} /> : <Words comment={{ id, text, anchor }} canApply={canApply} />}
        </div>
      ))}
    </>
  );
}
