import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

// What pi needs to know at its start. It loads nothing, so that it costs that start nothing.

export const CARD_ENTRY = "review-loop/card";
export const QUESTION_MESSAGE = "review-loop/question";
export const REPLY_TOOL = "review_reply";
export const PROPOSE_TOOL = "review_propose";

const ARGUMENTS = {
  "diff-review": {
    turn: "Open the review on the agent's last turn",
    commit: "Review the last commit, or a range such as main...HEAD",
    close: "Close the review window",
    help: "What Review Loop can do",
  },
  "accept-all": {},
  "revert-all": {},
  fsrisk: { on: "Show the card after each turn", off: "Stop showing it" },
};

export type CommandName = keyof typeof ARGUMENTS;

export function completionsOf(command: CommandName, prefix: string) {
  return Object.entries<string>(ARGUMENTS[command])
    .filter(([value]) => prefix !== "" && value !== prefix && value.startsWith(prefix))
    .map(([value, description]) => ({ value, label: value, description }));
}

/** Each change of tools can cost the prompt cache, so it is made once. Under `--tools`, pi ignores it without a word. */
export function enableTool(pi: ExtensionAPI, name: string): boolean {
  if (!pi.getActiveTools().includes(name)) pi.setActiveTools([...pi.getActiveTools(), name]);
  return pi.getActiveTools().includes(name);
}
