import { untoldReverts } from "../../core/action.ts";
import { writeFeedback } from "../../core/feedback.ts";
import type { Command, Finished } from "../../core/protocol.ts";
import { type Snapshot, snapshotOf } from "../../core/snapshot.ts";
import { afterMoves } from "../../core/thread.ts";
import { sameEntry } from "../../core/version.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Host } from "../host.ts";
import { appendCheckpoint, type CheckpointDetails } from "../log/checkpoint.ts";
import { type LastReview, replayLastReview, writeLastReview } from "../log/last-review.ts";
import type { Comments } from "../threads/comments.ts";
import { placeThreads, takePending } from "../threads/discussion.ts";
import { baseBeforeTurns } from "../turns/view.ts";
import type { Blobs } from "../views/blobs.ts";
import type { LiveViews } from "../views/live.ts";
import { markReviewed } from "./mark.ts";

export interface RoundContext {
  readonly workspace: Workspace;
  readonly views: LiveViews;
  readonly comments: Comments;
  readonly host: Host;
  readonly folder: StateFolder;
  /** Takes work that runs after the current command, and whose failure fails no command. */
  readonly afterwards: (work: () => Promise<void>) => void;
  readonly onCheckpoint: () => Promise<void>;
}

/** Finishes a round, or starts one from another baseline. Run one method at a time. */
export class Rounds {
  readonly #context: RoundContext;

  constructor(context: RoundContext) {
    this.#context = context;
  }

  /** Throws unless the left side that the user saw is still the one. */
  checkCurrent(seen: { baseline: string; upstream?: string }): void {
    const { baseline } = this.#context.views;
    if (seen.baseline !== baseline.id) throw new Error("That round is already finished. Nothing more was marked.");
    if (baseline.lost) throw new Error("The baseline is gone. Choose Start from HEAD first.");
    if (seen.upstream !== baseline.upstream)
      throw new Error("What came from upstream has just changed. Look again first.");
  }

  async finish({ files, ...seen }: Command & { type: "finish" }): Promise<Finished> {
    const { workspace, views, comments, host } = this.#context;
    const { baseline, log, list, blobs, scanner, journal } = views;
    this.checkCurrent(seen);
    const reviewed = await markReviewed(baseline, files, scanner.disk.base, {
      list,
      blobs,
      commits: workspace.commits,
    });
    const named = new Map(files.map(({ path, entry }) => [path, entry]));
    const leftPending = list
      .all()
      .flatMap(({ path, reviewed, disk }) =>
        reviewed && !(named.has(path) && sameEntry(named.get(path) ?? null, disk)) ? path : [],
      );
    const rows = files.filter(({ path }) => list.get(path)?.reviewed);
    const threads = await takePending(comments, views, host);
    const reverted = untoldReverts(log.state, journal.entries).flatMap((written) => written.files);
    const feedback = writeFeedback(
      await placeThreads(threads, views),
      reverted,
      threads.length > 0 && host.enableReplies(),
    );
    // A rename can be told only within its round, so a thread that outlives it takes the new path for good.
    const moved = [...threads, ...log.state.conversations.open].flatMap((thread) => {
      const { anchor } = afterMoves(thread, list.moves);
      return anchor === thread.anchor ? [] : ({ type: "thread", id: thread.id, path: anchor?.path } as const);
    });
    views.annotated.clear();
    await this.checkpoint(reviewed, { threads: threads.map(({ id }) => id), feedback, leftPending });
    if (feedback) host.deliver(feedback);
    for (const event of moved) await log.append({ event });
    if (moved.length > 0) await views.refresh();
    const marked = rows.filter(({ path }) => !list.isPending(path));
    return {
      files: marked.length,
      comments: threads.length,
      reverts: new Set(reverted.map(({ path }) => path)).size,
      stillPending: list.pending,
    };
  }

  /** `blobs` is where the snapshot's content is, if not in this review. */
  async checkpoint(snapshot: Snapshot, details: Partial<CheckpointDetails>, blobs?: Blobs): Promise<void> {
    const { workspace, views, comments, folder, afterwards, onCheckpoint } = this.#context;
    const { log, baseline, store, scanner } = views;
    const { rebasing, merging, branch, checkedOut } = scanner.position;
    const defaults = {
      createdAt: Date.now(),
      threads: [],
      feedback: "",
      // A rebase detaches HEAD, and will come back to its branch.
      branch: rebasing || workspace.isPlain ? baseline.branch : branch,
      merging: merging.length > 0 && snapshot.base === checkedOut ? merging : undefined,
    };
    const bytesOf = (path: string, id: string) => (blobs ?? views.blobs).bytes(path, id);
    await appendCheckpoint({ log, baseline, store, commits: workspace.commits, bytesOf }, snapshot, {
      ...defaults,
      ...details,
    });
    afterwards(async () => {
      await writeLastReview(folder, workspace.root, log);
      // The copies of the comments go only once the feedback that has them is on disk. An undo brings them back.
      const threads = details.threads ?? log.state.checkpoints.get(details.target ?? "")?.threads ?? [];
      for (const id of threads) comments.sync(id);
    });
    await onCheckpoint();
  }

  async restartFrom(head: string | null): Promise<void> {
    const { views } = this.#context;
    if (!views.baseline.lost && views.leftBranch === undefined) return;
    if (head !== views.scanner.head) throw new Error("HEAD has just moved. Look again before you start from it.");
    await this.checkpoint(snapshotOf(views.scanner.position.committed), { kind: "restart" });
  }

  async includeCommits(): Promise<void> {
    const { workspace, views } = this.#context;
    const base = baseBeforeTurns(views.log.state, views.turns.running);
    if (!base) return;
    if (!(await workspace.commits.holding("", base.commit))) throw new Error("The commit before the agent's is gone.");
    await views.log.append({ event: { type: "earlier-start", standing: { head: base.commit, inner: base.inner } } });
    await views.refresh();
  }

  /** Returns what had to be given up on the way. */
  async continueFrom(last: LastReview): Promise<readonly string[]> {
    const { workspace, views, folder } = this.#context;
    const { log, snapshot, createdAt, notices } = await replayLastReview(last, workspace, folder);
    await this.checkpoint(
      snapshot,
      { kind: "restart", createdAt, feedback: log.state.lastFeedback },
      views.blobs.in(log),
    );
    return notices;
  }
}
