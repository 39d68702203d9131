import { placeIn } from "../core/anchor.ts";
import type { Conversation, Message } from "../core/conversation.ts";
import type { ReviewState } from "../core/events.ts";
import { LIMITS } from "../core/limits.ts";
import { isNewSide } from "../core/thread.ts";
import type { Blobs } from "../review/views/blobs.ts";

// Threads as the CLI's JSON has them.

/** Those that the user has written in during this round, and not resolved. */
function threadsOfRound({ conversations, discussed }: ReviewState): Conversation[] {
  const ids = new Set(discussed.map(({ id, replyTo }) => replyTo ?? id));
  return conversations.open.filter(({ id }) => ids.has(id)).sort((a, b) => a.number - b.number);
}

/** In the order of a verdict's `comments`. */
export function commentsOfRound(state: ReviewState): Conversation[] {
  return threadsOfRound(state).filter(({ anchor }) => anchor);
}

export function unanswered(state: ReviewState): Conversation[] {
  return threadsOfRound(state).filter(({ messages }) => messages.at(-1)?.from === "user");
}

function textOf(messages: readonly Message[]): string {
  return messages.map(({ text }) => text.trim()).join("\n\n");
}

function plain(messages: readonly Message[]) {
  return messages.map(({ from, text }) => ({ from, text }));
}

export function bodyOf({ messages }: Conversation, { discussed }: ReviewState): string {
  return textOf(messages.filter((message) => discussed.some(({ id }) => id === message.id)));
}

/** In the lines of this round, counted from one. */
async function positionOf({ anchor }: Conversation, { proposal }: ReviewState, blobs: Blobs) {
  if (!anchor?.lines) return { file: anchor?.path ?? null, side: "new", line: null };
  const { path, lines } = anchor;
  const isNew = isNewSide(lines.side);
  const entry = proposal?.changes.find((change) => change.path === path)?.[isNew ? "after" : "before"];
  const { start, end, outdated } = entry
    ? await placeIn(lines, entry, (id) => blobs.lines(path, id, LIMITS.content))
    : { ...lines, outdated: false };
  return {
    file: path,
    side: isNew ? "new" : "old",
    line: start + 1,
    endLine: end - start > 1 ? end : undefined,
    outdated: outdated ? lines.quote : undefined,
  };
}

export async function verdictRemarks(state: ReviewState, blobs: Blobs) {
  const notes = threadsOfRound(state).filter(({ anchor }) => !anchor);
  const comments = commentsOfRound(state).map(async (thread) => ({
    ...(await positionOf(thread, state, blobs)),
    body: bodyOf(thread, state),
    discussion: thread.messages.some(({ from }) => from === "agent") ? plain(thread.messages) : undefined,
  }));
  return { summary: notes.map((note) => bodyOf(note, state)).join("\n\n"), comments: await Promise.all(comments) };
}

export function discussionRemarks(state: ReviewState, blobs: Blobs) {
  const remarks = unanswered(state).map(async (thread) => {
    const asked = thread.messages.findLastIndex(({ from }) => from === "agent") + 1;
    return {
      thread: thread.number,
      ...(await positionOf(thread, state, blobs)),
      comment: textOf(thread.messages.slice(asked)),
      history: plain(thread.messages.slice(0, asked)),
    };
  });
  return Promise.all(remarks);
}
