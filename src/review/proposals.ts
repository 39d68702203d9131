import * as v from "valibot";
import { writeFeedback, writeVerdict } from "../core/feedback.ts";
import { type Chunks, type Proposal, Ticks, type Verdict } from "../core/proposal.ts";
import type { Command, Summary } from "../core/protocol.ts";
import { mapPaced } from "../workspace/pace.ts";
import type { StateFolder } from "../workspace/state-folder.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { FileState } from "../workspace/writer.ts";
import { chunksOf } from "./chunks.ts";
import type { Comments } from "./comments.ts";
import type { Decisions } from "./decisions.ts";
import { takePending } from "./discussion.ts";
import { placeThreads } from "./finish.ts";
import type { Host } from "./host.ts";
import type { LiveViews } from "./live.ts";
import { stateOf } from "./sides.ts";
import { Intake, logProposal } from "./submission.ts";

export interface ProposalContext {
  readonly workspace: Workspace;
  readonly views: LiveViews;
  readonly comments: Comments;
  readonly decisions: Decisions;
  readonly host: Host;
  readonly folder: StateFolder;
}

function ticksFile(proposal: string): string {
  return `ticks/${proposal}.json`;
}

/** The life of a proposal, from its offer to its verdict. Run one method at a time. */
export class Proposals {
  readonly #context: ProposalContext;

  constructor(context: ProposalContext) {
    this.#context = context;
  }

  /** It is the next round unless the last one was applied, rejected or withdrawn. */
  async offer(files: ReadonlyMap<string, FileState | null>, title?: string): Promise<void> {
    const { workspace, views } = this.#context;
    const { proposal, verdict } = views.log.state;
    const goesOn = !verdict || verdict.verdict === "request_changes" || verdict.apply?.applied === false;
    const submission = await new Intake(workspace, views.turnStore).contents(files);
    await logProposal(views.log, submission, title, goesOn ? proposal : null);
    await views.refresh();
  }

  /** Kept so that a reload or a restart does not tick again what the user has unticked. */
  async tick({ proposal, ticks }: Command & { type: "tick" }): Promise<Summary["ticks"]> {
    await this.#context.folder.write(ticksFile(this.#undecided(proposal).id), JSON.stringify(ticks));
    return { proposal, files: ticks };
  }

  async storedTicks(): Promise<Summary["ticks"]> {
    const proposal = this.#context.views.log.state.undecided?.id;
    const files = proposal && (await this.#context.folder.readJson(ticksFile(proposal), v.array(Ticks)));
    return files ? { proposal, files } : undefined;
  }

  async decide({ verdict: decision, ticks, proposal: id }: Command & { type: "verdict" }): Promise<void> {
    const { workspace, views, comments, host } = this.#context;
    const proposal = this.#undecided(id);
    const isApproved = decision === "approve";
    if (isApproved && proposal.changes.length + proposal.files.length === 0)
      throw new Error("The key that sealed this proposal is missing. Ask the agent to propose it again.");
    const threads = await takePending(comments, views, host);
    const canReply = threads.length > 0 && host.enableReplies();
    const feedback = writeFeedback(await placeThreads(threads, views), [], canReply);
    const chunks = isApproved ? await chunksOf(proposal, ticks, workspace, views) : undefined;
    const apply = isApproved && proposal.source === "contents" ? await this.#apply(proposal, chunks) : undefined;
    const ids = threads.map((thread) => thread.id);
    const verdict = { proposal: id, createdAt: Date.now(), verdict: decision, threads: ids, apply, chunks };
    await views.log.append({ event: { type: "verdict", verdict } });
    host.decided(verdict, writeVerdict(verdict, feedback));
    for (const thread of ids) comments.sync(thread);
    await this.#close(id);
  }

  /** Its comments stay unsent. */
  async withdraw(): Promise<void> {
    const { log } = this.#context.views;
    const proposal = log.state.undecided?.id;
    if (!proposal) return;
    const verdict: Verdict = { proposal, createdAt: Date.now(), verdict: "withdrawn", threads: [] };
    await log.append({ event: { type: "verdict", verdict } });
    await this.#close(proposal);
  }

  async #close(proposal: string): Promise<void> {
    await this.#context.views.refresh();
    await this.#context.folder.remove(ticksFile(proposal));
  }

  async #apply({ id, changes }: Proposal, chunks?: Chunks): Promise<Verdict["apply"]> {
    const { views, decisions } = this.#context;
    const taken = chunks?.taken ?? changes;
    const wishes = await mapPaced(taken, async ({ path, before, after }) => ({
      path,
      expected: before,
      wanted: await stateOf(views.blobs, path, after, "stored"),
      movedFrom: views.list.get(path)?.proposal?.from,
    }));
    const outcome = await decisions.writeAsReviewed(wishes, { proposal: id });
    if ("conflicts" in outcome) return { applied: false, wrote: [], conflicts: outcome.conflicts };
    return { applied: true, wrote: taken.map(({ path }) => path), conflicts: [] };
  }

  #undecided(id: string): Proposal {
    const proposal = this.#context.views.log.state.undecided;
    if (proposal?.id !== id) throw new Error("That proposal is decided, or another has taken its place.");
    return proposal;
  }
}
