import type { Side } from "../../../src/core/thread.ts";

export const PANES = ["before", "after"] as const;
export type Pane = (typeof PANES)[number];

export function paneOf(side: Side): Pane {
  return side === "current" ? "after" : "before";
}

/** The lines to draw. An added or a deleted file has only one pane. */
export interface DiffDocument extends Readonly<Record<Pane, readonly string[] | null>> {
  /** Documents with one key are the same file in the same view, and differ only in `after`. */
  readonly key: string;
  readonly path: string;
}
