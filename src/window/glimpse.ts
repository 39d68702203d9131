import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { hasCode, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { RECEIVER } from "../core/protocol.ts";
import { readLines } from "./lines.ts";
import { PAGE_FILE, parseJson, type ReviewWindow, type WindowOptions } from "./window.ts";

const SIZE = ["--width", "1480", "--height", "920"];
const HELLO_TIMEOUT_MS = 10_000;
const EXIT_TIMEOUT_MS = 2000;
const COMPLAINT_BYTES = 65_536;

const HostEvent = v.object({ type: v.string(), data: v.optional(v.unknown()) });

async function findHost(): Promise<{ path: string; extraArgs?: string[] }> {
  const override = process.env.GLIMPSE_BINARY_PATH;
  if (override) return { path: resolve(override) };
  const glimpse = await import("glimpseui").catch((cause) => {
    throw hasCode(cause, "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND") ? new Error("it is not installed") : cause;
  });
  return glimpse.getNativeHostInfo();
}

/** The Linux hosts put the path into a URL unescaped, so a page at an awkward path is shown from a copy. */
async function loadablePage(): Promise<string> {
  if (!/[#%?]/.test(PAGE_FILE)) return PAGE_FILE;
  const copy = join(await mkdtemp(join(tmpdir(), "review-loop-")), "index.html");
  await copyFile(PAGE_FILE, copy);
  return copy;
}

/** The Windows host does not read its input as UTF-8. */
function toAscii(json: string): string {
  return json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Resolves once the page itself has spoken, since the host says `ready` for a blank page too. Rejects with the reason. */
export async function openGlimpse({ title, connect, onClosed, signal }: WindowOptions): Promise<ReviewWindow> {
  const [host, page] = await Promise.all([findHost(), loadablePage()]);
  signal.throwIfAborted();
  // The Chromium host runs on `process.execPath`. Where that is a Bun binary of pi, this makes it act as Bun.
  const env = { ...process.env, BUN_BE_BUN: "1" };
  const child = spawn(host.path, [...(host.extraArgs ?? []), ...SIZE, "--title", title], { env, windowsHide: true });
  await once(child, "spawn").catch((cause) => {
    throw hasCode(cause, "ENOENT") ? new Error(`${host.path} does not exist`, { cause }) : cause;
  });
  const write = (message: object) =>
    void (child.stdin.writable && child.stdin.write(`${toAscii(JSON.stringify(message))}\n`));
  const connection = connect((message) =>
    write({ type: "eval", js: `window.${RECEIVER}(${JSON.stringify(message)})` }),
  );

  return new Promise((resolve, reject) => {
    let stage: "starting" | "loading" | "open" | "ended" = "starting";
    let lastComplaint = "";

    const end = (reason: string) => {
      if (stage === "ended") return;
      const wasOpen = stage === "open";
      stage = "ended";
      clearTimeout(helloTimer);
      connection.disconnect();
      write({ type: "close" });
      child.stdin.end();
      setTimeout(() => child.kill(), EXIT_TIMEOUT_MS).unref();
      if (page !== PAGE_FILE) void Promise.allSettled([rm(dirname(page), { recursive: true })]);
      if (!wasOpen) reject(new Error(reason));
      else if (!signal.aborted) onClosed();
    };
    const helloTimer = setTimeout(() => end("its window stayed blank"), HELLO_TIMEOUT_MS);
    const endedEarly = () => end(lastComplaint || "it closed at once; is there a display?");

    signal.addEventListener("abort", () => end("closed"));
    child.on("error", (error) => end(messageOf(error)));
    child.on("close", endedEarly);
    // A broken pipe means that the host has gone, which `close` reports.
    child.stdin.on("error", () => child.stdin.destroy());
    if (signal.aborted) end("closed");
    readLines(child.stderr, COMPLAINT_BYTES, (line) => {
      lastComplaint = line?.trim().slice(0, 200) || lastComplaint;
    });
    readLines(child.stdout, LIMITS.message, (line) => {
      if (stage === "ended") return;
      const event = line === null ? undefined : parseJson(line);
      if (!v.is(HostEvent, event)) {
        // Other lines are the chatter of the host's libraries. These may have been the page's, so it is told.
        if (stage === "open" && (line === null || line.startsWith("{"))) connection.receive(undefined);
        return;
      }
      if (event.type === "closed") endedEarly();
      else if (event.type === "ready" && stage === "starting") {
        stage = "loading";
        write({ type: "file", path: page });
      } else if (event.type === "message") {
        stage = "open";
        clearTimeout(helloTimer);
        connection.receive(event.data);
        resolve({ bringForward: async () => write({ type: "show" }) });
      }
    });
  });
}
