import { signal } from "@preact/signals";
import { X } from "lucide";
import { lineLabel } from "../../../src/core/anchor.ts";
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

function FileComment({ comment }: { comment: Comment }) {
  if (!comment.anchor) return null;
  const { path, lines } = comment.anchor;
  const file = files.value.get(path);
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

/** Those that were sent with the round on screen. */
function RoundComments() {
  const { title, threads = [] } = (tab.value === "picked" && comparison.value) || {};
  if (threads.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      {threads.map(({ id, number, anchor, text }) => (
        <article key={id} class="card">
          <header>
            <b>#{number}</b>
            {anchor && (
              <button type="button" class="link path" onClick={() => goToFile(anchor.path)}>
                {printablePath(anchor.path) + (anchor.lines ? `:${lineLabel(anchor.lines)}` : "")}
              </button>
            )}
          </header>
          {anchor?.lines?.quote && <pre class="quote">{anchor.lines.quote}</pre>}
          <p class="text">{text}</p>
        </article>
      ))}
      <h3>This round</h3>
    </>
  );
}

/** Every comment of this round, and the place for notes on the whole review. */
export function CommentPanel() {
  if (!isPanelOpen.value) return null;
  const resolved = allThreads.value.filter((comment) => !comments.value.includes(comment));
  const notes = comments.value.filter(({ anchor }) => anchor === null);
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
        <RoundComments />
        {notes.map((comment) => (
          <Card key={comment.id} comment={comment} />
        ))}
        {listedComments.value.map((comment) => (
          <FileComment key={comment.id} comment={comment} />
        ))}
        {notes.length + listedComments.value.length === 0 && (
          <p class="muted empty">
            No open comments. Click a line number, or press <kbd>c</kbd>.
          </p>
        )}
        {resolved.length > 0 && (
          <details>
            <summary>Resolved ({resolved.length})</summary>
            {resolved.map((comment) =>
              comment.anchor ? (
                <FileComment key={comment.id} comment={comment} />
              ) : (
                <Card key={comment.id} comment={comment} />
              ),
            )}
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
