import type { Offer } from "../../core/protocol.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Rounds } from "../decide/rounds.ts";
import { type LastReview, readLastReview } from "../log/last-review.ts";
import type { LiveViews } from "../views/live.ts";
import type { Comments } from "./comments.ts";
import type { DraftFile, DraftFiles } from "./draft-files.ts";

export interface LeftoverContext {
  readonly root: string;
  readonly folder: StateFolder;
  readonly files: DraftFiles;
  readonly views: LiveViews;
  readonly comments: Comments;
  readonly rounds: Rounds;
  readonly offer: (offer: Offer | null) => void;
  readonly report: (notice: string) => void;
}

/** What earlier runs have left in the state folder: this log's drafts, and other logs' reviews of the workspace. */
export class Leftovers {
  readonly #context: LeftoverContext;

  constructor(context: LeftoverContext) {
    this.#context = context;
  }

  async #find(): Promise<{ last: LastReview | null; drafts: DraftFile[] }> {
    const { root, folder, views, comments, report } = this.#context;
    const { files, notices } = await this.#context.files.readAll();
    for (const notice of notices) report(notice);
    const drafts = comments.restore(files);
    const { start, checkpoints } = views.log.state;
    if (checkpoints.size > 0 || !views.isLive) return { last: null, drafts: [] };
    const last = await readLastReview(folder, root);
    return { last: last?.review === start?.id ? null : last, drafts };
  }

  /** Takes back this log's drafts, and offers the rest. */
  async restore(): Promise<void> {
    const { last, drafts } = await this.#find();
    this.#context.offer(
      last || drafts.length > 0 ? { checkpointAt: last?.checkpointAt ?? null, comments: drafts.length } : null,
    );
  }

  /** The user has taken the offer. */
  async take(): Promise<void> {
    const { comments, rounds, offer, report } = this.#context;
    const { last, drafts } = await this.#find();
    for (const { draft, saved } of drafts) {
      // Its thread stays in the other log, so here it starts one.
      const own = { ...draft, replyTo: undefined };
      comments.putDraft(own);
      if (saved) await comments.save(own);
    }
    offer(null);
    for (const notice of last ? await rounds.continueFrom(last) : []) report(notice);
  }
}
