import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Written } from "../../core/action.ts";
import type { Range } from "../../core/diff.ts";
import { printablePath } from "../../core/text.ts";
import { type Entry, hasBytes } from "../../core/version.ts";
import { DiskReader } from "../../workspace/capture.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type FileState, readPresent, writeAll } from "../../workspace/writer.ts";
import type { Host } from "../host.ts";
import type { LiveViews } from "../views/live.ts";

export interface Wish {
  readonly path: string;
  /** What the user saw there. */
  readonly expected: Entry;
  readonly wanted: FileState | null;
  readonly lines?: Range[];
  /** The path, deleted in the same write, whose permissions it takes over. */
  readonly movedFrom?: string;
}

export type Cause = Pick<Written, "undoes" | "suggestion" | "proposal">;

export type Outcome = { readonly written: Written } | { readonly conflicts: string[] };

/** Checks every file, stores what it overwrites and journals the write, all before the first byte changes. */
export function writeUndoably(
  wishes: readonly Wish[],
  cause: Cause,
  workspace: Workspace,
  views: LiveViews,
  host: Host,
): Promise<Outcome> {
  const { undoes } = cause;
  const { journal, log, undoStore } = views;
  const entryOf = (path: string, state: FileState | null) =>
    state && { id: workspace.blobId(path, state.bytes), mode: state.mode };
  const holds = async (path: string, state: FileState | null, entry: Entry) => {
    if (state === null || entry === null) return state === entry;
    if (state.mode !== entry.mode) return false;
    // A clean file is listed by its committed id, which is not that of its bytes where git converts them.
    return (
      entryOf(path, state)?.id === entry.id ||
      (!undoes && hasBytes(entry) && (await workspace.cleanIds([path])).get(path) === entry.id)
    );
  };

  const write = async (): Promise<Outcome> => {
    const conflicts: string[] = [];
    const reader = new DiskReader(workspace);
    const checked = await mapPaced(wishes, async (wish) => {
      const { path, expected, wanted } = wish;
      const present = await readPresent(reader, path, expected);
      if (present && (await holds(path, present.state, expected))) return { ...wish, present };
      // An undo, or applying again, finishes the work of a write that was cut short.
      if (!(present && (undoes || cause.proposal) && (await holds(path, present.state, entryOf(path, wanted)))))
        conflicts.push(path);
      if (present === null && expected && views.scanner.captureOf(path)?.entry?.id === expected.id)
        throw cannotKeep(path);
      return [];
    });
    if (conflicts.length > 0) return { conflicts };
    const states = new Map(checked.flat().map(({ path, present }) => [path, present.state]));
    const writes = checked.flat().map((one) => {
      const old = states.get(one.movedFrom ?? "");
      return old && one.wanted?.mode === old.mode
        ? { ...one, wanted: { ...one.wanted, permissions: old.permissions } }
        : one;
    });
    const files = await mapPaced(writes, async ({ path, present: { state }, wanted, lines }) => {
      const isNew = wanted && (await views.blobs.bytes(path, workspace.blobId(path, wanted.bytes))) === null;
      for (const kept of [state, isNew && wanted])
        if (kept) await undoStore.put(workspace.blobId(path, kept.bytes), kept.bytes);
      return {
        path,
        before: entryOf(path, state),
        after: entryOf(path, wanted),
        permissions: state?.permissions,
        lines,
      };
    });
    const written: Written = {
      version: 1,
      id: randomUUID(),
      at: Date.now(),
      review: log.state.start?.id ?? "",
      ...cause,
      files,
    };
    await journal.add(written);
    const changed = await writeAll(workspace, writes).catch(async (error) => {
      if (!error.isPartial) await journal.withdraw(written.id);
      throw error;
    });
    if (changed === null) return { written };
    await journal.withdraw(written.id);
    return { conflicts: [changed] };
  };
  return host.holdFiles
    ? host.holdFiles(
        wishes.map(({ path }) => join(workspace.root, path)),
        write,
      )
    : write();
}

function cannotKeep(path: string): Error {
  return new Error(
    `${printablePath(path)} is too large or not a file, so it could not be put back. Nothing was changed.`,
  );
}
