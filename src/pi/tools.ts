import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { PROPOSE_TOOL, REPLY_TOOL } from "./names.ts";
import type { ProposalInput } from "./proposal.ts";
import type { ReviewSession } from "./session.ts";

/** It runs at pi's start, so the settings' code is loaded only for a file that has the word. */
export async function proposesBySetting(): Promise<boolean> {
  const [file] = await Promise.allSettled([readFile(join(getAgentDir(), "review-loop.json"), "latin1")]);
  if (file.status === "rejected" || !file.value.replaceAll("\0", "").includes("propose")) return false;
  return (await (await import("../workspace/settings.ts")).readSettings(getAgentDir())).propose;
}

/** Both are off until they are needed, so that they cost other users no context. */
export function registerTools(pi: ExtensionAPI, sessionOf: (ctx: ExtensionContext) => Promise<ReviewSession>): void {
  pi.registerTool({
    name: REPLY_TOOL,
    label: "Review reply",
    description:
      "Answer one numbered thread of the user's code review: say what you changed, or why not. The answer, in Markdown, appears under their comment.",
    parameters: {
      type: "object",
      properties: { thread: { type: "integer", description: "The number after #" }, text: { type: "string" } },
      required: ["thread", "text"],
    },
    defaultActive: false,
    async execute(_call, input, _signal, _onUpdate, ctx) {
      const { thread, text } = input as { thread: number; text: string };
      await (await sessionOf(ctx)).reply(thread, text);
      return { content: [{ type: "text", text: `Answered #${thread}.` }], details: undefined };
    },
  });

  const file = {
    type: "object",
    properties: {
      path: { type: "string" },
      content: { type: "string", description: "The whole new file" },
      delete: { type: "boolean", description: "True, and no content, to delete it" },
    },
    required: ["path"],
  };
  pi.registerTool({
    name: PROPOSE_TOOL,
    label: "Propose",
    description:
      "Offer file changes for review without writing them, and wait for the user's verdict. What they approve is written for you. Use it instead of edit and write when the user wants to see changes before they land. Without files, it goes on waiting for the last proposal.",
    parameters: {
      type: "object",
      properties: { title: { type: "string", description: "One line" }, files: { type: "array", items: file } },
    },
    defaultActive: false,
    executionMode: "sequential",
    async execute(_call, input, signal, onUpdate, ctx) {
      if (!ctx.hasUI) throw new Error("Nobody can review here: pi has no terminal UI and is not in RPC mode.");
      const waiting = "Waiting for your verdict. /diff-review brings the window back, and Esc withdraws the proposal.";
      onUpdate?.({ content: [{ type: "text", text: waiting }], details: undefined });
      const { text, ids } = await (await sessionOf(ctx)).propose(input as ProposalInput, signal);
      return { content: [{ type: "text", text }], details: { ids } };
    },
  });
}
