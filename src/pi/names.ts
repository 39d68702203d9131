// What pi needs to know at its start. It imports nothing, so that it costs that start nothing.

export const CARD_ENTRY = "review-loop/card";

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
