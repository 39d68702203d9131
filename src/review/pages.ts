import * as v from "valibot";
import { messageOf } from "../core/errors.ts";
import { Command, type HostMessage, Request, type Summary, type Update } from "../core/protocol.ts";
import { paced } from "../workspace/pace.ts";

/** More files than this in one message would hold up pi while it is written out. */
const FILES_PER_MESSAGE = 1000;

export type Send = (message: HostMessage) => void;

/** One page, as its transport sees it. */
export interface Connection {
  /** Takes anything, and never throws: the page gets a result or an error. */
  receive(message: unknown): void;
  disconnect(): void;
}

/** The pages that show a review. It checks what they send, and keeps them all up to date. */
export class Pages {
  summary: Summary;
  readonly #greeted = new Set<Send>();

  constructor(summary: Summary) {
    this.summary = summary;
  }

  connect(transport: Send, run: (command: Command) => Promise<unknown>, everything: () => Update): Connection {
    const send = inParts(transport);
    const answer = async (input: unknown) => {
      const parsed = v.safeParse(Command, input, { abortEarly: true });
      if (!parsed.success) throw new Error(`Refused a message from the page: ${describe(parsed.issues[0])}.`);
      if (parsed.output.type === "hello") {
        this.#greeted.add(send);
        send({ type: "update", reset: true, summary: this.summary, ...everything() });
      }
      return run(parsed.output);
    };
    return {
      receive: (message) => {
        if (!v.is(Request, message)) return send({ type: "error", message: "Refused a malformed message." });
        const { request, command } = message;
        answer(command).then(
          (result) => send({ type: "result", request, result }),
          (error) => send({ type: "error", request, message: messageOf(error) }),
        );
      },
      disconnect: () => void this.#greeted.delete(send),
    };
  }

  /** Only for the pages that connect from now on. */
  remember(summary: Partial<Summary> = {}): void {
    this.summary = { ...this.summary, ...summary };
  }

  publish(update: Update): void {
    this.remember(update.summary);
    this.broadcast({ type: "update", ...update });
  }

  /** Returns whether any page was there to get it. */
  broadcast(message: HostMessage): boolean {
    for (const send of this.#greeted) send(message);
    return this.#greeted.size > 0;
  }
}

/** Sends a long list of files piece by piece, and keeps every later message behind it. */
function inParts(transport: Send): Send {
  const waiting: HostMessage[] = [];
  const drain = async () => {
    for (; waiting[0]; waiting.shift()) await paced(() => transport(waiting[0] as HostMessage));
  };
  return (message) => {
    const files = (message.type === "update" && message.files) || [];
    const isIdle = waiting.length === 0;
    if (isIdle && files.length <= FILES_PER_MESSAGE) return transport(message);
    for (let at = 0; at < files.length; at += FILES_PER_MESSAGE) {
      waiting.push({ type: "part", files: files.slice(at, at + FILES_PER_MESSAGE) });
    }
    waiting.push(message.type === "update" ? { ...message, files: [] } : message);
    if (isIdle) void drain();
  };
}

function describe(issue: v.BaseIssue<unknown>): string {
  return [v.getDotPath(issue), issue.message.slice(0, 200)].filter(Boolean).join(": ");
}
