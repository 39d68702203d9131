import { clearState } from "../review/log/clear.ts";
import { ReviewLog } from "../review/log/log.ts";
import { Intake } from "../review/proposal/intake.ts";
import { logProposal, type Submission } from "../review/proposal/submission.ts";
import { TickFiles } from "../review/proposal/ticks.ts";
import { ChangeReader } from "../review/views/change-reader.ts";
import { readWindowSettings } from "../window/open.ts";
import { typedPath } from "../workspace/names.ts";
import { Workspace } from "../workspace/workspace.ts";
import { ensureServer } from "./launch.ts";
import { CWD, readInput, STATE } from "./places.ts";
import { logAll, repliesTo } from "./replies.ts";
import { Session, type Where } from "./session.ts";
import { fromCommits, fromFiles, fromMirror, fromWorktree } from "./sources.ts";

export interface SubmitOptions extends Where {
  readonly worktree?: boolean;
  readonly base?: string;
  readonly proposal?: string;
  readonly delete?: string[];
  readonly file?: string[];
  readonly commit?: string | true;
  readonly title?: string;
  readonly session?: string;
  readonly replies?: string;
  readonly port?: number;
  readonly open: boolean;
}

/** Opens a round. Whatever is wrong with the input is found before the review's log is touched. */
export async function submit(patch: string | undefined, options: SubmitOptions): Promise<Session> {
  const { worktree, base, proposal, delete: deleted, file, commit, session: id, replies } = options;
  const sources = [worktree, proposal ?? deleted, file, commit, patch].filter((one) => one !== undefined);
  if (sources.length !== 1)
    throw new Error("Give one of --worktree, --proposal, --file, --commit, a patch file, or - for a patch on stdin.");
  if (base !== undefined && !worktree) throw new Error("--base goes with --worktree.");
  if (replies !== undefined && id === undefined) throw new Error("--replies goes with --session.");
  readWindowSettings(process.env);

  const session = id === undefined ? Session.fresh(options) : Session.find(id, options);
  const workspace = await Workspace.open(CWD, STATE, worktree ? undefined : null);
  try {
    const { root } = id === undefined ? workspace : await session.about();
    if (root !== workspace.root) throw new Error(`The review ${id} is of ${root}. Run the command there.`);
    const log = await new ReviewLog(session, workspace, STATE).replay();
    if (log.state.verdict && !(await session.wasReported(log.state.verdict.proposal)))
      throw new Error(`The user has decided the last round. Read that first, with result ${id}.`);
    const answers = await repliesTo(await clearState(session), replies);
    const reader = new ChangeReader(workspace, STATE);
    const submission = await read(patch, options, reader);
    await session.save({ root, port: options.port ?? 0, open: options.open });
    await logAll(session, answers);
    const logged = await logProposal(
      { log, blobs: reader.blobs, tickFiles: new TickFiles(STATE) },
      submission,
      options.title,
      log.state.proposal,
    );
    await ensureServer(session, logged.id, options.open).catch(async (error) => {
      if (id !== undefined) throw new Error(`${error.message} The round is saved: go on with wait ${id}.`);
      await session.folder.remove("");
      throw error;
    });
    return session;
  } finally {
    workspace.close();
  }
}

async function read(patch: string | undefined, options: SubmitOptions, reader: ChangeReader): Promise<Submission> {
  const { worktree, base, proposal, delete: deleted = [], file, commit } = options;
  const intake = new Intake(reader.workspace, reader.turnStore);
  if (patch !== undefined) {
    const { fromPatch } = await import("./patch/read.ts");
    return fromPatch(await readInput(patch), await typedPath(reader.workspace.root, CWD, "."), intake, STATE);
  }
  if (worktree) return fromWorktree(reader, base);
  if (commit !== undefined) return fromCommits(reader.workspace, commit === true ? "HEAD" : commit);
  return file ? fromFiles(intake, file) : fromMirror(intake, proposal, deleted);
}
