import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { linkIn, notificationAfter } from "./pi.ts";

/** pi's arguments for `/fault`. */
export const FAULTS = ["-e", join(import.meta.dirname, "faults.ts")];

/** The link ended before the answer came. */
export class Dropped extends Error {}

export const note = (text) => ({ id: randomUUID(), text, anchor: null });

/** Speaks to a review over its link as the page does, and keeps what it is sent. */
export async function connectTo(link) {
  const { host, origin, hash } = new URL(link);
  const socket = new WebSocket(`ws://${host}/socket?secret=${hash.slice(1)}`, { origin });
  onTestFinished(() => socket.terminate());
  const page = { link, socket, files: new Map(), summary: {}, problems: [], received: [] };
  const waiting = [];
  const closed = new Promise((resolve) => socket.on("close", resolve));
  socket.on("error", () => socket.terminate());
  socket.on("close", () => {
    for (const { reject } of waiting) reject(new Dropped());
  });
  socket.on("message", (data) => {
    page.received.push(String(data));
    const message = JSON.parse(data);
    if (message.type === "result") waiting[message.request].resolve(message.result);
    if (message.type === "error" && message.request === undefined) page.problems.push(message.message);
    else if (message.type === "error") waiting[message.request].reject(new Error(message.message));
    Object.assign(page.summary, message.summary);
    for (const path of message.gone ?? []) page.files.delete(path);
    for (const file of message.files ?? []) page.files.set(file.path, file);
  });
  /** Takes a command, or its JSON. */
  const ask = (command) => {
    if (socket.readyState !== WebSocket.OPEN) return Promise.reject(new Dropped());
    const request = waiting.push(Promise.withResolvers()) - 1;
    socket.send(`{"request":${request},"command":${typeof command === "string" ? command : JSON.stringify(command)}}`);
    return waiting[request].promise;
  };
  const paths = () => [...page.files.keys()].filter((path) => page.files.get(path).reviewed).sort();
  const known = () => paths().map((path) => ({ path, entry: page.files.get(path).disk }));
  const read = (path, blob = page.files.get(path).disk.id) => ask({ type: "read", path, blob, large: true });
  const finish = (files = known()) => ask({ type: "finish", baseline: page.summary.baseline.id, files });
  const draftOn = async (path, text) => {
    const blob = page.files.get(path).disk.id;
    const [quote] = (await read(path, blob)).text.split("\n");
    return { ...note(text), anchor: { path, lines: { side: "current", start: 0, end: 1, blob, quote } } };
  };

  await once(socket, "open");
  await ask({ type: "hello" });
  // This changes nothing, and is answered only once the review has started and has its drafts back.
  await ask({ type: "delete-comment", id: randomUUID() });
  expect(page.summary.baseline).not.toBeNull();
  return Object.assign(page, { closed, ask, paths, known, read, finish, draftOn });
}

export async function openLink(pi) {
  return connectTo(linkIn(await notificationAfter(pi, "/diff-review")));
}
