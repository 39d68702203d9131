import type { LineCounts } from "./diff.ts";
import type { Side } from "./thread.ts";
import type { Entry } from "./version.ts";

/** Each view is named after its left side. The right side is always the disk. */
export const VIEWS = ["reviewed", "head"] as const;
export type View = (typeof VIEWS)[number];

export interface Difference {
  readonly before: Entry;
  /** Absent until counted; `null` where there are no lines to count, or too many. */
  readonly lines?: LineCounts | null;
}

/** A path at which the disk differs from the left side of at least one view. */
export interface ListedFile extends Partial<Record<View, Difference>> {
  readonly path: string;
  readonly disk: Entry;
  readonly mtime: number;
  /** Why the content cannot be shown. */
  readonly problem?: string;
}

export function entryOn(file: ListedFile, side: Side): Entry {
  const difference = side === "current" ? undefined : file[side];
  return difference ? difference.before : file.disk;
}
