import { writeFeedback, writeVerdict } from "../../core/feedback.ts";
import { type Chunks, goesOn, type Proposal, type Verdict } from "../../core/proposal.ts";
import type { Command, Summary } from "../../core/protocol.ts";
import { mapPaced } from "../../workspace/pace.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { FileState } from "../../workspace/writer.ts";
import type { Decisions } from "../decide/decisions.ts";
import { stateOf } from "../decide/sides.ts";
import type { Host } from "../host.ts";
import type { Comments } from "../threads/comments.ts";
import { placeThreads, takePending } from "../threads/discussion.ts";
import type { LiveViews } from "../views/live.ts";
import { chunksOf } from "./chunks.ts";
import { Intake } from "./intake.ts";
import { logProposal } from "./submission.ts";
import { TickFiles } from "./ticks.ts";

export interface ProposalContext {
  readonly workspace: Workspace;
  readonly views: LiveViews;
  readonly comments: Comments;
  readonly decisions: Decisions;
  readonly host: Host;
  readonly folder: StateFolder;
}

/** The life of a proposal, from its offer to its verdict. Run one method at a time. */
export class Proposals {
  readonly #context: ProposalContext;
  readonly #tickFiles: TickFiles;

  constructor(context: ProposalContext) {
    this.#context = context;
    this.#tickFiles = new TickFiles(context.folder);
  }

  /** It is the next round unless the last one was applied, rejected or withdrawn. */
  async offer(files: ReadonlyMap<string, FileState | null>, title?: string): Promise<void> {
    const { workspace, views } = this.#context;
    const { proposal, verdict } = views.log.state;
    const submission = await new Intake(workspace, views.turnStore).contents(files);
    await logProposal(
      { log: views.log, blobs: views.blobs, tickFiles: this.#tickFiles },
      submission,
      title,
      goesOn(verdict) ? proposal : null,
    );
    await views.refresh();
  }

  async tick({ proposal, ticks }: Command & { type: "tick" }): Promise<Summary["ticks"]> {
    await this.#tickFiles.write(this.#undecided(proposal), ticks);
    return { proposal, files: ticks };
  }

  async storedTicks(): Promise<Summary["ticks"]> {
    const proposal = this.#context.views.log.state.undecided;
    return proposal ? { proposal: proposal.id, files: await this.#tickFiles.read(proposal) } : undefined;
  }

  async decide({ verdict: decision, ticks, proposal: id }: Command & { type: "verdict" }): Promise<void> {
    const { workspace, views, comments, host } = this.#context;
    const proposal = this.#undecided(id);
    const isApproved = decision === "approve";
    if (isApproved && proposal.changes.length + proposal.files.length === 0)
      throw new Error("The key that sealed this proposal is missing. Ask the agent to propose it again.");
    // In pi, comments on other files belong to the live review, and wait for its finish.
    const paths = new Set([...proposal.changes, ...proposal.revised].map(({ path }) => path));
    const threads = await takePending(
      comments,
      views,
      host,
      ({ isChat, anchor }) => !isChat && (!views.isLive || !anchor || paths.has(anchor.path)),
    );
    const canReply = threads.length > 0 && host.enableReplies();
    const feedback = writeFeedback(await placeThreads(threads, views), [], canReply);
    await this.#tickFiles.write(proposal, ticks);
    const chunks = decision === "reject" ? undefined : await chunksOf(proposal, ticks, workspace, views);
    const apply = isApproved && proposal.source === "contents" ? await this.#apply(proposal, chunks) : undefined;
    const ids = threads.map((thread) => thread.id);
    const verdict = { proposal: id, createdAt: Date.now(), verdict: decision, threads: ids, apply, chunks };
    await views.log.append({ event: { type: "verdict", verdict } });
    host.decided(writeVerdict(verdict, feedback));
    for (const thread of ids) comments.sync(thread);
    await this.#close(proposal, verdict);
  }

  /** Its comments stay unsent. */
  async withdraw(): Promise<void> {
    const { log } = this.#context.views;
    const proposal = log.state.undecided;
    if (!proposal) return;
    const verdict: Verdict = { proposal: proposal.id, createdAt: Date.now(), verdict: "withdrawn", threads: [] };
    await log.append({ event: { type: "verdict", verdict } });
    await this.#close(proposal, verdict);
  }

  async #close(proposal: Proposal, verdict: Verdict): Promise<void> {
    await this.#context.views.refresh();
    if (!goesOn(verdict)) await this.#tickFiles.remove(proposal);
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
