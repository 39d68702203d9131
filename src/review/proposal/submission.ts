import { randomUUID } from "node:crypto";
import type { Proposal } from "../../core/proposal.ts";
import type { Change } from "../../core/snapshot.ts";
import { oneLine } from "../../core/text.ts";
import { type Entry, sameEntry } from "../../core/version.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { ReviewLog } from "../log/log.ts";
import type { Blobs } from "../views/blobs.ts";
import { carryTicks, type TickFiles } from "./ticks.ts";

/** A proposal on its way into the log. Its blobs are stored, or in the repository. */
export interface Submission
  extends Pick<Proposal, "source" | "changes">,
    Partial<Pick<Proposal, "files" | "excerpts">> {
  /** What a file of the round before holds, now that it is left out. Without this, what it held before that round. */
  readonly leftOut?: (path: string) => Promise<Entry>;
}

export function differs({ before, after }: Change): boolean {
  return !sameEntry(before, after);
}

/** `previous` is the round before it, if it is not the first. */
export async function logProposal(
  { log, blobs, tickFiles }: { log: ReviewLog; blobs: Blobs; tickFiles: TickFiles },
  { leftOut, ...submission }: Submission,
  title: string | undefined,
  previous: Proposal | null,
): Promise<Proposal> {
  const earlier = new Map(previous?.changes.map((change) => [change.path, change]));
  const now = new Set(submission.changes.map(({ path }) => path));
  const kept = submission.changes.map(({ path, before, after }) => {
    const last = earlier.get(path);
    // If the file itself has changed since, only the whole change shows what would be lost of that.
    return { path, before: last && sameEntry(last.before, before) ? last.after : before, after };
  });
  const gone = await mapPaced(earlier.values(), async ({ path, before, after }) =>
    now.has(path) ? [] : { path, before: after, after: leftOut ? await leftOut(path) : before },
  );
  const proposal = {
    id: randomUUID(),
    createdAt: Date.now(),
    title: oneLine(title ?? "").slice(0, 200) || (previous?.title ?? ""),
    round: (previous?.round ?? 0) + 1,
    revised: earlier.size > 0 && now.size > 0 ? [...kept, ...gone.flat()].filter(differs) : [],
    files: [],
    excerpts: [],
    ticks: previous
      ? await carryTicks(await tickFiles.read(previous), previous.changes, submission.changes, blobs)
      : [],
    ...submission,
  };
  await log.append({ event: { type: "proposal", proposal } });
  if (previous) await tickFiles.remove(previous);
  return proposal;
}
