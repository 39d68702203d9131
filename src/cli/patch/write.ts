import { formatPatch, parsePatch } from "diff";
import type { Change } from "../../core/snapshot.ts";
import type { Entry } from "../../core/version.ts";
import type { Blobs } from "../../review/views/blobs.ts";
import { MODE_DIGITS } from "../../workspace/git-format.ts";
import { encodePath, quotePath } from "../../workspace/names.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import { withoutFillers } from "./excerpt.ts";
import { inScratchRepository } from "./scratch.ts";

/** A patch that `git apply` takes. It leaves out what has no bytes, or too many. */
export async function writePatch(
  changes: readonly Change[],
  excerpts: readonly string[],
  blobs: Blobs,
  folder: StateFolder,
): Promise<{ patch: Buffer; leftOut: string[] }> {
  /** The file as `git fast-import` takes it. */
  const commandFor = async (path: string, entry: Entry, form: "shown" | "working") => {
    if (entry === null) return Buffer.alloc(0);
    if (entry.mode === "repository") return encodePath(`M ${MODE_DIGITS.repository} ${entry.id} ${quotePath(path)}\n`);
    if (entry.mode === "opaque") return null;
    const bytes = await blobs.bytes(path, entry.id, entry.mode === "symlink" ? "stored" : form);
    return (
      bytes &&
      Buffer.concat([
        encodePath(`M ${MODE_DIGITS[entry.mode]} inline ${quotePath(path)}\ndata ${bytes.length}\n`),
        bytes,
      ])
    );
  };
  const leftOut: string[] = [];
  const files = await mapPaced(changes, async ({ path, before, after }) => {
    const form = after?.cleanId ? "working" : "shown";
    const [a, b] = await Promise.all([commandFor(path, before, form), commandFor(path, after, form)]);
    if (!a || !b) leftOut.push(path);
    return a && b ? { isExcerpt: excerpts.includes(path), sides: [a, b] } : [];
  });

  const id = changes[0]?.before?.id ?? changes[0]?.after?.id ?? "";
  const diff = (some: { sides: Buffer[] }[] = []) =>
    some.length === 0
      ? Buffer.alloc(0)
      : inScratchRepository(folder, id, async (git) => {
          const commits = [0, 1].flatMap((side) => [
            Buffer.from(`\ncommit refs/heads/${side}\ncommitter <> 0 +0000\ndata 0\n`.slice(1 - side)),
            ...some.map(({ sides }) => sides[side] as Buffer),
          ]);
          await git.run(["fast-import", "--quiet"], Buffer.concat(commits));
          return git.run([
            "diff-tree",
            "-p",
            "--binary",
            some === partial ? "-M1%" : "-M",
            "refs/heads/0",
            "refs/heads/1",
          ]);
        });
  const { whole, partial } = Object.groupBy(files.flat(), ({ isExcerpt }) => (isExcerpt ? "partial" : "whole"));
  const known = parsePatch((await diff(partial)).toString("latin1")).map((file) => ({
    ...file,
    hunks: file.hunks.flatMap(withoutFillers),
  }));
  return { patch: Buffer.concat([await diff(whole), Buffer.from(formatPatch(known), "latin1")]), leftOut };
}
