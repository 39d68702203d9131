import { useLayoutEffect, useRef } from "preact/hooks";
import type { Place } from "../../../src/core/anchor.ts";
import { type Pane, paneOf } from "../diff/document.ts";
import type { Presented } from "../diff/presenter.ts";
import type { Surface } from "../diff/surface.ts";
import { Card } from "./card.tsx";
import { type Comment, comments, wanted } from "./comments.ts";
import { placeOf } from "./places.ts";

interface Placed {
  readonly comment: Comment;
  readonly place?: Place;
  /** Absent for a note, and where the comment's side is not drawn. */
  readonly pane?: Pane;
}

function placedIn(shown: Presented): Placed[] {
  return comments.value
    .filter(({ anchor }) => anchor?.path === shown.path)
    .map((comment) => {
      const lines = comment.anchor?.lines;
      if (!lines) return { comment };
      const pane = paneOf(lines.side);
      return {
        comment,
        place: placeOf(shown.path, lines, shown[pane]),
        pane: shown.document?.[pane] ? pane : undefined,
      };
    });
}

function Note({ comment, place }: Placed) {
  const element = useRef<HTMLDivElement>(null);
  const isWanted = wanted.value === comment.id;
  useLayoutEffect(() => {
    if (!isWanted) return;
    element.current?.scrollIntoView({ block: "nearest" });
    wanted.value = null;
  }, [isWanted]);
  return (
    <div ref={element}>
      <Card comment={comment} place={place} />
    </div>
  );
}

/** Above the diff: the comments that have no line in it. */
export function FileNotes({ shown }: { shown: Presented }) {
  const notes = placedIn(shown).filter(({ pane }) => !pane);
  if (notes.length === 0) return null;
  return (
    <div class="file-notes cards">
      {notes.map((note) => (
        <Note key={note.comment.id} {...note} />
      ))}
    </div>
  );
}

function LineComment({ comment, place, pane, surface }: Required<Placed> & { surface: Surface }) {
  const element = useRef<HTMLDivElement>(null);
  const { id } = comment;
  const isWanted = wanted.value === id;
  useLayoutEffect(() => {
    if (element.current) return surface.zones.add(id, { element: element.current, pane, place });
  }, [surface, pane, place.start, place.end, place.outdated]);
  useLayoutEffect(() => {
    if (!isWanted) return;
    surface.zones.reveal(id);
    wanted.value = null;
  }, [isWanted]);
  return (
    <div class="line-comment" ref={element}>
      <Card comment={comment} place={place} isOnCode />
    </div>
  );
}

/** Over the diff, each in the gap that the editor leaves for it. */
export function LineComments({ shown, surface }: { shown: Presented; surface: Surface }) {
  return (
    <div class="line-comments">
      {placedIn(shown).map(
        ({ comment, place, pane }) =>
          place &&
          pane && <LineComment key={comment.id} comment={comment} place={place} pane={pane} surface={surface} />,
      )}
    </div>
  );
}
