import type { ExtensionAPI, ExtensionContext, MessageEndEvent } from "@earendil-works/pi-coding-agent";
import type { ConversationEvent } from "../core/conversation.ts";
import type { AgentStatus } from "../core/protocol.ts";
import type { Question } from "../review/host.ts";
import { PROPOSE_TOOL, QUESTION_MESSAGE } from "./names.ts";
import { Transcript, textOf } from "./transcript.ts";

/** pi has no event for the end of everything that keeps it busy. */
const POLL_MS = 200;
/** A question that an idle pi has not delivered after this many polls was dropped, as without a model. */
const PATIENCE = 15;
const STREAM_GAP_MS = 50;
const KEEP_WAITING = `Your proposal is still open. After answering, call ${PROPOSE_TOOL} without files to wait for my verdict.`;

/**
 * Takes questions to the agent. It keeps them until pi is idle, since pi's own queue drops messages without a word.
 * One that is not delivered is simply forgotten: its comments are still unsent, and so offered again.
 */
export class Courier {
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #onChange: (event?: ConversationEvent) => void;
  readonly #deliver: (text: string) => void;
  readonly #transcript = new Transcript();
  #waiting: Question[] = [];
  /** For how many idle polls the first of them has been in pi's hands. */
  #handedOver: number | undefined;
  /** The call of `review_propose` that waits for the user, and so is the way to the agent meanwhile. */
  #call: ((message: Question) => void) | undefined;
  /** A verdict that came while the agent was answering a question, for the call that it is about to make. */
  #verdict: string | undefined;
  #isWorking = false;
  #streaming = "";
  #poll: NodeJS.Timeout | undefined;
  #streamTimer: NodeJS.Timeout | undefined;

  constructor(
    pi: ExtensionAPI,
    ctx: ExtensionContext,
    deliver: (text: string) => void,
    onChange: (event?: ConversationEvent) => void,
  ) {
    this.#deliver = deliver;
    this.#pi = pi;
    this.#ctx = ctx;
    this.#onChange = onChange;
  }

  get status(): AgentStatus {
    return { isWorking: this.#isWorking, streaming: this.#streaming, waiting: this.#waiting.flatMap(({ ids }) => ids) };
  }

  ask(question: Question): void {
    this.#waiting.push(question);
    this.#poll ??= setInterval(() => this.#handOver(), POLL_MS).unref();
    this.#onChange();
    this.#handOver();
  }

  #handOver(): void {
    const [first] = this.#waiting;
    if (first && this.#call) this.#call({ ...first, text: `${first.text}\n\n${KEEP_WAITING}` });
    else if (!first || (this.#handedOver ?? 0) > PATIENCE) this.forget();
    else if (this.#isWorking || !this.#ctx.isIdle()) return;
    else if (this.#handedOver !== undefined) this.#handedOver++;
    else {
      this.#handedOver = 0;
      const message = { customType: QUESTION_MESSAGE, content: first.text, display: true, details: { ids: first.ids } };
      this.#pi.sendMessage(message, { triggerTurn: true, deliverAs: "followUp" });
    }
  }

  /** Resolves to the verdict or a question, whichever is first, or to nothing after Esc. */
  async nextMessage(signal: AbortSignal | undefined): Promise<Question | undefined> {
    const { promise, resolve } = Promise.withResolvers<Question | undefined>();
    const end = (message?: Question) => {
      this.#call = undefined;
      resolve(message);
    };
    const cancel = () => end();
    this.#call = end;
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    else if (this.#waiting.length > 0) this.#handOver();
    return promise.finally(() => signal?.removeEventListener("abort", cancel));
  }

  /** With no call to take it, the verdict goes to pi's editor once the agent has stopped. */
  decided(text: string): void {
    if (this.#call) this.#call({ ids: [], text });
    else if (this.#isWorking) this.#verdict = text;
    else this.#deliver(text);
  }

  takeVerdict(): string | undefined {
    const text = this.#verdict;
    this.#verdict = undefined;
    return text;
  }

  started(): void {
    this.#isWorking = true;
    this.#onChange();
  }

  streamed(message: MessageEndEvent["message"]): void {
    if (message.role !== "assistant" || !this.#transcript.isAnswering) return;
    this.#streaming = textOf(message.content);
    this.#streamTimer ??= setTimeout(() => {
      this.#streamTimer = undefined;
      this.#onChange();
    }, STREAM_GAP_MS).unref();
  }

  ended(message: MessageEndEvent["message"]): void {
    const event = this.#transcript.read(message);
    if (!event) return;
    this.#streaming = "";
    if (event.type === "asked") {
      this.#waiting = this.#waiting.filter(({ ids }) => ids[0] !== event.ids[0]);
      this.#handedOver = undefined;
    }
    this.#onChange(event);
  }

  /** After Esc, nothing is sent on by itself. */
  settled(aborted: boolean): void {
    this.#isWorking = false;
    this.#streaming = "";
    const verdict = this.takeVerdict();
    if (verdict) this.#deliver(verdict);
    if (aborted) this.forget();
    else this.#onChange();
  }

  forget(): void {
    clearInterval(this.#poll);
    this.#poll = this.#handedOver = undefined;
    this.#waiting = [];
    this.#onChange();
  }
}
