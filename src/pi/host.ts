import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { ENTRY_PREFIX, type Host, type LogEntry } from "../review/host.ts";

function ours(entries: readonly SessionEntry[]): LogEntry[] {
  return entries.flatMap((entry) =>
    entry.type === "custom" && entry.customType.startsWith(ENTRY_PREFIX)
      ? [{ type: entry.customType, data: entry.data }]
      : [],
  );
}

/** The log is the active branch of the pi session, and feedback goes into pi's editor. */
export function createHost(pi: ExtensionAPI, ctx: ExtensionContext): Host {
  return {
    readLog() {
      const branch = ours(ctx.sessionManager.getBranch());
      const isStart = ({ type }: LogEntry) => type === `${ENTRY_PREFIX}start`;
      if (branch.some(isStart)) return branch;
      // A branch from before the first opening gets the same first baseline, not a later HEAD that hides commits.
      const start = ours(ctx.sessionManager.getEntries()).find(isStart);
      return start ? [start, ...branch] : branch;
    },
    append: ({ type, data }) => pi.appendEntry(type, data),
    deliver: (feedback) => ctx.ui.setEditorText(withFeedback(ctx.ui.getEditorText(), feedback)),
  };
}

/** Keeps what the editor holds, and never lets the feedback become part of a `!` or `/` command. */
export function withFeedback(typed: string, feedback: string): string {
  const words = (text: string) => text.replace(/\s+/g, " ").trim();
  if (words(typed) === "") return feedback;
  if (/^\s*[!/]/.test(typed)) return `${feedback}\n\n${typed}`;
  return words(typed).includes(words(feedback)) ? typed : `${typed.trimEnd()}\n\n${feedback}`;
}
