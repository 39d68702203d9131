import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { hasCode, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { type HostMessage, REFUSED } from "../core/protocol.ts";
import { linkTo, PAGE_FILE, parseJson, type ReviewWindow, type WindowOptions } from "./window.ts";

export interface BrowserOptions {
  /** 0 takes any free port. */
  readonly port: number;
  /** Whether to start the user's browser, or only give the link. */
  readonly launch: boolean;
  /** That of an earlier server, whose tabs may still be trying to come back. */
  readonly secret?: string;
  /** What the user is told before the link, the first time. */
  readonly preface: string;
}

export interface BrowserLink extends ReviewWindow {
  readonly port: number;
  readonly secret: string;
  /** Starts the user's browser, unless a tab is there. */
  launch(): Promise<void>;
}

export class PortTaken extends Error {}

const TICKET_LIFE_MS = 60_000;
/** How long the review waits for a tab that was closed or reloaded to come back. */
const RETURN_TIMEOUT_MS = 15_000;
const GOING_AWAY = 1001;
const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "frame-ancestors 'none'",
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** Any port passes, since a forwarded one may differ. Another name means DNS rebinding. */
function isLoopback({ headers }: IncomingMessage): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(headers.host ?? "");
}

function isOwnOrigin({ headers }: IncomingMessage): boolean {
  return headers.origin === `http://${headers.host}`;
}

function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

function matches(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

async function listen(port: number): Promise<Server> {
  const page = await readFile(PAGE_FILE);
  const server = createServer((request, response) => {
    // A browser names no origin when it opens a link.
    const isForeign = request.headers.origin !== undefined && !isOwnOrigin(request);
    if (!isLoopback(request) || isForeign) response.writeHead(403).end();
    else if (request.method !== "GET" || request.url !== "/") response.writeHead(404).end();
    else response.writeHead(200, PAGE_HEADERS).end(page);
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause) => {
    if (!hasCode(cause, "EADDRINUSE", "EACCES")) throw cause;
    throw new PortTaken(`Port ${port} is not free. Name another in REVIEW_LOOP_PORT or --port, or none.`, { cause });
  });
  return server.unref();
}

/** Serves the page on the loopback address. Everything else goes over a WebSocket that needs the secret. */
export async function openBrowser(
  options: WindowOptions,
  { port: wanted, launch: launches, preface, secret = newSecret() }: BrowserOptions,
): Promise<BrowserLink> {
  const { connect, tell, onClosed, signal } = options;
  const server = await listen(wanted);
  const { port } = server.address() as AddressInfo;
  const link = linkTo({ port, secret });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.message });
  // ws reads on until the other side answers a close, so a client without the secret gets no room for a message.
  const refusals = new WebSocketServer({ noServer: true, maxPayload: 1 });
  const tabs = new Set<WebSocket>();
  let ticket: { value: string; expires: number } | undefined;
  let returnTimer: NodeJS.Timeout | undefined;

  const send = (tab: WebSocket, message: HostMessage) => tab.send(JSON.stringify(message));
  const admits = (given: string) => {
    if (!ticket || ticket.expires < Date.now() || !matches(given, ticket.value)) return matches(given, secret);
    ticket = undefined;
    return true;
  };
  const serve = (tab: WebSocket) => {
    const connection = connect((message) => send(tab, message));
    tabs.add(tab);
    clearTimeout(returnTimer);
    send(tab, { type: "secret", secret });
    tab.on("message", (data, isBinary) => connection.receive(isBinary ? undefined : parseJson(String(data))));
    // ws has already closed the socket with the fitting code.
    tab.on("error", () => tabs.delete(tab));
    tab.on("close", (code) => {
      connection.disconnect();
      tabs.delete(tab);
      // A connection that merely dropped, as over SSH, may take any time to come back.
      if (code === GOING_AWAY && tabs.size === 0) returnTimer = setTimeout(onClosed, RETURN_TIMEOUT_MS).unref();
    });
  };

  server.on("error", (error) => tell(`The review's link failed: ${messageOf(error)}`));
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    if (!isLoopback(request) || !isOwnOrigin(request)) {
      socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
    } else if (admits(request.url?.replace("/socket?secret=", "") ?? "")) {
      sockets.handleUpgrade(request, socket, head, serve);
    } else {
      // A page cannot see why a handshake failed, but it can see a close code.
      refusals.handleUpgrade(request, socket, head, (tab) => tab.on("error", () => socket.destroy()).close(REFUSED));
    }
  });

  const close = () => {
    clearTimeout(returnTimer);
    for (const tab of tabs) {
      send(tab, { type: "closed" });
      tab.close();
    }
    server.close();
    server.closeAllConnections();
  };
  if (signal.aborted) close();
  signal.throwIfAborted();
  signal.addEventListener("abort", close);

  const launch = async () => {
    if (tabs.size > 0) return;
    // Other users can read a command line, so the browser gets a ticket that works once.
    ticket = { value: newSecret(), expires: Date.now() + TICKET_LIFE_MS };
    const once = linkTo({ port, secret: ticket.value });
    const failed = (error: unknown) => tell(`No browser started (${messageOf(error)}). Open ${link}`);
    const { default: open } = await import("open");
    await open(once).then((browser) => browser.on("error", failed), failed);
  };
  const present = async (words: string) => {
    clearTimeout(returnTimer);
    tell(`${words} ${link}`);
    for (const tab of tabs) send(tab, { type: "focus" });
    if (launches) await launch();
  };
  await present(preface);
  return { port, secret, launch, bringForward: () => present("The review is open at") };
}
