import { writeQuestions } from "../core/feedback.ts";
import type { Thread } from "../core/thread.ts";
import type { Comments } from "./comments.ts";
import { placeThreads } from "./finish.ts";
import type { Host } from "./host.ts";
import type { LiveViews } from "./live.ts";

/** Saves what is typed, and gives the comments that have not gone to the agent and are not on their way. */
export async function takePending(
  comments: Comments,
  views: LiveViews,
  host: Host,
  ids?: readonly string[],
): Promise<Thread[]> {
  const isWanted = ({ id, isChat }: Pick<Thread, "id" | "isChat">) =>
    (ids ? ids.includes(id) : !isChat) && !host.agent().waiting.includes(id);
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
  const threads = await takePending(comments, views, host, ids);
  if (threads.length === 0) throw new Error("There is nothing to ask. Write a comment first.");
  const canReply = threads.some(({ isChat }) => !isChat) && host.enableReplies();
  await host.ask({
    ids: threads.map(({ id }) => id),
    text: writeQuestions(await placeThreads(threads, views), canReply),
  });
}
