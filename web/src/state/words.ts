import { computed } from "@preact/signals";
import type { HostKind } from "../../../src/core/protocol.ts";
import { host } from "./review.ts";

const WORDS: Record<HostKind, { name: string; inbox: string; again: string; reopen: string }> = {
  pi: { name: "pi", inbox: "pi's editor", again: "Insert again", reopen: "Run /diff-review in pi" },
  terminal: { name: "review-loop", inbox: "your terminal", again: "Print again", reopen: "Run review-loop" },
  command: { name: "review-loop", inbox: "", again: "", reopen: "Ask the agent to run review-loop wait" },
};

/** How to speak of the program behind the window. */
export const words = computed(() => WORDS[host.value]);
