import type { Host } from "../review/host.ts";
import { clearEntry } from "../review/log/clear.ts";
import { Review } from "../review/review.ts";
import { Opened } from "../review/views/opened.ts";
import { STATE, say } from "./places.ts";
import { settings } from "./settings.ts";

/** A review whose log is the session's. Questions and verdicts reach the agent by being in it. */
export async function openReview(
  session: Pick<Host, "readLog" | "append">,
  kind: Host["kind"],
  folder: string,
  onCloseRequest = () => {},
): Promise<Review> {
  const host: Host = {
    kind,
    readLog: session.readLog,
    append: session.append,
    deliver: (feedback) => void process.stdout.write(`${feedback}\n\n`),
    async ask({ ids }) {
      if (kind === "terminal") throw new Error("No agent is connected to this review.");
      const event = { type: "asked", ids } as const;
      session.append(await clearEntry(event));
      review.agentChanged(event);
    },
    decided() {},
    agent: () => ({ isWorking: false, streaming: "", waiting: [] }),
    enableReplies: () => false,
  };
  const review = await Review.open({
    folder,
    host,
    stateFolder: STATE.path,
    opened: new Opened(),
    turns: () => ({ isCaptured: false }),
    risk: (await settings()).risk,
    onPending() {},
    onProblem: say,
    onCloseRequest,
  });
  return review;
}
