import { computed, signal } from "@preact/signals";
import { X } from "lucide";
import { useMemo } from "preact/hooks";
import { entryOn } from "../../../src/core/listing.ts";
import { printablePath } from "../../../src/core/text.ts";
import { goToFile, tab } from "../state/navigation.ts";
import { baseline, comparison, files } from "../state/review.ts";
import { words } from "../state/words.ts";
import { insertFeedbackAgain } from "../toolbar/finish.ts";
import { IconButton } from "../ui/icon.tsx";
import { Card } from "./card.tsx";
import { allThreads, type Comment, comments, listedComments, startComment, wanted } from "./comments.ts";
import { placeOf } from "./places.ts";

export const isPanelOpen = signal(false);

export function togglePanel(): void {
  isPanelOpen.value = !isPanelOpen.value;
}

export function startReviewNote(): void {
  isPanelOpen.value = true;
  startComment(null);
}

function Listed({ comment }: { comment: Comment }) {
  const { path = "", lines } = comment.anchor ?? {};
  // Through a computed, so that a write to another file does not draw every card again.
  const file = useMemo(() => computed(() => files.value.get(path)), [path]).value;
  if (!comment.anchor) return <Card comment={comment} />;
  const goTo = () => {
    goToFile(path);
    wanted.value = comment.id;
  };
  return (
    <Card comment={comment} place={lines && placeOf(path, lines, entryOn(file, lines))} goTo={goTo}>
      <button type="button" class="link path" onClick={goTo}>
        {printablePath(path)}
      </button>
    </Card>
  );
}

function cardsOf(all: readonly Comment[]) {
  return all.map((comment) => <Listed key={comment.id} comment={comment} />);
}

/** Every comment, with those of the round on screen first, and the place for notes on the whole review. */
export function CommentPanel() {
  if (!isPanelOpen.value) return null;
  const { title, threads = [] } = (tab.value === "picked" && comparison.value) || {};
  const sent = new Set(threads.map(({ id, replyTo }) => replyTo ?? id));
  const ofRound = allThreads.value.filter(({ id }) => sent.has(id));
  const others = allThreads.value.filter(({ id }) => !sent.has(id));
  const shown = new Set(comments.value);
  const resolved = others.filter((comment) => !shown.has(comment));
  const notes = others.filter((comment) => comment.anchor === null && !resolved.includes(comment));
  const open = [...notes, ...listedComments.value.filter(({ id, anchor }) => anchor && !sent.has(id))];
  return (
    <aside class="panel" aria-label="All comments">
      <header>
        <h2>Comments</h2>
        <span class="spacer" />
        <button type="button" title="A note on the whole review (r)" onClick={startReviewNote}>
          Add review note
        </button>
        <IconButton icon={X} label="Hide the list" keys="a" onClick={togglePanel} />
      </header>
      <div class="cards">
        {ofRound.length > 0 && <h3>{title}</h3>}
        {cardsOf(ofRound)}
        {ofRound.length > 0 && open.length > 0 && <h3>Others</h3>}
        {cardsOf(open)}
        {ofRound.length + open.length === 0 && (
          <p class="muted empty">
            No open comments. Click a line number, or press <kbd>c</kbd>.
          </p>
        )}
        {resolved.length > 0 && (
          <details>
            <summary>Resolved ({resolved.length})</summary>
            {cardsOf(resolved)}
          </details>
        )}
      </div>
      {baseline.value?.hasFeedback && (
        <footer>
          <button type="button" class="link" onClick={insertFeedbackAgain}>
            Put the last feedback in {words.value.inbox}
          </button>
        </footer>
      )}
    </aside>
  );
}
