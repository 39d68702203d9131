import { readFile, writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { applyPatch, reversePatch, type StructuredPatch } from "diff";
import { unlessAbsent } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { isWorkspacePath, joinPath } from "../../core/paths.ts";
import { UNKNOWN_LINE } from "../../core/proposal.ts";
import type { Change } from "../../core/snapshot.ts";
import { printablePath } from "../../core/text.ts";
import type { Entry } from "../../core/version.ts";
import type { Intake } from "../../review/proposal/intake.ts";
import { differs, type Submission } from "../../review/proposal/submission.ts";
import { GitError } from "../../workspace/git.ts";
import { gitForm, pathIn } from "../../workspace/names.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import { excerptOf } from "./excerpt.ts";
import { type FilePatch, parse } from "./parse.ts";
import { inScratchRepository } from "./scratch.ts";

/** What a series of commits does to one file, under its first name and its last. */
interface Chain {
  readonly from: string;
  to: string;
  readonly patches: [FilePatch, ...FilePatch[]];
}

const EMPTY = Buffer.alloc(0);

/** Turns a patch into whole files, once. Names that are not git's start from `folder`, a path in the workspace. */
export async function fromPatch(
  input: Buffer,
  folder: string,
  intake: Intake,
  state: StateFolder,
): Promise<Submission> {
  const patches = parse(input);
  if (patches.length > LIMITS.changedFiles) throw new Error(`A patch has at most ${LIMITS.changedFiles} files.`);
  const paths = await mapPaced(patches, (patch) => pathOf(patch, folder, intake));
  const chains: Chain[] = [];
  const latest = new Map<string, Chain>();
  for (const [index, patch] of patches.entries()) {
    const to = paths[index] as string;
    const from = patch.source?.path ?? to;
    const chain = patch.source?.isCopy ? undefined : latest.get(from);
    if (chain) latest.delete(from);
    chain?.patches.push(patch);
    latest.set(
      to,
      chain ? Object.assign(chain, { to }) : (chains[chains.push({ from, to, patches: [patch] }) - 1] as Chain),
    );
  }

  const excerpts: string[] = [];
  const changes = new Map<string, Change>();
  const put = (path: string, side: "before" | "after", entry: Entry) =>
    changes.set(path, { path, before: null, after: null, ...changes.get(path), [side]: entry });
  await mapPaced(chains, async (chain) => {
    const { before, after, isExcerpt } = await versionsOf(chain, intake, state);
    if (isExcerpt) excerpts.push(chain.from, chain.to);
    if (before && !chain.patches[0].source?.isCopy) put(chain.from, "before", before);
    if (after) put(chain.to, "after", after);
  });
  const differing = [...changes.values()].filter(differs);
  if (differing.length === 0) throw new Error("The diff is empty: it changes nothing.");
  return { source: "patch", changes: differing, excerpts: [...new Set(excerpts)] };
}

/** The first of its names that is on disk, or else the likeliest. */
async function pathOf({ names, isGit, source }: FilePatch, folder: string, intake: Intake): Promise<string> {
  const paths = await mapPaced(names, (name) =>
    isAbsolute(name) ? pathIn(intake.workspace.root, name) : joinPath(isGit ? "" : folder, gitForm(name)),
  );
  if (source) intake.check(source.path);
  for (const path of paths.filter(isWorkspacePath)) if (paths.length > 1 && (await intake.onDisk(path))) return path;
  intake.check(paths[0] ?? "");
  return paths[0] as string;
}

async function versionsOf(
  chain: Chain,
  intake: Intake,
  state: StateFolder,
): Promise<{ before: Entry; after: Entry; isExcerpt?: boolean }> {
  const { from, to, patches } = chain;
  const [first, last] = [patches[0], patches.at(-1) as FilePatch];
  const usual = ((await intake.onDisk(from)) ?? (await intake.onDisk(to)))?.mode ?? "file";
  const oldMode = first.modes[0] ?? usual;
  const newMode = patches.findLast(({ modes }) => modes[1])?.modes[1] ?? oldMode;
  const hasBinary = patches.some(({ binary }) => binary !== undefined);
  const whole = await wholeFiles(chain, intake, state);
  const hunks = patches.map((patch) => patch.hunks);
  const named = Buffer.from(`${UNKNOWN_LINE} ${from}\n`);
  const sides =
    whole ?? (hasBinary ? undefined : hunks.flat().length > 0 || last.isDelete ? excerptOf(hunks) : [named, named]);
  if (!sides && !hasBinary)
    throw new Error(`The hunks of ${printablePath(to)} do not follow from each other. Give commits oldest first.`);

  const entryOf = async (path: string, side: 0 | 1, mode: typeof usual): Promise<Entry> => {
    const bytes = sides?.[side];
    if (!bytes)
      return {
        id: intake.workspace.blobId(path, Buffer.from(`${side} ${patches.map(({ ids }) => ids)}`)),
        mode: "opaque",
      };
    const commit =
      mode === "repository" && /^Subproject commit ([0-9a-f]{40}(?:[0-9a-f]{24})?)\b/.exec(String(bytes))?.[1];
    return commit ? { id: commit, mode } : intake.keep(path, { bytes, mode: mode === "repository" ? "file" : mode });
  };
  return {
    before: first.isCreate ? null : await entryOf(from, 0, oldMode),
    after: last.isDelete ? null : await entryOf(to, 1, newMode),
    isExcerpt: !whole && !hasBinary && !first.isCreate && !last.isDelete,
  };
}

/** Both versions, from one that is at hand: in the repository by its id, or on disk, whether patched already or not. */
async function wholeFiles(
  { from, to, patches }: Chain,
  intake: Intake,
  state: StateFolder,
): Promise<[Buffer, Buffer] | undefined> {
  const [first, last] = [patches[0], patches.at(-1) as FilePatch];
  const stored = async (id?: string) => {
    const object = id === undefined ? null : await intake.workspace.top.commits.object(id);
    return (object?.type === "blob" && object.bytes) || undefined;
  };
  const onDisk = async (path: string) => (await intake.onDisk(path))?.bytes;
  const through = async (start: Buffer | undefined, isBack: boolean) => {
    let bytes = start;
    for (const patch of isBack ? patches.toReversed() : patches) bytes &&= await patched(bytes, patch, isBack, state);
    return start && bytes && ((isBack ? [bytes, start] : [start, bytes]) as [Buffer, Buffer]);
  };
  const forward = async () => through(await onDisk(from), false);
  const back = async () => through(last.isDelete ? EMPTY : await onDisk(to), true);

  const base = first.isCreate ? EMPTY : await stored(first.ids[0]);
  const exact = await through(base, false);
  if (exact) return exact;
  if (patches.some(({ binary }) => binary === "")) {
    // The patch has only the ids, so the disk's file counts if it has one of them.
    const find = async (path: string, id = "none") =>
      (await stored(id)) ??
      [await onDisk(path)].find((bytes) => bytes && intake.workspace.blobId(path, bytes).startsWith(id));
    const [a, b] = [base ?? (await find(from, first.ids[0])), last.isDelete ? EMPTY : await find(to, last.ids[1])];
    return a && b && [a, b];
  }
  // Lines at the very start or end of a file fit both ways. The way that has to find more of them is the right one.
  const grows = patches.flatMap(({ hunks }) => hunks).reduce((sum, hunk) => sum + hunk.newLines - hunk.oldLines, 0) > 0;
  return grows ? ((await back()) ?? forward()) : ((await forward()) ?? back());
}

/** Nothing if it does not fit. */
async function patched(
  bytes: Buffer,
  patch: FilePatch,
  isBack: boolean,
  state: StateFolder,
): Promise<Buffer | undefined> {
  const { hunks, binary, ids, isCreate, isDelete } = patch;
  if (binary === undefined) {
    const text = { hunks } as StructuredPatch;
    const result = applyPatch(bytes.toString("latin1"), isBack ? reversePatch(text) : text);
    const leavesRest = (isBack ? isCreate : isDelete) && result !== "";
    return result === false || leavesRest ? undefined : Buffer.from(result, "latin1");
  }
  if (binary === "") return undefined;
  return inScratchRepository(state, ids[0] ?? "", async (git, root) => {
    const how = isCreate ? "new file mode 100644\n" : isDelete ? "deleted file mode 100644\n" : "";
    if (!(isBack ? isDelete : isCreate)) await writeFile(join(root, "f"), bytes);
    try {
      await git.run(
        ["apply", ...(isBack ? ["-R"] : [])],
        Buffer.from(`diff --git a/f b/f\n${how}index ${ids.join("..")}\n${binary}\n`),
      );
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
    return (await unlessAbsent(readFile(join(root, "f")))) ?? EMPTY;
  });
}
