import { isDeepStrictEqual } from "node:util";
import { diffLines } from "../../core/diff.ts";
import { isLockFile } from "../../core/file-kinds.ts";
import { LIMITS } from "../../core/limits.ts";
import {
  afterOf,
  type Details,
  type Difference,
  type ListedFile,
  statusOf,
  VIEWS,
  type View,
} from "../../core/listing.ts";
import { inspect } from "../../core/risk/inspect.ts";
import { splitLines } from "../../core/text.ts";
import { type Entry, hasBytes } from "../../core/version.ts";
import type { History } from "../../workspace/history.ts";
import { paced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Blobs } from "./blobs.ts";

// What takes reading a file to know. A long list is sent without, and its details follow.

export function lacksDetails(file: ListedFile): boolean {
  return VIEWS.some((view) => file[view] && file[view].lines === undefined);
}

/** What a row already knows about the same difference, in any view. */
export function knownDetails(file: ListedFile | undefined, { before, from }: Difference, after: Entry): Details {
  const isSame = (view: View, known = file?.[view]) =>
    file &&
    known?.lines !== undefined &&
    known.before?.id === before?.id &&
    known.from === from &&
    afterOf(file, view)?.id === after?.id;
  const view = VIEWS.find((one) => one !== "open" && isSame(one));
  const { lines, hunks, findings } = (view && file?.[view]) ?? {};
  return { lines, hunks, findings };
}

export interface DetailSources {
  readonly workspace: Workspace;
  readonly blobs: Blobs;
  readonly history?: History;
}

/** Returns `file` itself if it has them all. */
export async function withDetails(file: ListedFile, { workspace, blobs, history }: DetailSources): Promise<ListedFile> {
  const { generated = isLockFile(file.path) } = await workspace.attributesOf(file.path);
  const facts = { generated: generated || undefined, history: history?.of(file.path) };
  const isNewKind = facts.generated !== file.generated;
  let detailed = isNewKind || !isDeepStrictEqual(facts.history, file.history) ? { ...file, ...facts } : file;
  for (const view of VIEWS) {
    const difference = file[view];
    if (!difference || view === "open" || (difference.lines !== undefined && !isNewKind)) continue;
    const known = isNewKind ? {} : knownDetails(detailed, difference, afterOf(file, view));
    const details = known.lines === undefined ? await measure(detailed, view, blobs) : known;
    detailed = { ...detailed, [view]: { ...difference, ...details } };
  }
  return detailed;
}

async function measure(file: ListedFile, view: View, blobs: Blobs): Promise<Details> {
  const { path } = file;
  const { before: old = null, from } = file[view] ?? {};
  const read = (at: string, entry: Entry) => (hasBytes(entry) ? blobs.content(at, entry.id, LIMITS.drawnAtOnce) : null);
  const now = afterOf(file, view);
  // A whole repository that comes, goes or moves is a change of dependencies, and has no lines.
  if ([old, now].some((entry) => entry?.mode === "repository"))
    return { lines: null, findings: { kind: "config", area: "dependencies" } };
  const after = await read(path, now);
  const before = after === null || after.kind === "text" ? await read(from ?? path, old) : null;
  return paced(() => {
    const [a = [], b = []] = [before, after].map((side) => (side?.kind === "text" ? splitLines(side.text) : []));
    const { hunks, minimal } = diffLines(a, b);
    const added = hunks.flatMap((hunk) => b.slice(hunk.after.start, hunk.after.end));
    const removed = hunks.flatMap((hunk) => a.slice(hunk.before.start, hunk.before.end));
    const unread = [before, after].some((side) => side?.kind === "large" || side?.kind === "missing") || undefined;
    const isText = (old === null || before?.kind === "text") && (now === null || after?.kind === "text");
    return {
      // No count rather than a wrong one, where the diff ran out of its budget.
      lines: isText && minimal ? { added: added.length, removed: removed.length } : null,
      hunks: isText ? hunks.length : undefined,
      findings: inspect({
        path,
        from,
        status: statusOf(file, view),
        generated: file.generated ?? false,
        added,
        removed,
        unread,
      }),
    };
  });
}
