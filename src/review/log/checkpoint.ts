import { randomUUID } from "node:crypto";
import { type Checkpoint, tableDelta } from "../../core/events.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Commits, Snapshot } from "../../core/snapshot.ts";
import { hasBytes } from "../../core/version.ts";
import type { ObjectStore } from "../../workspace/object-store.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Baseline } from "./baseline.ts";
import type { BlobRecord } from "./deltas.ts";
import type { ReviewLog } from "./log.ts";

export interface CheckpointContext {
  readonly log: ReviewLog;
  /** The baseline that the checkpoint replaces. */
  readonly baseline: Baseline;
  readonly commits: Commits;
  readonly store: ObjectStore;
  readonly bytesOf: (path: string, id: string) => Promise<Buffer | null>;
}

export type CheckpointDetails = Omit<Checkpoint, "id" | "parent" | "head" | "inner" | "table">;

/** Logs `snapshot` as reviewed, with the blobs that the log does not hold yet. It is one entry, whole or absent. */
export async function appendCheckpoint(
  context: CheckpointContext,
  snapshot: Snapshot,
  details: CheckpointDetails,
): Promise<void> {
  const { log, baseline } = context;
  const parent = baseline.checkpoint?.table ? baseline.checkpoint.id : null;
  const table = tableDelta(parent ? baseline.snapshot.files : new Map(), snapshot.files);
  const checkpoint = {
    id: randomUUID(),
    parent,
    head: snapshot.base.commit,
    inner: snapshot.base.inner,
    table,
    ...details,
  };
  await log.append({ event: { type: "checkpoint", checkpoint }, blobs: await recordBlobs(context, snapshot) });
}

async function recordBlobs(context: CheckpointContext, snapshot: Snapshot): Promise<BlobRecord[]> {
  const { log, baseline, commits, store, bytesOf } = context;
  const committedEntries = await commits.entries(snapshot.base, [...snapshot.files.keys()]);
  const needed = [...snapshot.files].flatMap(([path, entry], index) => {
    const base = committedEntries[index] ?? null;
    const committed = hasBytes(base) ? base.id : undefined;
    const isNeeded = hasBytes(entry) && entry.id !== committed && !log.deltas.holds(entry.id, committed);
    return isNeeded ? [{ path, id: entry.id, committed }] : [];
  });
  // Identical files share a record, which can rest on one committed blob only; so it rests on none.
  const copies = Map.groupBy(needed, ({ id }) => id);
  let room: number = LIMITS.checkpoint;
  const records = await mapPaced(copies, async ([id, [first, ...others]]): Promise<BlobRecord | null> => {
    const bytes = first && (await bytesOf(first.path, id));
    if (!bytes) return null;
    if (bytes.length <= LIMITS.delta && room > 0) {
      const previous = baseline.snapshot.files.get(first.path)?.id;
      const record = await log.deltas.encode(id, bytes, previous, others.length > 0 ? undefined : first.committed);
      room -= record.frame?.length ?? 0;
      return record;
    }
    await store.put(id, bytes);
    return { id };
  });
  return records.filter((record) => record !== null);
}
