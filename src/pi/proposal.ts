import { printablePath } from "../core/text.ts";
import { typedPath } from "../workspace/names.ts";
import type { FileState } from "../workspace/writer.ts";
import { toolPath } from "./arguments.ts";

export interface ProposalInput {
  readonly title?: string;
  readonly files?: readonly { readonly path: string; readonly content?: string; readonly delete?: boolean }[];
}

/** By their paths in the workspace. The agent's start from `cwd`, like those of pi's own tools. */
export async function proposedFiles(
  { files = [] }: ProposalInput,
  cwd: string,
  root: string,
): Promise<Map<string, FileState | null>> {
  const found = new Map<string, FileState | null>();
  for (const { path: typed, content, delete: isDeleted = false } of files) {
    const path = await typedPath(root, cwd, toolPath(typed));
    if (isDeleted ? content : content === undefined)
      throw new Error(`Give ${printablePath(typed)} either content or delete.`);
    if (found.has(path)) throw new Error(`${printablePath(typed)} is named twice.`);
    found.set(path, isDeleted ? null : { bytes: Buffer.from(content ?? ""), mode: "file" });
  }
  return found;
}
