import * as v from "valibot";
import { LineRange, StoredChange } from "./action.ts";
import { WorkspacePath } from "./paths.ts";
import { Uuid } from "./thread.ts";

/** What is in the clear in a log. */
export const ProposalHead = v.object({
  id: Uuid,
  createdAt: v.number(),
  title: v.string(),
  round: v.number(),
  /** Only `contents` is written when it is approved. `files` has no changes, and asks for comments. */
  source: v.picklist(["contents", "worktree", "patch", "commit", "files"]),
});

/** What the user has ticked of one file. */
export const Ticks = v.object({
  path: WorkspacePath,
  from: v.optional(WorkspacePath),
  /** Whether any of it is. */
  isKept: v.boolean(),
  /** As they were drawn. None for a file that was not, or that is one piece. */
  hunks: v.array(v.object({ before: LineRange, after: LineRange, isKept: v.boolean() })),
});
export type Ticks = v.InferOutput<typeof Ticks>;

export function isAllKept({ isKept, hunks }: Ticks): boolean {
  return isKept && hunks.every((hunk) => hunk.isKept);
}

export const ProposalBody = v.object({
  changes: v.array(StoredChange),
  /** How it differs from the round before. */
  revised: v.array(StoredChange),
  /** Unchanged files to comment on. */
  files: v.array(WorkspacePath),
  /** Files of which a patch's hunks are all that is known. Every other line is `UNKNOWN_LINE`. */
  excerpts: v.array(WorkspacePath),
  /** What it starts with: the files that were opened or unticked in the round before. */
  ticks: v.array(Ticks),
});

/** Changes that an agent offers, and that wait for the user's verdict. */
export type Proposal = v.InferOutput<typeof ProposalHead> & v.InferOutput<typeof ProposalBody>;

export const UNKNOWN_LINE = "⋯";

/** A hunk that was unticked. `hunk` counts from zero in its file, and lines from one. */
export const Skipped = v.object({
  file: WorkspacePath,
  hunk: v.number(),
  kind: v.picklist(["add", "delete", "update", "binary"]),
  dels: v.number(),
  adds: v.number(),
  oldLine: v.nullable(v.number()),
  newLine: v.nullable(v.number()),
});
export type Skipped = v.InferOutput<typeof Skipped>;

export const DECISIONS = ["approve", "request_changes", "reject"] as const;

export const VerdictHead = v.object({
  proposal: Uuid,
  createdAt: v.number(),
  verdict: v.picklist([...DECISIONS, "withdrawn"]),
  /** The ids of the comments that went with it. */
  threads: v.array(Uuid),
});

export const VerdictBody = v.object({
  apply: v.optional(v.object({ applied: v.boolean(), wrote: v.array(v.string()), conflicts: v.array(v.string()) })),
  /** Only where something was unticked. */
  chunks: v.optional(
    v.object({
      total: v.number(),
      applied: v.number(),
      skipped: v.array(Skipped),
      /** From the base, and from the proposal, to what was ticked. */
      taken: v.array(StoredChange),
      dropped: v.array(StoredChange),
    }),
  ),
});

export type Verdict = v.InferOutput<typeof VerdictHead> & v.InferOutput<typeof VerdictBody>;
export type Chunks = NonNullable<Verdict["chunks"]>;

/** Whether another round is to be expected. */
export function goesOn(verdict: Verdict | null): boolean {
  return !verdict || verdict.verdict === "request_changes" || verdict.apply?.applied === false;
}
