import * as v from "valibot";
import type { ConversationEvent } from "../core/conversation.ts";
import type { ReviewState } from "../core/events.ts";
import { oneLine, printablePath } from "../core/text.ts";
import { answerTo, clearEntry, clearState } from "../review/log/clear.ts";
import { jsonText } from "../workspace/settings.ts";
import { readInput } from "./places.ts";
import { bodyOf, commentsOfRound } from "./remarks.ts";
import type { Session } from "./session.ts";

const Index = v.pipe(v.number(), v.safeInteger());
const Replies = v.array(v.object({ comment: Index, reply: v.string() }));
const Answers = v.array(v.object({ thread: Index, answer: v.string() }));

async function readList<Schema extends v.GenericSchema>(file: string, schema: Schema, shape: string) {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), jsonText(await readInput(file)));
  if (parsed.success) return parsed.output as v.InferOutput<Schema>;
  const [issue] = parsed.issues;
  const at = v.getDotPath(issue);
  throw new Error(`${file} must hold [${shape}]. ${at ? `At ${at}: ` : ""}${issue.message.slice(0, 200)}`);
}

export async function logAll(session: Session, events: readonly ConversationEvent[]): Promise<void> {
  for (const event of events) session.append(await clearEntry(event));
}

/** Logs all the answers, or none. */
export async function answer(session: Session, file: string): Promise<void> {
  const answers = await readList(file, Answers, '{ "thread": 1, "answer": "…" }');
  const state = await clearState(session);
  await logAll(
    session,
    answers.map(({ thread, answer: text }) => answerTo(state, thread, text)),
  );
}

/** The replies to the last verdict's comments. After a request for changes, each must have one. */
export async function repliesTo(state: ReviewState, file: string | undefined): Promise<ConversationEvent[]> {
  if (file === undefined && state.verdict?.verdict !== "request_changes") return [];
  const replies = file === undefined ? [] : await readList(file, Replies, '{ "comment": 0, "reply": "…" }');
  const comments = state.verdict ? commentsOfRound(state) : [];
  const missing = comments.flatMap((thread, index) => {
    if (replies.some(({ comment, reply }) => comment === index && reply.trim() !== "")) return [];
    return `${index} (${printablePath(thread.anchor?.path ?? "")}: "${oneLine(bodyOf(thread, state)).slice(0, 60)}")`;
  });
  if (missing.length > 0) throw new Error(`Every comment needs a reply in --replies. Missing: ${missing.join(", ")}.`);
  return replies.map(({ comment, reply }, at) => {
    const thread = comments[comment];
    if (!thread)
      throw new Error(`There is no comment ${comment}: the last verdict has ${comments.length}, counted from 0.`);
    // The same id again, should the command be cut short and repeated.
    return { ...answerTo(state, thread.number, reply), id: `${state.proposal?.id} ${at}` };
  });
}
