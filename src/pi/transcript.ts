import type { MessageEndEvent } from "@earendil-works/pi-coding-agent";
import * as v from "valibot";
import type { ConversationEvent } from "../core/conversation.ts";
import { ANSWER_PLAINLY } from "../core/feedback.ts";
import { PROPOSE_TOOL, QUESTION_MESSAGE } from "./names.ts";

const Details = v.object({ ids: v.array(v.string()) });

export function textOf(content: string | readonly { readonly type: string; readonly text?: string }[]): string {
  return typeof content === "string"
    ? content
    : content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/**
 * Reads pi's own messages, in order, as events of the review. A question is sent if and only if pi has its message,
 * and the plain answers to it are in the session already, so neither gets an entry of ours.
 */
export class Transcript {
  /** Whether what the agent says now is meant for the review. */
  isAnswering = false;

  read(message: MessageEndEvent["message"]): ConversationEvent | undefined {
    if (message.role === "user")
      this.isAnswering = textOf(message.content).replace(/\s+/g, " ").includes(ANSWER_PLAINLY);
    const isResult = message.role === "toolResult" && message.toolName === PROPOSE_TOOL;
    if (isResult) this.isAnswering = textOf(message.content).includes(ANSWER_PLAINLY);
    const mayAsk = isResult || (message.role === "custom" && message.customType === QUESTION_MESSAGE);
    if (mayAsk && v.is(Details, message.details) && message.details.ids.length > 0) {
      this.isAnswering = true;
      return { type: "asked", ids: message.details.ids };
    }
    if (message.role !== "assistant" || !this.isAnswering) return undefined;
    const text =
      textOf(message.content).trim() || (message.stopReason === "error" ? `(No answer: ${message.errorMessage})` : "");
    return text === "" ? undefined : { type: "answer", id: `${message.timestamp} ${text.length}`, text };
  }
}
