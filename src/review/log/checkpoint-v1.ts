import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import * as v from "valibot";
import { hasCode } from "../../core/errors.ts";
import type { Checkpoint } from "../../core/events.ts";
import { isWorkspacePath } from "../../core/paths.ts";
import type { FileVersion } from "../../core/protocol.ts";
import { baseAt } from "../../core/snapshot.ts";
import { printable } from "../../core/text.ts";
import { ObjectId } from "../../core/version.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const Data = v.object({
  id: v.string(),
  createdAt: v.number(),
  headSha: v.nullable(ObjectId),
  // Not a record schema, which would drop a file named `constructor`.
  overrides: v.custom<object>((value) => typeof value === "object" && value !== null),
  feedback: v.string(),
});
const File = v.variant("state", [
  v.object({ state: v.literal("deleted") }),
  v.object({ state: v.literal("present"), fingerprint: v.string(), content: v.string() }),
]);

export interface ImportedCheckpoint {
  readonly checkpoint: Checkpoint;
  readonly blobs: ReadonlyMap<string, Buffer>;
  /** Files that were left out, which makes them unreviewed. */
  readonly damaged: number;
}

/** Reads a checkpoint of pi-review-loop 0.3. It records no modes, so those of its commit apply. */
export async function importCheckpoint(data: unknown, workspace: Workspace): Promise<ImportedCheckpoint> {
  const { id, createdAt, headSha: head, overrides, feedback } = v.parse(Data, data);
  const paths = Object.keys(overrides);
  const { commits } = workspace;
  const committed = await commits.entries(baseAt((await commits.holding("", head)) && head), paths);
  const blobs = new Map<string, Buffer>();
  const files = await mapPaced(Object.entries(overrides).entries(), ([index, [path, file]]): FileVersion | null => {
    if (!isWorkspacePath(path) || !v.is(File, file)) return null;
    if (file.state === "deleted") return { path, entry: null };
    const bytes = unzip(file.content);
    if (!bytes || createHash("sha256").update(bytes).digest("hex") !== file.fingerprint) return null;
    const id = workspace.blobId(path, bytes);
    blobs.set(id, bytes);
    return { path, entry: { id, mode: committed[index]?.mode === "executable" ? "executable" : "file" } };
  });
  const set = files.filter((file) => file !== null);
  const table = { set, unset: [] };
  const checkpoint = { id, parent: null, createdAt, head, table, threads: [], feedback: printable(feedback) };
  return { checkpoint, blobs, damaged: files.length - set.length };
}

function unzip(base64: string): Buffer | null {
  try {
    return gunzipSync(Buffer.from(base64, "base64"));
  } catch (error) {
    if (hasCode(error, "Z_DATA_ERROR", "Z_BUF_ERROR")) return null;
    throw error;
  }
}
