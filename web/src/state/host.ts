import { signal } from "@preact/signals";
import type { ListedFile } from "../../../src/core/listing.ts";
import type { Command, HostMessage, ResultOf } from "../../../src/core/protocol.ts";
import { applyUpdate } from "./review.ts";
import { showError } from "./toasts.ts";
import { type LinkState, openTransport, type SendMessage } from "./transport.ts";

export const link = signal<LinkState>("connecting");

/** From the click on Finish review, or on a verdict, until its answer. */
export const isFinishing = signal(false);

/** What the user asked for, while the host is at it. */
export const underWay = signal<readonly string[]>([]);
const LONG_WORK: Partial<Record<Command["type"], string>> = {
  finish: "Finishing the review…",
  accept: "Accepting…",
  "plan-revert": "Checking the files…",
  revert: "Reverting…",
  undo: "Undoing…",
  verdict: "Recording the verdict…",
  compare: "Comparing…",
};

const waiting = new Map<number, PromiseResolvers>();
let parts: (readonly ListedFile[])[] = [];
let lastRequest = 0;
let send: SendMessage;

interface PromiseResolvers {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The host could not be reached. The page already says so, so this needs no message of its own. */
export class Disconnected extends Error {
  override message = "The window is not connected. Nothing was changed.";
}

export function connectToHost(): void {
  send = openTransport({ message: receive, state: setLink });
}

export function ask<C extends Command>(command: C): Promise<ResultOf<C>> {
  if (link.peek() !== "open") return Promise.reject(new Disconnected());
  const result = new Promise<ResultOf<C>>((resolve, reject) => {
    waiting.set(++lastRequest, { resolve, reject });
    send({ request: lastRequest, command });
  });
  const words = LONG_WORK[command.type];
  if (!words) return result;
  underWay.value = [...underWay.peek(), words];
  // The host takes these one at a time, in order.
  return result.finally(() => {
    underWay.value = underWay.peek().slice(1);
  });
}

/** For commands that the user did not ask for in so many words, and that are sent again after a reconnect. */
export function reportUnlessDisconnected(error: unknown): void {
  if (!(error instanceof Disconnected)) showError(error);
}

function setLink(state: LinkState): void {
  for (const { reject } of waiting.values()) reject(new Disconnected());
  waiting.clear();
  parts = [];
  link.value = state;
  if (state === "open") ask({ type: "hello" }).catch(reportUnlessDisconnected);
}

function receive(message: HostMessage): void {
  if (message.type === "part") parts.push(message.files);
  else if (message.type === "update")
    applyUpdate({ ...message, files: [...parts.splice(0), message.files ?? []].flat() });
  else if (message.type === "focus") window.focus();
  else if (message.type === "closed") setLink("closed");
  else if (message.type === "result" || message.type === "error") {
    const request = waiting.get(message.request ?? 0);
    waiting.delete(message.request ?? 0);
    if (message.type === "result") request?.resolve(message.result);
    else if (request) request.reject(new Error(message.message));
    else showError(message.message);
  }
}
