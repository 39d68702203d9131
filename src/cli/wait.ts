import { setTimeout } from "node:timers/promises";
import { quote } from "shell-quote";
import { clearState } from "../review/log/clear.ts";
import { linkTo } from "../window/window.ts";
import { ensureServer, isUp } from "./launch.ts";
import { print, say } from "./places.ts";
import { unanswered } from "./remarks.ts";
import type { Server, Session } from "./session.ts";
import { settings } from "./settings.ts";

const EXIT_CODES: Record<string, number> = { approve: 0, request_changes: 2, reject: 3, pending: 4, discussion: 5 };
const POLL_MS = 50;
const CHECK_SERVER_MS = 2000;

export interface Waiting {
  /** In seconds; 0 is forever. Without it, the command does not wait. */
  readonly timeout?: number;
  readonly open?: boolean;
}

/** Prints the verdict or the questions as soon as there are any, or else that the review is pending. */
export async function wait(session: Session, { timeout, open = false }: Waiting): Promise<void> {
  const deadline = timeout === 0 ? Number.POSITIVE_INFINITY : Date.now() + (timeout ?? 0) * 1000;
  const next = (command: string, ...more: string[]) =>
    `review-loop ${[command, session.id, ...more].join(" ")} --dir ${quoted(session.dir)}`;
  let server: Server | undefined;
  for (;;) {
    const { size } = session.logStats;
    const state = await clearState(session);
    const { undecided } = state;
    if (!undecided || unanswered(state).length > 0) {
      const outcome = await (await import("./report.ts")).report(session);
      if ("verdict" in outcome) return end(outcome, outcome.verdict);
      say(`Change no file. Answer every thread with: ${next("answer", "answers.json")}`);
      return end(outcome, outcome.status);
    }
    if (server?.proposal !== undecided.id || !(await isUp(server))) {
      const opens = !server && open && (await session.about()).open;
      // It may have gone because the verdict came just now.
      if (session.logStats.size !== size) continue;
      server = await ensureServer(session, undecided.id, opens);
      say(`Review ${session.id}, round ${undecided.round}, is open at ${linkTo(server)}`);
    }
    if (Date.now() >= deadline) break;
    const until = Math.min(deadline, Date.now() + CHECK_SERVER_MS);
    while (session.logStats.size === size && Date.now() < until) await setTimeout(POLL_MS);
  }
  const hint =
    (await settings()).waitMode === "poll"
      ? `The user has not decided yet. Keep waiting with: ${next("wait")}`
      : `The user has not decided yet. Give them the url and end your turn. When they say so, run: ${next("result")}`;
  end({ status: "pending", session: session.id, url: linkTo(server), dir: session.dir, hint }, "pending");
}

function end(json: object, outcome = ""): void {
  print(json);
  process.exitCode = EXIT_CODES[outcome] ?? 1;
}

/** Every shell on Windows takes double quotes and forward slashes. */
function quoted(path: string): string {
  return process.platform === "win32" ? `"${path.replaceAll("\\", "/")}"` : quote([path]);
}
