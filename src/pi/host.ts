import { statSync, truncateSync } from "node:fs";
import { realpath } from "node:fs/promises";
import {
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
  withFileMutationQueue,
} from "@earendil-works/pi-coding-agent";
import { cannotWrite, hasCode } from "../core/errors.ts";
import { ENTRY_PREFIX, type Host, type LogEntry } from "../review/host.ts";
import { VERSION } from "../review/log/entries.ts";
import { mapPaced } from "../workspace/pace.ts";
import type { Courier } from "./courier.ts";
import { CARD_ENTRY, enableTool, REPLY_TOOL } from "./names.ts";
import { Transcript } from "./transcript.ts";

function ours(entries: readonly SessionEntry[]): LogEntry[] {
  const transcript = new Transcript();
  return entries.flatMap((entry): LogEntry | [] => {
    if (entry.type === "custom") {
      const isOurs = entry.customType.startsWith(ENTRY_PREFIX) && entry.customType !== CARD_ENTRY;
      return isOurs ? { type: entry.customType, data: entry.data } : [];
    }
    const message =
      entry.type === "custom_message"
        ? { ...entry, role: "custom" as const, timestamp: 0 }
        : entry.type === "message" && entry.message;
    const { type, ...data } = (message && transcript.read(message)) || {};
    return type ? { type: ENTRY_PREFIX + type, data: { version: VERSION, ...data } } : [];
  });
}

/** The log is the active branch of the pi session, and feedback goes into pi's editor. */
export function createHost(pi: ExtensionAPI, ctx: ExtensionContext, courier: Courier): Host {
  return {
    kind: "pi",
    readLog() {
      const branch = ours(ctx.sessionManager.getBranch());
      const isStart = ({ type }: LogEntry) => type === `${ENTRY_PREFIX}start`;
      if (branch.some(isStart)) return branch;
      // A branch from before the first opening gets the same first baseline, not a later HEAD that hides commits.
      const start = ours(ctx.sessionManager.getEntries()).find(isStart);
      return start ? [start, ...branch] : branch;
    },
    append: (entry) => appendWhole(pi, ctx.sessionManager.getSessionFile(), entry),
    ask: (question) => courier.ask(question),
    agent: () => courier.status,
    decided: (text) => courier.decided(text),
    enableReplies: () => enableTool(pi, REPLY_TOOL),
    holdFiles,
    deliver: (feedback) => ctx.ui.setEditorText(withFeedback(ctx.ui.getEditorText(), feedback)),
  };
}

/** pi queues by real path, so two names of one file must wait only once. It takes them in one order, to rule out a deadlock. */
async function holdFiles<T>(files: readonly string[], work: () => Promise<T>): Promise<T> {
  const resolving = (file: string) =>
    realpath(file).catch((error) => (hasCode(error, "ENOENT", "ENOTDIR") ? file : []));
  const real = [...new Set((await mapPaced(files, resolving)).flat())].sort();
  const holdFrom = (index: number): Promise<T> => {
    const file = real[index];
    return file === undefined ? work() : withFileMutationQueue(file, () => holdFrom(index + 1));
  };
  return holdFrom(0);
}

/**
 * On a full disk pi leaves half a line in the session file. Its next entry would join that line, and on resume both
 * would be unreadable and everything before them cut off from the branch. So the half line is taken back.
 */
function appendWhole(pi: ExtensionAPI, file: string | undefined, { type, data }: LogEntry): void {
  const sizeNow = () => (file === undefined ? undefined : statSync(file, { throwIfNoEntry: false })?.size);
  const size = sizeNow();
  try {
    pi.appendEntry(type, data);
  } catch (cause) {
    if (!(file && cause instanceof Error && "syscall" in cause)) throw cause;
    if (size !== undefined && (sizeNow() ?? 0) > size) truncateSync(file, size);
    throw cannotWrite(file, cause);
  }
}

/** Keeps what the editor holds, and never lets the feedback become part of a `!` or `/` command. */
export function withFeedback(typed: string, feedback: string): string {
  const words = (text: string) => text.replace(/\s+/g, " ").trim();
  if (words(typed) === "") return feedback;
  if (/^\s*[!/]/.test(typed)) return `${feedback}\n\n${typed}`;
  return words(typed).includes(words(feedback)) ? typed : `${typed.trimEnd()}\n\n${feedback}`;
}
