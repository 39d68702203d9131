import { LIMITS } from "../core/limits.ts";
import type { IndexMark } from "../core/listing.ts";
import { isWorkspacePath } from "../core/paths.ts";
import { printablePath } from "../core/text.ts";
import type { Git } from "./git.ts";
import { decodePath, decodeRecords } from "./names.ts";

/** What `git status` says of one repository. */
export interface Status {
  head: string | null;
  /** `null` when HEAD is detached. */
  branch: string | null;
  /** Every path that is untracked, or differs between HEAD, the index and the disk. */
  readonly paths: Set<string>;
  readonly marks: Map<string, IndexMark>;
  /** Gone from the index, whether or not they are gone from the disk. */
  readonly removed: string[];
  /** Files, and folders with a slash, if they were asked for. */
  readonly ignored: string[];
  /** The submodules and nested repositories among the paths. */
  readonly repositories: Set<string>;
}

/** By the first character of a porcelain v2 record, what stands before its path. */
const BEFORE_PATH: Record<string, RegExp> = { "1": /^(?:[^ ]+ ){8}/, u: /^(?:[^ ]+ ){10}/, "?": /^\? / };

const UNREACHED =
  /^(?:warning: could not open directory '(.+)\/'|(?!warning: |error: )(.+)): (?:Permission denied|Too many levels)/gm;

/** `knowsSubmodules` spares git the look inside them, for a caller that takes it itself. */
export async function readStatus(git: Git, knowsSubmodules: boolean, listsIgnored = false): Promise<Status> {
  const status: Status = {
    head: null,
    branch: null,
    paths: new Set(),
    marks: new Map(),
    removed: [],
    ignored: [],
    repositories: new Set(),
  };
  const options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  if (listsIgnored) options.push("--ignored=matching");
  const submodules = `--ignore-submodules=${knowsSubmodules ? "dirty" : "none"}`;
  // Unlike the option, the setting also reaches the status that git runs in each submodule.
  const warnings = await git.records(
    ["-c", "status.showUntrackedFiles=all", "status", ...options, submodules],
    (records) => {
      for (const record of decodeRecords(records)) addRecord(status, record);
      checkCount(status.paths);
    },
  );
  // What git cannot reach, it only warns of.
  for (const [, folder, file] of warnings.matchAll(UNREACHED)) {
    const path = folder ?? file ?? "";
    if (isWorkspacePath(path)) status.paths.add(path);
  }
  return status;
}

function addRecord(status: Status, record: string): void {
  const [before] = BEFORE_PATH[record.charAt(0)]?.exec(record) ?? [];
  if (before === undefined) {
    const [, name, value = ""] = record.split(" ");
    if (record.startsWith("! ")) status.ignored.push(record.slice(2));
    else if (name === "branch.oid" && value !== "(initial)") status.head = value;
    else if (name === "branch.head" && value !== "(detached)") status.branch = value;
    return;
  }
  // A nested repository is listed as a folder, with a slash.
  const path = record.slice(before.length).replace(/\/$/, "");
  status.paths.add(path);
  if (record.endsWith("/") || /^. .. S/.test(before)) status.repositories.add(path);
  if (before.startsWith("u")) status.marks.set(path, "conflicted");
  else if (before.startsWith("1 D")) status.removed.push(path);
  else if (/^1 [^.][^.] (N|SC)/.test(before)) status.marks.set(path, "staged");
}

export function checkCount(paths: ReadonlySet<string>): void {
  if (paths.size <= LIMITS.changedFiles) return;
  const byFolder = Map.groupBy(paths, (path) => path.slice(0, path.indexOf("/") + 1));
  const [[folder = ""] = []] = [...byFolder].sort(([, a], [, b]) => b.length - a.length);
  const where = folder === "" ? "the top folder" : printablePath(folder);
  throw new Error(
    `More than ${LIMITS.changedFiles.toLocaleString("en")} files have changed, most of them in ${where}. ` +
      "Add what needs no review to .gitignore, or commit it.",
  );
}

/** What only the whole index tells. */
export interface IndexFacts {
  /** The tracked files that `git status` does not look at: those marked assume-unchanged or skip-worktree. */
  readonly unchecked: string[];
  readonly submodules: string[];
}

/** A sparse checkout marks the files that it leaves out as skip-worktree, and unmarks those that are there. */
export async function readIndex(git: Git, isSparse: boolean): Promise<IndexFacts> {
  const facts: IndexFacts = { unchecked: [], submodules: [] };
  const wanted = new RegExp(`\\0(?:(. 160000)|${isSparse ? "h" : "[hsS]"} )[^\\t]*\\t([^\\0]+)`, "g");
  await git.records(["ls-files", "-v", "-z", "--stage"], (records) => {
    for (const [, isSubmodule, path = ""] of `\0${records.toString("latin1")}`.matchAll(wanted)) {
      facts[isSubmodule ? "submodules" : "unchecked"].push(decodePath(Buffer.from(path, "latin1")));
    }
  });
  return facts;
}
