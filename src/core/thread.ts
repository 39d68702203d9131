import * as v from "valibot";
import { LIMITS } from "./limits.ts";
import { WorkspacePath } from "./paths.ts";
import { ObjectId } from "./version.ts";

export const Uuid = v.pipe(v.string(), v.regex(/^[0-9a-f-]{36}$/, "not an id"));
export const LineNumber = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** The pane that a comment was made on. `earlier` is the left one of a view whose left side never moves. */
export const Side = v.picklist(["current", "proposed", "reviewed", "head", "earlier"]);
export type Side = v.InferOutput<typeof Side>;

export function isNewSide(side: Side): boolean {
  return side === "current" || side === "proposed";
}

/** Lines of one blob. It never changes: where they are now is worked out from it. */
export const LineAnchor = v.pipe(
  v.object({
    side: Side,
    start: LineNumber,
    end: LineNumber,
    /** `null` when the entry that held it could not be unsealed. */
    blob: v.nullable(ObjectId),
    quote: v.pipe(v.string(), v.maxLength(4000)),
  }),
  v.check(({ start, end }) => start < end, "the range of lines is empty"),
);
export type LineAnchor = v.InferOutput<typeof LineAnchor>;

/** Without `lines`, the whole file. */
export const Anchor = v.object({ path: WorkspacePath, lines: v.optional(LineAnchor) });
export type Anchor = v.InferOutput<typeof Anchor>;

/** Text in a comment box. Its id is that of the thread it edits or will become. */
export const Draft = v.object({
  id: Uuid,
  /** `null` for a note on the whole review. */
  anchor: v.nullable(Anchor),
  /** The id of the sent comment whose thread it continues. It has that one's anchor and number. */
  replyTo: v.optional(Uuid),
  /** A message in the chat, which has no number and is in no feedback. */
  isChat: v.optional(v.literal(true)),
  text: v.pipe(
    v.string(),
    v.maxLength(LIMITS.commentCharacters, `a comment holds at most ${LIMITS.commentCharacters} characters`),
  ),
});
export type Draft = v.InferOutput<typeof Draft>;

export interface Thread extends Draft {
  /** Counted from 1 in each log, and never reused. */
  readonly number: number;
}

/** A file with comments, and where it is now. */
export interface Move {
  readonly from: string;
  readonly to: string;
}

/** A comment on the file that it has followed. Its own anchor stays, since the file may move back. */
export function afterMoves<T extends Draft>(comment: T, moves: readonly Move[]): T {
  const move = moves.find(({ from }) => from === comment.anchor?.path);
  return move ? { ...comment, anchor: { ...comment.anchor, path: move.to } } : comment;
}

export function isBlank(draft: Draft): boolean {
  return draft.text.trim() === "";
}

/** Reading order: the notes on the review, then file by file from the top. */
export function byPosition(a: Draft, b: Draft): number {
  const pathA = a.anchor?.path ?? "";
  const pathB = b.anchor?.path ?? "";
  if (pathA !== pathB) return pathA < pathB ? -1 : 1;
  return (a.anchor?.lines?.start ?? -1) - (b.anchor?.lines?.start ?? -1);
}
