// What pi needs to know at its start. It imports nothing, so that it costs that start nothing.

export const CARD_ENTRY = "review-loop/card";

const ARGUMENTS = {
  "diff-review": {
    turn: "Open the review on the agent's last turn",
    close: "Close the review window",
    help: "What Review Loop can do",
  },
  fsrisk: { on: "Show the card after each turn", off: "Stop showing it" },
};

export function completionsOf(command: keyof typeof ARGUMENTS, prefix: string) {
  return Object.entries(ARGUMENTS[command])
    .filter(([value]) => prefix !== "" && value !== prefix && value.startsWith(prefix))
    .map(([value, description]) => ({ value, label: value, description }));
}
