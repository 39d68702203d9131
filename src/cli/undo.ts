import { describeConflicts } from "../core/feedback.ts";
import { Journal } from "../review/decide/journal.ts";
import type { LogEntry } from "../review/host.ts";
import { openReview } from "./host.ts";
import { CWD, print, STATE } from "./places.ts";

/** Takes back the last proposal that was applied in this workspace. Its review may be gone by now. */
export async function undo(): Promise<void> {
  const log: LogEntry[] = [];
  const review = await openReview({ readLog: () => log, append: (entry) => log.push(entry) }, "command", CWD);
  try {
    const journal = new Journal(STATE, review.root);
    await Promise.all([review.start(), journal.load()]);
    const { entries } = journal;
    const write = entries.findLast(({ id, proposal }) => proposal && !entries.some(({ undoes }) => undoes === id));
    if (!write) throw new Error(`No applied proposal is left to undo in ${review.root}.`);
    const { conflicts } = await review.run({ type: "undo", id: write.id });
    if (conflicts.length > 0) throw new Error(describeConflicts(conflicts));
    print({ restored: write.files.map(({ path }) => path) });
  } finally {
    await review.close();
  }
}
