import { type HostMessage, RECEIVER, REFUSED } from "../../../src/core/protocol.ts";

export type LinkState = "connecting" | "open" | "dropped" | "refused" | "closed";

export interface TransportListener {
  message(message: HostMessage): void;
  state(state: LinkState): void;
}

export type SendMessage = (message: object) => void;

declare global {
  interface Window {
    glimpse?: { send: SendMessage; close(): void };
    [RECEIVER]?: (message: HostMessage) => void;
  }
}

const RETRY_MS = 1000;
const SECRET_KEY = "secret";

export function openTransport(listener: TransportListener): SendMessage {
  const { glimpse } = window;
  if (!glimpse) return openSocket(listener);
  window[RECEIVER] = listener.message;
  queueMicrotask(() => listener.state("open"));
  return (message) => glimpse.send(message);
}

function openSocket(listener: TransportListener): SendMessage {
  let socket: WebSocket | undefined;
  let retry: number | undefined;

  const connect = () => {
    // The secret leaves the address bar, and so the browser's history; the tab keeps it for reloads.
    if (location.hash) sessionStorage.setItem(SECRET_KEY, location.hash.slice(1));
    history.replaceState(null, "", location.pathname);
    clearTimeout(retry);
    socket?.close();
    const secret = encodeURIComponent(sessionStorage.getItem(SECRET_KEY) ?? "");
    const current = new WebSocket(`ws://${location.host}/socket?secret=${secret}`);
    socket = current;
    current.onmessage = ({ data }) => {
      const message: HostMessage = JSON.parse(data);
      if (message.type === "closed") socket = undefined;
      if (message.type !== "secret") return listener.message(message);
      sessionStorage.setItem(SECRET_KEY, message.secret);
      listener.state("open");
    };
    current.onclose = ({ code }) => {
      if (socket !== current) return;
      listener.state(code === REFUSED ? "refused" : "dropped");
      if (code !== REFUSED) retry = setTimeout(connect, RETRY_MS);
    };
  };

  connect();
  // With a fixed port, a new link differs only in its fragment, which loads no new page.
  addEventListener("hashchange", connect);
  return (message) => socket?.send(JSON.stringify(message));
}
