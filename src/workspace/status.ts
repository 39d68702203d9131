import type { Git } from "./git.ts";
import { decodeRecords } from "./names.ts";

export interface Status {
  readonly head: string | null;
  /** `null` when HEAD is detached. */
  readonly branch: string | null;
  /** Every path that is untracked, or differs between HEAD, the index and the disk. */
  readonly paths: ReadonlySet<string>;
}

/** By the first character of a porcelain v2 record, what stands before its path. */
const BEFORE_PATH: Record<string, RegExp> = { "1": /^(?:[^ ]+ ){8}/, u: /^(?:[^ ]+ ){10}/, "?": /^\? / };

export async function readStatus(git: Git): Promise<Status> {
  const output = await git.run([
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
  ]);
  const records = decodeRecords(output);
  const header = (name: string, none: string) => {
    const value = records.find((record) => record.startsWith(`# ${name} `))?.slice(name.length + 3);
    return value === undefined || value === none ? null : value;
  };
  const paths = new Set<string>();
  for (const record of records) {
    const prefix = BEFORE_PATH[record.charAt(0)];
    // A nested repository is listed as a folder, with a slash.
    if (prefix) paths.add(record.replace(prefix, "").replace(/\/$/, ""));
  }
  return { head: header("branch.oid", "(initial)"), branch: header("branch.head", "(detached)"), paths };
}
