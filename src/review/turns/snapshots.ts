import * as v from "valibot";
import { FileVersion } from "../../core/protocol.ts";
import { InnerCommits, type Snapshot } from "../../core/snapshot.ts";
import type { Turn } from "../../core/turn.ts";
import { ObjectId } from "../../core/version.ts";
import { blobHash } from "../../workspace/git-format.ts";
import type { ObjectStore } from "../../workspace/object-store.ts";

const Stored = v.object({
  base: v.object({ commit: v.nullable(ObjectId), inner: InnerCommits }),
  files: v.array(FileVersion),
});

/** The whole workspace after a turn, as a blob. It is too long for the log, which gets its id. */
export async function storeTurnSnapshot({ base, files }: Snapshot, store: ObjectStore): Promise<string> {
  const bytes = Buffer.from(JSON.stringify({ base, files: Array.from(files, ([path, entry]) => ({ path, entry })) }));
  const id = blobHash("sha1", bytes.length).update(bytes).digest("hex");
  await store.put(id, bytes);
  return id;
}

/** `null` once it has expired. */
export async function readTurnSnapshot(
  turn: Turn,
  edge: "before" | "after",
  store: ObjectStore,
): Promise<Snapshot | null> {
  const bytes = turn.snapshot === undefined ? null : await store.get(turn.snapshot);
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), Stored), bytes?.toString());
  if (!success) return null;
  const files = new Map(output.files.map(({ path, entry }) => [path, entry]));
  for (const change of turn.changes) files.set(change.path, change[edge]);
  return { base: output.base, files };
}
