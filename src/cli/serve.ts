import { setTimeout } from "node:timers/promises";
import { oneLine } from "../core/text.ts";
import { clearEvents, clearState } from "../review/log/clear.ts";
import type { Send } from "../review/pages.ts";
import { type BrowserLink, openBrowser, PortTaken } from "../window/browser.ts";
import { openGlimpse } from "../window/glimpse.ts";
import { readWindowSettings } from "../window/open.ts";
import type { WindowOptions } from "../window/window.ts";
import { openReview } from "./host.ts";
import { say } from "./places.ts";
import { type Server, Session, type Where } from "./session.ts";

const POLL_MS = 100;
/** A tab of the server before tries again every second. */
const RETURN_MS = 1500;

/** Shows one round until it is decided or replaced, or nobody has had it open for `idle` seconds. */
export async function serve(id: string, options: Where & { open: boolean; idle: number }): Promise<void> {
  const session = Session.find(id, options);
  const [about, earlier, { undecided }] = await Promise.all([session.about(), session.server(), clearState(session)]);
  if (!undecided) throw new Error(`The review ${id} is decided.`);
  const settings = readWindowSettings(process.env);
  const review = await openReview(session, "command", about.root);
  const abort = new AbortController();
  let pages = 0;
  const connect = (send: Send) => {
    const connection = review.connect(send);
    pages++;
    return { ...connection, disconnect: () => [pages--, connection.disconnect()] };
  };
  const title = `Review Loop: ${undecided.title || oneLine(review.name)}`;
  const window = { title, connect, tell: say, onClosed() {}, signal: abort.signal };

  try {
    const resumed = earlier?.proposal === undecided.id ? earlier : null;
    let read = session.readLog().length;
    const [link] = await Promise.all([listen(window, about.port || settings.port, resumed), review.start()]);
    const server = { port: link.port, secret: link.secret, proposal: undecided.id };
    await session.claim(server);
    if (process.connected) process.send?.({ server: { pid: process.pid, ...server } });

    const show = async () => {
      if (resumed) await setTimeout(RETURN_MS, undefined, abort);
      if (pages > 0) return;
      if (settings.open === "glimpse")
        await openGlimpse(window).catch(() => (abort.signal.aborted ? undefined : link.launch()));
      else await link.launch();
    };
    // The agent has the link, whatever becomes of the window.
    if (options.open && settings.open !== "none") void Promise.allSettled([show()]);

    for (let lastSeen = Date.now(), size = 0; Date.now() - lastSeen < options.idle * 1000; await setTimeout(POLL_MS)) {
      if (pages > 0) lastSeen = Date.now();
      // Of two servers that started at once, the one that claimed first leaves.
      if ((await session.server())?.pid !== process.pid) return;
      if (size === session.logStats.size) continue;
      size = session.logStats.size;
      const entries = session.readLog().slice(read);
      read += entries.length;
      for (const event of await clearEvents(entries)) {
        if (event.type === "answer") review.agentChanged(event);
        if (event.type === "verdict" || event.type === "proposal") return;
      }
    }
  } finally {
    await review.settled();
    abort.abort();
    await review.close();
  }
}

/** At the old link if it can, so that an open tab comes back with what was typed in it. */
function listen(window: WindowOptions, port: number, resumed: Server | null): Promise<BrowserLink> {
  const at = (place: { port: number; secret?: string }) =>
    openBrowser(window, { ...place, launch: false, preface: "The review is open at" });
  if (!resumed) return at({ port });
  return at(resumed).catch((error) => {
    if (error instanceof PortTaken) return at({ port });
    throw error;
  });
}
