import { diffLines, type Hunk, lengthOf } from "../../core/diff.ts";
import { messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { folderOf } from "../../core/paths.ts";
import { type Chunks, isAllKept, type Proposal, type Skipped, type Ticks } from "../../core/proposal.ts";
import type { Choice } from "../../core/protocol.ts";
import { flip } from "../../core/splice.ts";
import { printablePath } from "../../core/text.ts";
import { type Entry, hasBytes } from "../../core/version.ts";
import { mapPaced, paced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { applyHunks } from "../decide/hunks.ts";
import { noHunks, sidesOf } from "../decide/sides.ts";
import type { Blobs } from "../views/blobs.ts";
import type { LiveViews } from "../views/live.ts";
import { Intake } from "./intake.ts";
import { differs } from "./submission.ts";

/** What is left of a proposal with these ticks, or nothing if that is all of it. */
export async function chunksOf(
  { changes }: Proposal,
  ticks: readonly Ticks[],
  workspace: Workspace,
  { blobs, list, turnStore }: LiveViews,
): Promise<Chunks | undefined> {
  if (ticks.every(isAllKept)) return undefined;
  const intake = new Intake(workspace, turnStore);
  const offered = new Map(changes.map((change) => [change.path, change]));
  const choiceOf = ({ path, from }: Pick<Ticks, "path" | "from">): Choice => {
    const [left, right] = [offered.get(from ?? path), offered.get(path)];
    if (!left || !right) throw new Error(`${printablePath(path)} is not part of this proposal.`);
    return { path, from, before: left.before, after: right.after };
  };
  const named = new Set(ticks.flatMap(({ path, from }) => [path, from]));
  const others = list
    .all()
    .flatMap(({ path, proposal }) =>
      proposal && !named.has(path) ? { path, from: proposal.from, isKept: true, hunks: [] } : [],
    );

  const taken = new Map(offered);
  const files = await mapPaced([...ticks, ...others], async (file) => {
    const choice = choiceOf(file);
    const { path, from = path } = file;
    const isWhole = file.hunks.length === 0;
    const hunks = isWhole ? await hunksOf(choice, blobs) : file.hunks;
    const skipped = hunks.flatMap((hunk, at) =>
      file.isKept && (isWhole || file.hunks[at]?.isKept) ? [] : describe(path, at, hunk),
    );
    if (isAllKept(file)) return { count: hunks.length, skipped };

    // In the form that the disk has, which is the one that a patch must fit.
    const isPlain = !file.isKept && !choice.after?.cleanId;
    const sides = isPlain ? undefined : await sidesOf(workspace, blobs, choice);
    const before = sides ? await intake.keep(from, sides.before) : choice.before;
    let after: Entry = before;
    if (file.isKept) {
      const { before: left, after: right } = sides ?? {};
      if (!left || !right) throw noHunks();
      // From the proposal back, so that it keeps what has no tick, such as its line ends.
      const unticked = file.hunks.filter(({ isKept }) => !isKept).map(flip);
      const bytes = await paced(() => applyHunks(right.bytes, left.bytes, unticked)).catch((cause) => {
        throw new Error(`${printablePath(path)}: ${messageOf(cause)}`, { cause });
      });
      after = await intake.keep(path, { bytes, mode: right.mode });
    }
    const home = file.isKept ? path : from;
    for (const at of [from, path])
      taken.set(at, { path: at, before: at === from ? before : null, after: at === home ? after : null });
    return { count: hunks.length, skipped };
  });

  for (const { path, after } of taken.values()) {
    for (let folder = folderOf(path); after && folder !== ""; folder = folderOf(folder)) {
      if (taken.get(folder)?.after)
        throw new Error(
          `${printablePath(folder)} cannot be both a file and a folder. Tick it as ${printablePath(path)} is.`,
        );
    }
  }
  const total = files.reduce((sum, { count }) => sum + count, 0);
  const skipped = files.flatMap((file) => file.skipped);
  const dropped = changes.map(({ path, after }) => ({ path, before: after, after: taken.get(path)?.after ?? null }));
  return {
    total,
    applied: total - skipped.length,
    skipped,
    taken: [...taken.values()].filter(differs),
    dropped: dropped.filter(differs),
  };
}

/** As the list counts them. `null` stands for a change that has no lines. */
async function hunksOf({ path, from = path, before, after }: Choice, blobs: Blobs): Promise<(Hunk | null)[]> {
  const linesOf = (at: string, entry: Entry) =>
    hasBytes(entry) ? blobs.lines(at, entry.id, LIMITS.drawnAtOnce) : entry ? null : [];
  const [a, b] = await Promise.all([linesOf(from, before), linesOf(path, after)]);
  const hunks = a && b ? await paced(() => diffLines(a, b).hunks) : [];
  return hunks.length > 0 ? hunks : [null];
}

function describe(file: string, hunk: number, lines: Hunk | null): Skipped {
  if (!lines) return { file, hunk, kind: "binary", dels: 0, adds: 0, oldLine: null, newLine: null };
  const [dels, adds] = [lengthOf(lines.before), lengthOf(lines.after)];
  const kind = dels === 0 ? "add" : adds === 0 ? "delete" : "update";
  return { file, hunk, kind, dels, adds, oldLine: lines.before.start + 1, newLine: lines.after.start + 1 };
}
