import { lineLabel, type Place } from "./anchor.ts";
import { printable, printablePath } from "./text.ts";
import type { Side, Thread } from "./thread.ts";

export interface PlacedThread {
  readonly thread: Thread;
  /** Where its lines are now; `null` for a note. */
  readonly place: Place | null;
}

const SIDES: Record<Side, string> = {
  current: "current",
  reviewed: "old side, as last reviewed",
  head: "old side, in HEAD",
  earlier: "old side, an earlier version",
};

/** The text that the agent gets, free of control characters. Empty without comments. */
export function writeFeedback(threads: readonly PlacedThread[]): string {
  if (threads.length === 0) return "";
  const ordered = threads.toSorted((a, b) => a.thread.number - b.thread.number);
  return printable(["Please address these review comments.", ...ordered.map(describe)].join("\n\n"));
}

function describe({ thread: { number, anchor, text }, place }: PlacedThread): string {
  const body = text.replace(/^\s*\n/, "").trimEnd();
  if (anchor === null) return `#${number} (whole review)\n${body}`;
  const path = printablePath(anchor.path);
  if (anchor.lines === undefined || place === null) return `#${number} ${path} (whole file)\n${body}`;
  const side = SIDES[anchor.lines.side] + (place.outdated ? "; outdated: the quoted code has changed since" : "");
  const quote = anchor.lines.quote.split("\n").map((line) => `> ${line}`.trimEnd());
  return [`#${number} ${path}:${lineLabel(place)} (${side})`, ...quote, body].join("\n");
}
