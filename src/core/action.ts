import * as v from "valibot";
import type { ReviewState } from "./events.ts";
import { WorkspacePath } from "./paths.ts";
import type { Change } from "./snapshot.ts";
import { LineNumber, Uuid } from "./thread.ts";
import { Version } from "./version.ts";

export const LineRange = v.object({ start: LineNumber, end: LineNumber });
export const StoredChange = v.object({ path: WorkspacePath, before: v.nullable(Version), after: v.nullable(Version) });

/** What was written to disk at the user's word. The ids are those of the bytes on disk, whatever git converts. */
export const Written = v.object({
  version: v.literal(1),
  id: Uuid,
  at: v.number(),
  /** The id of the log's start entry. */
  review: v.string(),
  /** The write that this one takes back. */
  undoes: v.optional(Uuid),
  /** The comment whose suggestion this applies. */
  suggestion: v.optional(Uuid),
  /** The proposal that this applies. With none of the three, it is a revert. */
  proposal: v.optional(Uuid),
  files: v.array(
    v.object({
      ...StoredChange.entries,
      /** Those of `before`. */
      permissions: v.optional(v.number()),
      /** Where the reverted hunks are in `after`, unless it is the whole file. */
      lines: v.optional(v.array(LineRange)),
    }),
  ),
});
export type Written = v.InferOutput<typeof Written>;

/** Something that the user did, and can undo. */
export interface Action {
  readonly id: string;
  readonly at: number;
  /** A restart takes over another baseline. */
  readonly kind: "accept" | "revert" | "suggestion" | "proposal" | "finish" | "restart";
  readonly isUndone: boolean;
  /** To the disk for a revert, and to the reviewed version for an accept. */
  readonly changes: readonly Change[];
}

/** Oldest first. The log has what moved the baseline, and the journal what was written, which no branch takes back. */
export function actionsIn(state: ReviewState, journal: readonly Written[]): Action[] {
  const undoneWrites = new Set(journal.map(({ undoes }) => undoes));
  const logged = [...state.checkpoints.values()].flatMap(({ id, createdAt, kind = "finish" as const, changes = [] }) =>
    kind === "undo" || kind === "revert" ? [] : { id, at: createdAt, kind, isUndone: state.undone.has(id), changes },
  );
  const written = journal.flatMap((write) =>
    write.undoes
      ? []
      : { id: write.id, at: write.at, kind: kindOf(write), isUndone: undoneWrites.has(write.id), changes: write.files },
  );
  return [...logged, ...written].sort((a, b) => a.at - b.at);
}

function kindOf({ suggestion, proposal }: Written): Action["kind"] {
  return suggestion ? "suggestion" : proposal ? "proposal" : "revert";
}

/** The reverts that stand, and that no feedback of this log has told of. Undoing a proposal is one too. */
export function untoldReverts(state: ReviewState, journal: readonly Written[]): Written[] {
  const since = state.rounds.at(-1)?.createdAt ?? 0;
  const undone = new Set(journal.map(({ undoes }) => undoes));
  const isRevert = (write: Written) =>
    write.undoes
      ? journal.some(({ id, proposal }) => proposal && id === write.undoes)
      : kindOf(write) === "revert" && !undone.has(write.id);
  return journal.filter((write) => write.review === state.start?.id && write.at > since && isRevert(write));
}

/** The ids of the comments whose suggestions are applied. */
export function appliedSuggestions(journal: readonly Written[]): string[] {
  const undone = new Set(journal.map(({ undoes }) => undoes));
  return journal.flatMap(({ id, suggestion }) => (suggestion && !undone.has(id) ? suggestion : []));
}
