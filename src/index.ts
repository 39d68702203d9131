import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import {
  CARD_ENTRY,
  type CommandName,
  completionsOf,
  enableTool,
  PROPOSE_TOOL,
  QUESTION_MESSAGE,
  REPLY_TOOL,
} from "./pi/names.ts";
import type { ReviewSession } from "./pi/session.ts";
import { proposesBySetting, registerTools } from "./pi/tools.ts";

/** Late enough to stay out of pi's start, early enough to be ready before anyone has typed a command. */
const PRELOAD_DELAY_MS = 750;

export default function reviewLoop(pi: ExtensionAPI): void {
  let cards: typeof import("./pi/card.ts") | undefined;
  let preload: NodeJS.Timeout | undefined;
  let session: Promise<ReviewSession> | undefined;

  const loadCards = async () => {
    cards = await import("./pi/card.ts");
  };
  const sessionOf = (ctx: ExtensionContext) => {
    session ??= import("./pi/load.ts").then(async ({ load }) => {
      const { ReviewSession } = await load();
      await loadCards();
      return new ReviewSession(pi, ctx);
    });
    return session;
  };
  /** If loading fails, a command reports it. pi's own work must go on regardless. */
  const quietly = async (work: Promise<unknown> | undefined) => void (await Promise.allSettled([work]));
  const register = (name: CommandName, description: string) =>
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: async (prefix) => [
        ...completionsOf(name, prefix),
        ...((name === "diff-review" && (await (await session)?.complete(prefix))) || []),
      ],
      // pi catches and shows what a command handler throws.
      async handler(argument, ctx) {
        if (!ctx.hasUI) throw new Error(`/${name} needs pi's terminal UI or RPC mode.`);
        await (await sessionOf(ctx)).command(name, argument.trim());
      },
    });

  register("diff-review", "Review what changed since your last review, in a live diff window");
  register("accept-all", "Mark every pending change as reviewed");
  register("revert-all", "Take back the agent's unreviewed changes, after a confirmation");
  register("fsrisk", "Show the risk of the unreviewed changes, or turn the card after each turn on or off");
  registerTools(pi, sessionOf);
  pi.registerMessageRenderer(
    QUESTION_MESSAGE,
    ({ content }, _options, theme) => new Text(String(content), 1, 1, (line) => theme.bg("userMessageBg", line)),
  );
  pi.registerEntryRenderer(CARD_ENTRY, ({ data }, options, theme) => {
    let drawn: { width: number; lines: string[] } | undefined;
    return {
      render(width) {
        if (cards && drawn?.width !== width) drawn = { width, lines: cards.drawCard(data, options, theme, width) };
        return drawn?.lines ?? [];
      },
      invalidate() {
        drawn = undefined;
      },
    };
  });

  pi.on("session_start", async (_event, ctx) => {
    const branch = ctx.sessionManager.getBranch();
    if (branch.some(hasSentThreads)) enableTool(pi, REPLY_TOOL);
    if (!ctx.hasUI) return;
    const wasOpened = branch.some((entry) => entry.type === "custom" && entry.customType === "review-loop/start");
    if (wasOpened || (await proposesBySetting())) enableTool(pi, PROPOSE_TOOL);
    preload = setTimeout(() => void quietly(sessionOf(ctx)), PRELOAD_DELAY_MS).unref();
    const hasCards = ctx.sessionManager
      .getEntries()
      .some((entry) => entry.type === "custom" && entry.customType === CARD_ENTRY);
    if (hasCards) await quietly(loadCards());
  });
  pi.on("agent_start", (_event, ctx) => {
    // Nobody would ever see the turns of a run that has neither a screen nor a session.
    if (!ctx.hasUI && !ctx.sessionManager.getSessionFile()) return;
    const number = turnNumberOf(ctx);
    void quietly(sessionOf(ctx).then(({ turns, courier }) => [turns.start(number), courier.started()]));
  });
  pi.on("tool_call", (_event, { signal }) => quietly(session?.then(({ turns }) => turns.beforeTool(signal))));
  pi.on("tool_result", ({ toolName, input, isError }) => {
    const { path } = input;
    if (isError || typeof path !== "string" || !["edit", "write"].includes(toolName)) return;
    void quietly(session?.then(({ turns }) => turns.touched(path)));
  });
  pi.on("message_update", ({ message }) => void quietly(session?.then(({ courier }) => courier.streamed(message))));
  pi.on("message_end", ({ message }) => void quietly(session?.then(({ courier }) => courier.ended(message))));
  pi.on("agent_settled", ({ aborted }) => quietly(session?.then((one) => one.turnSettled(aborted))));
  pi.on("session_tree", () => void quietly(session?.then((one) => one.branchChanged())));
  pi.on("session_shutdown", async () => {
    clearTimeout(preload);
    const ending = session;
    session = undefined;
    await quietly(ending?.then((one) => one.end()));
  });
}

function isQuestion(entry: SessionEntry): boolean {
  return entry.type === "custom_message" && entry.customType === QUESTION_MESSAGE;
}

function hasSentThreads(entry: SessionEntry): boolean {
  const hasAny = (data: unknown, key: string) => Boolean((data as Record<string, unknown[]> | null)?.[key]?.length);
  if (entry.type === "custom") return entry.customType.startsWith("review-loop/") && hasAny(entry.data, "threads");
  const result = entry.type === "message" && entry.message.role === "toolResult" && entry.message;
  return result ? result.toolName === PROPOSE_TOOL && hasAny(result.details, "ids") : isQuestion(entry);
}

/** The message that starts a turn is not in the session yet. */
function turnNumberOf(ctx: ExtensionContext): number {
  const isPrompt = (entry: SessionEntry) =>
    entry.type === "message" ? entry.message.role === "user" : isQuestion(entry);
  return ctx.sessionManager.getBranch().filter(isPrompt).length + 1;
}
