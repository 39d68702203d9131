import { join } from "node:path";
import type { Chunks, Proposal } from "../core/proposal.ts";
import { ReviewLog } from "../review/log/log.ts";
import type { Blobs } from "../review/views/blobs.ts";
import { ChangeReader } from "../review/views/change-reader.ts";
import { Workspace } from "../workspace/workspace.ts";
import { writePatch } from "./patch/write.ts";
import { STATE } from "./places.ts";
import { discussionRemarks, verdictRemarks } from "./remarks.ts";
import type { Session } from "./session.ts";

/** The JSON of a round that is decided, or has questions. It follows from the log alone. */
export async function report(session: Session) {
  const workspace = await Workspace.open((await session.about()).root, STATE, null);
  try {
    const { state } = await new ReviewLog(session, workspace, STATE).replay();
    const { blobs } = new ChangeReader(workspace, STATE);
    const { proposal, verdict } = state;
    if (!proposal || proposal.changes.length + proposal.files.length === 0)
      throw new Error(`The review is damaged, or was sealed with another key than the one in ${STATE.path}.`);
    if (!verdict) return { status: "discussion", session: session.id, comments: await discussionRemarks(state, blobs) };
    await session.markReported(proposal.id);
    const isApproved = verdict.verdict === "approve" && verdict.apply?.applied !== false;
    return {
      verdict: verdict.verdict,
      ...(await verdictRemarks(state, blobs)),
      session: session.id,
      round: proposal.round,
      apply: verdict.apply,
      chunks: isApproved ? verdict.chunks && (await withPatches(verdict.chunks, proposal, session, blobs)) : undefined,
      unticked: isApproved ? undefined : verdict.chunks?.skipped,
    };
  } finally {
    workspace.close();
  }
}

async function withPatches({ taken, dropped, ...counts }: Chunks, proposal: Proposal, session: Session, blobs: Blobs) {
  const unpatched = new Set<string>();
  const write = async (name: string, changes: Chunks["taken"]) => {
    const { patch, leftOut } = await writePatch(changes, proposal.excerpts, blobs, session.folder);
    for (const path of leftOut) unpatched.add(path);
    const file = `${name}-${proposal.round}.patch`;
    await session.folder.write(file, patch);
    return join(session.folder.path, file);
  };
  const [appliedPatch, revertPatch] = await Promise.all([write("applied", taken), write("revert", dropped)]);
  return { ...counts, appliedPatch, revertPatch, unpatched: unpatched.size > 0 ? [...unpatched] : undefined };
}
