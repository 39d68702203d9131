import { basename } from "node:path";
import { appliedSuggestions, untoldReverts } from "../core/action.ts";
import type { ReviewState } from "../core/events.ts";
import type { Summary } from "../core/protocol.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { baseBeforeTurns } from "./turns/view.ts";
import type { LiveViews } from "./views/live.ts";

/** The parts of the summary that follow from the log, the journal and the repository. */
export function summarize({ root, isPlain }: Workspace, views: LiveViews): Partial<Summary> {
  const { baseline, log, journal, scanner, turns, leftBranch } = views;
  const { state } = log;
  const shown = turns.running ?? state.lastTurn;
  return {
    workspace: { name: basename(root), branch: scanner.position.branch, head: scanner.head, isPlain },
    baseline: {
      id: baseline.id,
      lost: baseline.lost,
      upstream: baseline.upstream,
      leftBranch,
      hasEarlierCommits: baseBeforeTurns(state, turns.running) !== undefined,
      checkpointAt: baseline.since || null,
      hasFeedback: state.lastFeedback !== "",
      hasUntoldReverts: untoldReverts(state, journal.entries).length > 0,
    },
    turn: shown ? { number: shown.number, isRunning: shown === turns.running } : null,
    history: {
      rounds: state.rounds.map(({ id, createdAt, threads }) => ({ id, at: createdAt, comments: threads.length })),
      turns: [...state.turns.values()].map(({ id, number, endedAt, changes }) => ({
        id,
        number,
        at: endedAt,
        files: changes.length,
      })),
      actions: views
        .actions()
        .map(({ changes, ...action }) => ({ ...action, files: changes.length, path: changes[0]?.path })),
    },
    proposal: summarizeProposal(state),
    ...summarizeThreads(state),
    applied: appliedSuggestions(journal.entries),
    notices: [...log.notices, ...baseline.notices, ...journal.notices],
  };
}

function summarizeProposal({ proposal, verdict }: ReviewState): Summary["proposal"] {
  if (!proposal) return null;
  const { changes: _, files: __, revised, ...rest } = proposal;
  const outcome = verdict && { verdict: verdict.verdict, conflicts: verdict.apply?.conflicts ?? [] };
  return { ...rest, isRevised: revised.length > 0, outcome: outcome ?? undefined };
}

export function summarizeThreads({ unsent, conversations }: ReviewState): Partial<Summary> {
  return {
    threads: [...unsent.values()],
    conversations: [...conversations.threads.values()],
    chat: conversations.chat,
  };
}
