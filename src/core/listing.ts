import type { LineCounts } from "./diff.ts";
import type { FileVersion } from "./protocol.ts";
import type { Findings, PathHistory } from "./risk/findings.ts";
import type { LineAnchor, Side } from "./thread.ts";
import type { Authorship } from "./turn.ts";
import type { Entry } from "./version.ts";

/**
 * The first two compare with the disk, and are named after their left side. `upstream` is what the first sets aside,
 * `settled` what was accepted or reverted in it, `open` the unchanged files that have or await comments, and `picked`
 * any two points that the user chose. `revised` is how a `proposal` differs from the one before.
 */
export const VIEWS = [
  "reviewed",
  "head",
  "turn",
  "upstream",
  "settled",
  "open",
  "picked",
  "proposal",
  "revised",
] as const;
export type View = (typeof VIEWS)[number];

/** Absent until the file has been read. */
export interface Details {
  /** `null` where there are no lines to count, or too many. */
  readonly lines?: LineCounts | null;
  readonly hunks?: number;
  readonly findings?: Findings;
}

/** How one file differs in one view. */
export interface Difference extends Details {
  readonly before: Entry;
  /** Absent where the right side is the disk. */
  readonly after?: Entry;
  /** The path of `before`, for a renamed file. That path has no difference of its own. */
  readonly from?: string;
}

/** The index has a merge conflict, or content that is neither HEAD's nor the disk's. */
export type IndexMark = "conflicted" | "staged";

/** A path that differs in at least one view. */
export interface ListedFile extends Partial<Record<View, Difference>> {
  readonly path: string;
  readonly disk: Entry;
  readonly mtime: number;
  readonly size: number;
  /** Why the content cannot be shown. */
  readonly problem?: string;
  /** A file with one is in vs HEAD even if the disk is as in HEAD. */
  readonly index?: IndexMark;
  readonly generated?: true;
  readonly by?: Authorship;
  /** The user opened it for comments in this round. */
  readonly isAnnotated?: true;
  /** The ids of its accepts and reverts, oldest first. */
  readonly actions?: readonly string[];
  /** In this round. It may be pending all the same, for a part or a later edit. */
  readonly decision?: "accepted" | "reverted";
  readonly history?: PathHistory;
}

export type Status = "added" | "deleted" | "modified" | "renamed";

export function afterOf(file: ListedFile, view: View): Entry {
  const after = file[view]?.after;
  return after === undefined ? file.disk : after;
}

export function statusOf(file: ListedFile, view: View): Status {
  if (file[view]?.from !== undefined) return "renamed";
  if (file[view]?.before === null) return "added";
  return afterOf(file, view) === null ? "deleted" : "modified";
}

/** What a comment made on a pane is on. An earlier proposal's lines are followed into this one. */
export function sideIn(view: View, pane: "before" | "after"): Side {
  if (view === "revised" || (view === "proposal" && pane === "after")) return "proposed";
  if (pane === "after") return "current";
  return view === "reviewed" || view === "head" ? view : "earlier";
}

/** The version whose line numbers a comment is reported with. */
export function entryOn(file: ListedFile | undefined, { side, blob }: Pick<LineAnchor, "side" | "blob">): Entry {
  if (side === "earlier") return blob === null ? null : { id: blob, mode: "file" };
  if (side === "proposed") return file ? afterOf(file, "proposal") : null;
  const difference = side === "current" ? undefined : file?.[side];
  return difference ? difference.before : (file?.disk ?? null);
}

/** What finishing marks of a pending file: the version that was last on screen, or else the one in the list. */
export function versionsToMark(file: ListedFile, opened: ReadonlyMap<string, Entry>): FileVersion[] {
  const seen = opened.get(file.path);
  const version = { path: file.path, entry: seen === undefined ? file.disk : seen };
  const from = file.reviewed?.from;
  if (from === undefined) return [version];
  // Seen only under its old name: what happened to it since, the move included, stays pending.
  const earlier = opened.get(from);
  return earlier && seen === undefined ? [{ path: from, entry: earlier }] : [version, { path: from, entry: null }];
}
