import type { Written } from "./action.ts";
import { lineLabel, type Place } from "./anchor.ts";
import type { Skipped, Verdict } from "./proposal.ts";
import { plural, printable, printablePath } from "./text.ts";
import type { Side, Thread } from "./thread.ts";

export interface PlacedThread {
  readonly thread: Thread;
  /** Where its lines are now; `null` for a note. */
  readonly place: Place | null;
  /** The user has applied its suggestion. */
  readonly isApplied?: boolean;
}

const SIDES: Record<Side, string> = {
  current: "current",
  proposed: "as proposed",
  reviewed: "old side, as last reviewed",
  head: "old side, in HEAD",
  earlier: "old side, an earlier version",
};

export const SAME_TURN_WARNING = "What you edited yourself while a turn ran cannot be told from the agent's edits.";

export function describeConflicts(paths: readonly string[]): string {
  const more = paths.length > 5 ? ` and ${paths.length - 5} more` : "";
  return `Conflict: ${paths.slice(0, 5).map(printablePath).join(", ")}${more} changed in the meantime. Nothing was changed.`;
}

const LISTED = 100;
/** Stands in the feedback where the agent may not use the reply tool. */
export const ANSWER_PLAINLY = "Answer each by its number in your message";

function howToAnswer(canReply: boolean): string {
  return canReply ? "Answer each with review_reply" : ANSWER_PLAINLY;
}

export function writeQuestions(threads: readonly PlacedThread[], canReply: boolean): string {
  const questions = threads.filter(({ thread }) => !thread.isChat).sort((a, b) => a.thread.number - b.thread.number);
  const chat = threads.flatMap(({ thread }) => (thread.isChat ? `From the review's chat: ${thread.text}` : []));
  const preface = `Questions from my review. Change nothing for now. ${howToAnswer(canReply)}.`;
  return printable([...(questions.length > 0 ? [preface, ...questions.map(describe)] : []), ...chat].join("\n\n"));
}

/** The text that the agent gets, free of control characters. Empty without comments or reverts. */
export function writeFeedback(
  threads: readonly PlacedThread[],
  reverted: Written["files"] = [],
  canReply = true,
): string {
  const ordered = threads.toSorted((a, b) => a.thread.number - b.thread.number);
  const lines = [...new Set(reverted.map(describeRevert))];
  const parts = [
    ...(threads.length > 0
      ? [
          `Please address these review comments. ${howToAnswer(canReply)}: what you changed, or why not.`,
          ...ordered.map(describe),
        ]
      : []),
    ...(lines.length > 0 ? [`I reverted these changes on purpose. Do not put them back.\n${listed(lines)}`] : []),
  ];
  return printable(parts.join("\n\n"));
}

/** What the agent is told of its proposal, with the feedback of the comments. */
export function writeVerdict({ verdict, apply, chunks }: Verdict, feedback: string): string {
  const outcome = () => {
    if (verdict === "reject") return "I rejected your proposal. Nothing was written. Do not make these changes.";
    const lines = chunks?.skipped.map(describeSkipped) ?? [];
    const unticked = lines.length > 0 ? ` I unticked these hunks:\n${listed(lines)}` : "";
    if (verdict !== "approve")
      return `I request changes to your proposal. Nothing was written. Propose again, with every file that is to change.${unticked}`;
    if (!apply?.applied)
      return `I approved your proposal, but it was not applied. ${describeConflicts(apply?.conflicts ?? [])} Read the files again, and propose anew.`;
    const written = `${plural(apply.wrote.length, "file")} written; do not write them again.`;
    if (!chunks) return `I applied your proposal: ${written}`;
    return `I applied ${chunks.applied} of your ${chunks.total} hunks: ${written} Leave out the others:\n${listed(lines)}`;
  };
  return printable(`${outcome()}\n\n${feedback}`.trim());
}

function describeSkipped({ file, newLine, adds, dels }: Skipped): string {
  return `- ${printablePath(file)}${newLine === null ? "" : `:${newLine} (+${adds} −${dels})`}`;
}

function listed(lines: readonly string[]): string {
  const more = lines.length > LISTED ? [`- and ${lines.length - LISTED} more`] : [];
  return [...lines.slice(0, LISTED), ...more].join("\n");
}

function describeRevert({ path, before, after, lines }: Written["files"][number]): string {
  if (lines) return `- ${printablePath(path)}:${lines.map(lineLabel).join(", ")} (the change at these lines)`;
  return `- ${printablePath(path)} (${after === null ? "removed again" : before === null ? "restored" : "the changes in it"})`;
}

function describe({ thread: { number, anchor, text, replyTo }, place, isApplied }: PlacedThread): string {
  const body =
    (replyTo ? "Reply: " : "") +
    text.replace(/^\s*\n/, "").trimEnd() +
    (isApplied ? "\nI have applied this suggestion myself." : "");
  if (anchor === null) return `#${number} (whole review)\n${body}`;
  const path = printablePath(anchor.path);
  if (anchor.lines === undefined || place === null) return `#${number} ${path} (whole file)\n${body}`;
  const side = SIDES[anchor.lines.side] + (place.outdated ? "; outdated: the quoted code has changed since" : "");
  const quote = anchor.lines.quote.split("\n").map((line) => `> ${line}`.trimEnd());
  return [`#${number} ${path}:${lineLabel(place)} (${side})`, ...quote, "", body].join("\n");
}
