import { appliedSuggestions } from "../../core/action.ts";
import { placeIn } from "../../core/anchor.ts";
import { type PlacedThread, writeQuestions } from "../../core/feedback.ts";
import { LIMITS } from "../../core/limits.ts";
import { entryOn } from "../../core/listing.ts";
import { afterMoves, type Draft, type Thread } from "../../core/thread.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Host } from "../host.ts";
import type { LiveViews } from "../views/live.ts";
import type { Comments } from "./comments.ts";

/** Saves what is typed, and gives the comments that have not gone to the agent and are not on their way. */
export async function takePending(
  comments: Comments,
  views: LiveViews,
  host: Host,
  isMeant = (comment: Draft) => !comment.isChat,
): Promise<Thread[]> {
  const isWanted = (comment: Draft) => isMeant(comment) && !host.agent().waiting.includes(comment.id);
  for (const draft of [...comments.drafts.values()].filter(isWanted)) await comments.save(draft);
  return [...views.log.state.unsent.values()].filter(isWanted);
}

/** Sends comments as questions: those named, or else all that are pending. It moves no baseline. */
export async function discuss(
  comments: Comments,
  views: LiveViews,
  host: Host,
  ids?: readonly string[],
): Promise<void> {
  const threads = await takePending(comments, views, host, ids && (({ id }) => ids.includes(id)));
  if (threads.length === 0) throw new Error("There is nothing to ask. Write a comment first.");
  const canReply = threads.some(({ isChat }) => !isChat) && host.enableReplies();
  await host.ask({
    ids: threads.map(({ id }) => id),
    text: writeQuestions(await placeThreads(threads, views), canReply),
  });
}

/** With the paths and the line numbers that their code has now. */
export function placeThreads(threads: readonly Thread[], { list, blobs, journal }: LiveViews): Promise<PlacedThread[]> {
  const applied = appliedSuggestions(journal.entries);
  return mapPaced(threads, async (made) => {
    const thread = afterMoves(made, list.moves);
    const { anchor } = thread;
    if (!anchor?.lines) return { thread, place: null };
    const entry = entryOn(list.get(anchor.path), anchor.lines);
    const place = await placeIn(anchor.lines, entry, (id) => blobs.lines(anchor.path, id, LIMITS.content));
    return { thread, place, isApplied: applied.includes(thread.id) };
  });
}
