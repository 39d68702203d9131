import type { View } from "../../../src/core/listing.ts";
import { isNewSide, type Side } from "../../../src/core/thread.ts";
import { comparison } from "../state/review.ts";

export const PANES = ["before", "after"] as const;
export type Pane = (typeof PANES)[number];

/** Around each change, and also the fewest lines that are folded away. */
export const CONTEXT_LINES = 4;

const PANE_NAMES: Record<View, Record<Pane, string>> = {
  reviewed: { before: "Reviewed", after: "Current" },
  head: { before: "HEAD", after: "Current" },
  turn: { before: "Before the turn", after: "After the turn" },
  upstream: { before: "Reviewed", after: "With upstream's changes" },
  settled: { before: "Without the change", after: "With the change" },
  open: { before: "Current", after: "Current, unchanged" },
  proposal: { before: "Before", after: "Proposed" },
  revised: { before: "The round before", after: "This round" },
  picked: { before: "Before", after: "After" },
};

export function paneNamesOf(view: View): Record<Pane, string> {
  return (view === "picked" && comparison.value) || PANE_NAMES[view];
}

export function paneOf(side: Side): Pane {
  return isNewSide(side) ? "after" : "before";
}

/** The lines to draw. An added or a deleted file has only one pane. */
export interface DiffDocument extends Readonly<Record<Pane, readonly string[] | null>> {
  /** Documents with one key are the same file in the same view, and differ only in `after`. */
  readonly key: string;
  readonly path: string;
  /** It has one pane because nothing in it changed. */
  readonly isUnchanged?: boolean;
}
