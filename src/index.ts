import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { ReviewSession } from "./pi/session.ts";

/** Late enough to stay out of pi's start, early enough to be ready before anyone has typed a command. */
const PRELOAD_DELAY_MS = 750;
const ARGUMENTS = [
  { value: "close", label: "close", description: "Close the review window" },
  { value: "help", label: "help", description: "What /diff-review can do" },
];

export default function reviewLoop(pi: ExtensionAPI): void {
  let loading: Promise<typeof import("./pi/session.ts")> | undefined;
  let preload: NodeJS.Timeout | undefined;
  let session: ReviewSession | undefined;
  const load = () => {
    loading ??= import("./pi/load.ts").then((module) => module.load());
    return loading;
  };

  pi.registerCommand("diff-review", {
    description: "Review what changed since your last review, in a live diff window",
    getArgumentCompletions: (prefix) =>
      ARGUMENTS.filter(({ value }) => prefix !== "" && value !== prefix && value.startsWith(prefix)),
    // pi catches and shows what a command handler throws.
    async handler(argument, ctx) {
      if (!ctx.hasUI) throw new Error("/diff-review needs pi's terminal UI or RPC mode.");
      const { ReviewSession } = await load();
      session ??= new ReviewSession(pi, ctx);
      session.command(argument.trim());
    },
  });

  pi.on("session_start", (_event, ctx) => {
    // If loading fails, the command reports it.
    if (ctx.hasUI) preload = setTimeout(() => void Promise.allSettled([load()]), PRELOAD_DELAY_MS).unref();
  });
  pi.on("session_tree", () => session?.branchChanged());
  pi.on("session_shutdown", async () => {
    clearTimeout(preload);
    const ending = session;
    session = undefined;
    await ending?.end();
  });
}
