import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Conversation } from "../../../src/core/conversation.ts";
import { type Anchor, afterMoves, byPosition, type Draft, isBlank, type Thread } from "../../../src/core/thread.ts";
import { ask, reportUnlessDisconnected } from "../state/host.ts";
import { agent, conversations, greetings, hostDrafts, moves, threads } from "../state/review.ts";
import { showError, showInfo } from "../state/toasts.ts";

/** A comment as the user sees it: saved, being typed, or both while it is edited. */
export interface Comment extends Draft {
  readonly thread?: Thread;
  readonly draft?: Draft;
  /** Once it has been sent. */
  readonly conversation?: Conversation;
  /** The user's replies in it that have not been. */
  readonly replies?: readonly Comment[];
}

/** What was typed or discarded (`null`) here, until the host has confirmed it. */
const unconfirmed = signal<ReadonlyMap<string, Draft | null>>(new Map());
/** The comment whose box should have the focus. */
export const typingIn = signal<string | null>(null);
/** The comment to scroll to, once its file is shown. */
export const wanted = signal<string | null>(null);

/** The box that was opened to ask a question. */
export const asking = signal<string | null>(null);

// A card that is the same object as before is not drawn again, so these two do not follow what is typed.
const saved = computed(() => threads.value.map((thread): Comment => ({ ...thread, thread })));
const sentCards = computed(() =>
  conversations.value.map((conversation): Comment => ({ ...conversation, conversation })),
);

/** Everything that has not been sent, replies and chat messages too. */
export const unsent = computed(() => {
  const byId = new Map(saved.value.map((comment) => [comment.id, comment]));
  const drafts = new Map<string, Draft | null>(hostDrafts.value.map((draft) => [draft.id, draft]));
  for (const [id, draft] of new Map([...drafts, ...unconfirmed.value])) {
    if (draft) byId.set(id, { ...byId.get(id), ...draft, draft });
  }
  return [...byId.values()];
});

/** One for each card, in reading order. */
export const allThreads = computed(() => {
  const sent = new Set(conversations.value.map(({ id }) => id));
  const replies = new Map<string | undefined, Comment[]>();
  for (const comment of unsent.value) replies.set(comment.replyTo, [...(replies.get(comment.replyTo) ?? []), comment]);
  const cards: Comment[] = [
    ...sentCards.value.map((card) => (replies.has(card.id) ? { ...card, replies: replies.get(card.id) } : card)),
    ...unsent.value.filter(({ id, isChat, replyTo }) => !isChat && !sent.has(replyTo ?? id)),
  ];
  return cards.map((comment) => afterMoves(comment, moves.value)).sort(byPosition);
});

export const comments = computed(() =>
  allThreads.value.filter(({ conversation, replies }) => !conversation?.isResolved || replies),
);

export function isWaiting({ id }: Draft): boolean {
  return agent.value.waiting.includes(id);
}

/** Those that Finish review or Discuss would send. */
export const writtenComments = computed(() =>
  unsent.value.filter((comment) => !comment.isChat && !isWaiting(comment) && (comment.thread || !isBlank(comment))),
);

export const listedComments = computed(() => comments.value.filter((comment) => comment.thread || !isBlank(comment)));

const countsKey = computed(() => JSON.stringify(listedComments.value.map(({ anchor }) => anchor?.path)));

/** Goes through a string so that the file lists are not redrawn at every keystroke. */
export const commentCounts = computed(() => {
  const counts = new Map<string, number>();
  for (const path of JSON.parse(countsKey.value)) counts.set(path, (counts.get(path) ?? 0) + 1);
  return counts;
});

function confirm(id: string, draft: Draft | null): void {
  if (unconfirmed.peek().get(id) !== draft) return;
  unconfirmed.value = new Map([...unconfirmed.peek()].filter(([other]) => other !== id));
}

async function push(id: string, draft: Draft | null): Promise<void> {
  await (draft ? ask({ type: "draft", draft }) : ask({ type: "discard-draft", id }));
  confirm(id, draft);
}

function change(id: string, draft: Draft | null): void {
  unconfirmed.value = new Map(unconfirmed.peek()).set(id, draft);
  push(id, draft).catch(reportUnlessDisconnected);
}

/** Resolves once the host has every keystroke. */
export async function flushDrafts(): Promise<void> {
  await Promise.all([...unconfirmed.peek()].map(([id, draft]) => push(id, draft)));
}

export function resendDraftsAfterReconnect(): void {
  effect(() => {
    if (greetings.value > 0) untracked(flushDrafts).catch(reportUnlessDisconnected);
  });
}

/** With the anchor that it was made with, wherever its file has moved. */
function draftOf(comment: Comment, text = comment.text): Draft {
  const { id, replyTo, isChat } = comment;
  return { id, replyTo, isChat, anchor: (comment.draft ?? comment.thread ?? comment).anchor, text };
}

export function type(comment: Comment, text: string): void {
  change(comment.id, draftOf(comment, text));
}

/** `crypto.randomUUID` needs a secure context, which a page loaded from a file may not be. */
export function newId(): string {
  const hex = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0"));
  return hex.join("").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export function edit(comment: Draft): void {
  batch(() => {
    type(comment, comment.text);
    typingIn.value = comment.id;
    wanted.value = comment.id;
  });
}

/** Opens a comment box. Boxes that were left empty close, and one on the same spot is reused. */
export function startComment(anchor: Anchor | null, isQuestion = false): void {
  const boxes = comments.value.filter(({ thread, conversation }) => !thread && !conversation);
  const same = boxes.find((box) => JSON.stringify(box.anchor) === JSON.stringify(anchor));
  batch(() => {
    for (const box of boxes) if (box !== same && isBlank(box)) change(box.id, null);
    const box = same ?? { id: newId(), anchor, text: "" };
    asking.value = isQuestion ? box.id : null;
    edit(box);
  });
}

export async function save(comment: Comment): Promise<void> {
  const { id } = comment;
  const typed = unconfirmed.peek().get(id);
  await ask({ type: "save-comment", draft: draftOf(comment) });
  if (typed !== undefined) confirm(id, typed);
}

export function hasUnsavedText(comment: Comment): boolean {
  return !isBlank(comment) && comment.text !== comment.thread?.text;
}

export function discard(comment: Comment): void {
  change(comment.id, null);
  if (hasUnsavedText(comment)) showInfo("Draft discarded.", { label: "Restore", run: () => edit(comment) });
}

export async function remove(comment: Comment): Promise<void> {
  await ask({ type: "delete-comment", id: comment.id });
  showInfo("Comment deleted.", { label: "Restore", run: () => void save(comment).catch(showError) });
}

export function startReply({ id, anchor }: Conversation): void {
  edit({ id: newId(), anchor, replyTo: id, text: "" });
  wanted.value = id;
}

/** Sends these now, as questions, or else all that are pending. */
export async function discuss(only?: Draft): Promise<void> {
  await flushDrafts();
  await ask({ type: "discuss", ids: only && [only.id] });
}
