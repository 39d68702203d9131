import { randomUUID } from "node:crypto";
import type { ConversationEvent } from "../core/conversation.ts";
import { ReviewState } from "../core/events.ts";
import { LIMITS } from "../core/limits.ts";
import { decodeEntry, encodeEntry } from "./entries.ts";
import type { Host } from "./host.ts";

/** Logs the agent's answer to a numbered thread. It needs no open review and no key. Its errors are for the agent. */
export async function logAnswer(host: Host, number: number, text: string): Promise<ConversationEvent> {
  const state = new ReviewState();
  // What is damaged is reported when the review opens.
  for (const read of await Promise.allSettled(host.readLog().map((entry) => decodeEntry(entry, null)))) {
    if (read.status === "fulfilled" && read.value) state.apply(read.value.event);
  }
  const thread = [...state.conversations.threads.values()].find((one) => one.number === number);
  if (!thread) {
    const open = state.conversations.open.map((one) => `#${one.number}${one.anchor ? ` (${one.anchor.path})` : ""}`);
    throw new Error(
      `There is no thread #${number}. ${open.length > 0 ? `The open ones are ${open.join(", ")}.` : "None is open."}`,
    );
  }
  if (text.trim() === "" || text.length > LIMITS.commentCharacters) {
    throw new Error(`An answer has between 1 and ${LIMITS.commentCharacters} characters.`);
  }
  const event = { type: "answer", id: randomUUID(), thread: thread.id, text } as const;
  host.append(await encodeEntry({ event }, () => Promise.reject(new Error("An answer is not sealed."))));
  return event;
}
