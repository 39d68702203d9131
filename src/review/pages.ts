import * as v from "valibot";
import { messageOf } from "../core/errors.ts";
import { Command, type HostMessage, Request, type Summary, type Update } from "../core/protocol.ts";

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

  connect(send: Send, run: (command: Command) => Promise<unknown>, everything: () => Update): Connection {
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

  publish(update: Update): void {
    this.summary = { ...this.summary, ...update.summary };
    this.broadcast({ type: "update", ...update });
  }

  /** Returns whether any page was there to get it. */
  broadcast(message: HostMessage): boolean {
    for (const send of this.#greeted) send(message);
    return this.#greeted.size > 0;
  }
}

function describe(issue: v.BaseIssue<unknown>): string {
  return [v.getDotPath(issue), issue.message.slice(0, 200)].filter(Boolean).join(": ");
}
