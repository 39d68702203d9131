import { randomUUID } from "node:crypto";
import type { ConversationEvent } from "../../core/conversation.ts";
import { type ReviewEvent, ReviewState } from "../../core/events.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Host, LogEntry } from "../host.ts";
import { decodeEntry, encodeEntry } from "./entries.ts";

// What a host can do with a log without an open review, and without the key.

/** What is damaged is left out, and reported when the review opens. */
export async function clearEvents(entries: readonly LogEntry[]): Promise<ReviewEvent[]> {
  const read = await Promise.allSettled(entries.map((entry) => decodeEntry(entry, null)));
  return read.flatMap((one) => (one.status === "fulfilled" && one.value?.event) || []);
}

export async function clearState(host: Pick<Host, "readLog">): Promise<ReviewState> {
  const state = new ReviewState();
  for (const event of await clearEvents(host.readLog())) state.apply(event);
  return state;
}

export function clearEntry(event: ConversationEvent): Promise<LogEntry> {
  return encodeEntry({ event }, () => Promise.reject(new Error("That event is not sealed.")));
}

/** The agent's answer to a numbered thread. Its errors are for the agent. */
export function answerTo({ conversations, takenBack }: ReviewState, number: number, text: string): ConversationEvent {
  const thread = [...conversations.threads.values(), ...takenBack].find((one) => one.number === number);
  if (!thread) {
    const open = conversations.open.map((one) => `#${one.number}${one.anchor ? ` (${one.anchor.path})` : ""}`);
    throw new Error(
      `There is no thread #${number}. ${open.length > 0 ? `The open ones are ${open.join(", ")}.` : "None is open."}`,
    );
  }
  if (text.trim() === "" || text.length > LIMITS.commentCharacters) {
    throw new Error(`An answer has between 1 and ${LIMITS.commentCharacters} characters.`);
  }
  return { type: "answer", id: randomUUID(), thread: thread.id, text };
}
