import { randomUUID } from "node:crypto";
import { mkdir, rm } from "node:fs/promises";
import { Git } from "../../workspace/git.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";

/** Runs work in a new, empty repository whose ids are as long as `id`. The user's attributes do not reach it. */
export async function inScratchRepository<T>(
  state: StateFolder,
  id: string,
  work: (git: Git, root: string) => Promise<T>,
): Promise<T> {
  const root = await state.scratchName(randomUUID());
  await mkdir(root);
  try {
    const settings = ["core.attributesFile=/dev/null", "core.autocrlf=false", "core.quotePath=true"].flatMap((one) => [
      "-c",
      one,
    ]);
    const git = new Git(root, [...settings, `--git-dir=${root}/.git`, `--work-tree=${root}`]);
    await git.run(["init", "-q", "--template=", `--object-format=${id.length === 64 ? "sha256" : "sha1"}`]);
    return await work(git, root);
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
