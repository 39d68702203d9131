import * as v from "valibot";
import { diffLines, type Range } from "../../core/diff.ts";
import { LIMITS } from "../../core/limits.ts";
import { isAllKept, type Proposal, Ticks } from "../../core/proposal.ts";
import type { Change } from "../../core/snapshot.ts";
import { type Entry, hasBytes, sameEntry } from "../../core/version.ts";
import { mapPaced, paced } from "../../workspace/pace.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Blobs } from "../views/blobs.ts";

/** Kept so that neither a reload, a restart nor the next round ticks again what the user has unticked. */
export class TickFiles {
  readonly #folder: StateFolder;

  constructor(folder: StateFolder) {
    this.#folder = folder;
  }

  async read({ id, ticks }: Proposal): Promise<Ticks[]> {
    return (await this.#folder.readJson(`ticks/${id}.json`, v.array(Ticks))) ?? ticks;
  }

  write({ id }: Proposal, ticks: readonly Ticks[]): Promise<void> {
    return this.#folder.write(`ticks/${id}.json`, JSON.stringify(ticks));
  }

  remove({ id }: Proposal): Promise<void> {
    return this.#folder.remove(`ticks/${id}.json`);
  }
}

function touches(a: Range, b: Range): boolean {
  return a.start === b.start || (a.start < b.end && b.start < a.end);
}

/** An unticked hunk stays so until the agent reworks it. Where hunks cannot be told apart, the whole file does. */
export async function carryTicks(
  ticks: readonly Ticks[],
  earlier: readonly Change[],
  later: readonly Change[],
  blobs: Blobs,
): Promise<Ticks[]> {
  const [was, is] = [earlier, later].map((changes) => new Map(changes.map((change) => [change.path, change])));
  const carried = await mapPaced(ticks, async (file): Promise<Ticks | []> => {
    const { path, from = path } = file;
    const [base, newBase] = [was?.get(from)?.before ?? null, is?.get(from)?.before ?? null];
    const [last, next] = [was?.get(path)?.after ?? null, is?.get(path)?.after ?? null];
    if (!is?.has(path) || !is.has(from)) return [];
    if (sameEntry(base, newBase) && sameEntry(last, next)) return file;
    if (isAllKept(file)) return [];

    const linesOf = (entry: Entry) => (hasBytes(entry) ? blobs.lines(path, entry.id, LIMITS.drawnAtOnce) : null);
    const [a, b, c] = await Promise.all([base, last, next].map(linesOf));
    if (!a || !b || !c || !sameEntry(base, newBase)) return { ...file, isKept: false, hunks: [] };
    const [drawn, reworked] = await paced(() => [diffLines(a, c).hunks, diffLines(b, c).hunks]);
    const hunks = drawn.map((hunk) => {
      const wasOut = !file.isKept || file.hunks.some((old) => !old.isKept && touches(old.before, hunk.before));
      return { ...hunk, isKept: !wasOut || reworked.some(({ after }) => touches(after, hunk.after)) };
    });
    return { ...file, hunks, isKept: hunks.some(({ isKept }) => isKept) };
  });
  return carried.flat();
}
