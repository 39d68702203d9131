import { once } from "node:events";
import { oneLine } from "../core/text.ts";
import { openWindow, readWindowSettings } from "../window/open.ts";
import { Workspace } from "../workspace/workspace.ts";
import { openReview } from "./host.ts";
import { CWD, STATE, say } from "./places.ts";
import { Session, type Where } from "./session.ts";

const POLL_MS = 500;

/** The live review, for a person. Each workspace has one log, so the next run shows only what is new. */
export async function live(options: Where & { port?: number; open: boolean }): Promise<void> {
  const settings = readWindowSettings(process.env);
  const workspace = await Workspace.open(CWD, STATE, null);
  workspace.close();
  const session = Session.live(workspace.root, options);
  await session.save({ root: workspace.root, port: 0, open: options.open });
  await session.claim({ port: 0, secret: "", proposal: "" });

  const abort = new AbortController();
  const { signal } = abort;
  const ended = once(signal, "abort");
  const close = () => abort.abort();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, close);
  const review = await openReview(session, "terminal", CWD, close);
  // One review at a time writes to a log.
  const watch = setInterval(async () => {
    const [owner] = await Promise.allSettled([session.server()]);
    if (owner.status === "rejected" || owner.value?.pid === process.pid || signal.aborted) return;
    say("Another review-loop has taken over this folder's review.");
    close();
  }, POLL_MS);
  try {
    const window = { title: `Review Loop: ${oneLine(review.name)}`, tell: say, onClosed: close, signal };
    const how = { open: options.open ? settings.open : "none", port: options.port ?? settings.port } as const;
    await Promise.all([openWindow({ ...window, connect: review.connect.bind(review) }, how), review.start()]);
    say("Finish review prints your comments here. Ctrl+C closes the review, and keeps them.");
    await ended;
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearInterval(watch);
    close();
    await review.close();
  }
}
