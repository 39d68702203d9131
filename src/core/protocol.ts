import * as v from "valibot";
import { type Action, LineRange } from "./action.ts";
import type { Conversation, Message } from "./conversation.ts";
import type { ListedFile, View } from "./listing.ts";
import { WorkspacePath } from "./paths.ts";
import { Preferences } from "./preferences.ts";
import { DECISIONS, type Proposal, Ticks, type Verdict } from "./proposal.ts";
import type { RiskSettings } from "./risk/settings.ts";
import { Draft, type Move, type Thread, Uuid } from "./thread.ts";
import { ObjectId, Version } from "./version.ts";

export const FileVersion = v.object({ path: WorkspacePath, entry: v.nullable(Version) });
export type FileVersion = v.InferOutput<typeof FileVersion>;

/** A file as it was on screen, and the part of it that the user chose: some hunks, or else the whole. */
export const Choice = v.object({
  path: WorkspacePath,
  from: v.optional(WorkspacePath),
  before: v.nullable(Version),
  after: v.nullable(Version),
  hunks: v.optional(v.pipe(v.array(v.object({ before: LineRange, after: LineRange })), v.nonEmpty())),
});
export type Choice = v.InferOutput<typeof Choice>;

/** One side of a comparison. The revision `null` is the empty tree. */
export const Point = v.variant("kind", [
  v.object({ kind: v.literal("disk") }),
  v.object({ kind: v.literal("revision"), name: v.nullable(v.pipe(v.string(), v.maxLength(1000))) }),
  v.object({ kind: v.picklist(["round", "turn", "action"]), id: v.string(), edge: v.picklist(["before", "after"]) }),
]);
export type Point = v.InferOutput<typeof Point>;

const Marking = { baseline: v.string(), upstream: v.optional(v.string()), files: v.array(FileVersion) };

/** What the page may ask. A command about content names that content, and the baseline it was shown against. */
export const Command = v.variant("type", [
  v.object({ type: v.literal("hello") }),
  v.object({ type: v.literal("read"), path: WorkspacePath, blob: ObjectId, large: v.boolean() }),
  v.object({ type: v.literal("shown"), baseline: v.string(), file: FileVersion }),
  v.object({ type: v.literal("draft"), draft: Draft }),
  v.object({ type: v.literal("discard-draft"), id: Uuid }),
  v.object({ type: v.literal("save-comment"), draft: Draft }),
  v.object({ type: v.literal("delete-comment"), id: Uuid }),
  v.object({ type: v.literal("finish"), ...Marking }),
  v.object({ type: v.literal("accept"), ...Marking, part: v.optional(Choice) }),
  v.object({ type: v.literal("tick"), proposal: Uuid, ticks: v.array(Ticks) }),
  v.object({ type: v.literal("verdict"), proposal: Uuid, verdict: v.picklist(DECISIONS), ticks: v.array(Ticks) }),
  v.object({ type: v.literal("discuss"), ids: v.optional(v.array(Uuid)) }),
  v.object({ type: v.literal("resolve"), id: Uuid, isResolved: v.boolean() }),
  v.object({ type: v.literal("apply-suggestion"), id: Uuid, path: WorkspacePath, shown: Version }),
  v.object({ type: v.literal("search"), words: v.pipe(v.string(), v.maxLength(1000)) }),
  v.object({ type: v.literal("annotate"), paths: v.array(WorkspacePath) }),
  v.object({ type: v.literal("plan-revert") }),
  v.object({ type: v.literal("revert"), files: v.pipe(v.array(Choice), v.nonEmpty()) }),
  v.object({ type: v.literal("undo"), id: v.string() }),
  v.object({ type: v.literal("compare"), points: v.nullable(v.tuple([Point, Point])), title: v.optional(v.string()) }),
  v.object({ type: v.literal("revisions") }),
  v.object({
    type: v.literal("open-in-editor"),
    path: WorkspacePath,
    line: v.pipe(v.number(), v.safeInteger(), v.minValue(1)),
  }),
  v.object({ type: v.literal("insert-feedback") }),
  v.object({ type: v.literal("continue") }),
  v.object({ type: v.literal("restart-from-head"), head: v.nullable(ObjectId) }),
  v.object({ type: v.literal("include-commits") }),
  v.object({ type: v.literal("prefer"), preferences: v.partial(Preferences) }),
  v.object({ type: v.literal("close") }),
]);
export type Command = v.InferOutput<typeof Command>;

/** The envelope is checked apart from the command, so that a bad command still gets its answer. */
export const Request = v.object({ request: v.pipe(v.number(), v.safeInteger()), command: v.unknown() });

export interface TextContent {
  readonly kind: "text";
  readonly size: number;
  /** With `\n` line ends and no byte order mark; the fields below say what the bytes have. */
  readonly text: string;
  readonly encoding: string;
  readonly bom: boolean;
  readonly lineEnds: "LF" | "CRLF" | "CR" | "mixed" | null;
}

export type Content =
  | TextContent
  /** `base64` has the bytes of a file that is named like an image. */
  | { readonly kind: "binary"; readonly size: number; readonly base64?: string }
  | { readonly kind: "large"; readonly size: number }
  | { readonly kind: "missing" };

export interface Finished {
  readonly files: number;
  readonly comments: number;
  /** Files whose revert the feedback tells of. */
  readonly reverts: number;
  /** Files that changed after the version that was marked. */
  readonly stillPending: number;
}

/** With any conflict, nothing was done. */
export interface Decided {
  readonly conflicts: readonly string[];
}

export interface PlannedRevert {
  readonly choice: Choice;
  /** `mixed` has changes from outside the agent's turns, or may have. `fixed` cannot be reverted. */
  readonly whose: "agent" | "mixed" | "fixed";
  /** Takes back the agent's edits alone. */
  readonly agentOnly?: Choice;
}

interface Results {
  accept: Decided;
  revert: Decided;
  undo: Decided;
  "apply-suggestion": Decided;
  search: string[];
  "plan-revert": PlannedRevert[];
  revisions: readonly { readonly name: string; readonly subject: string }[];
  read: Content;
  finish: Finished;
}
export type ResultOf<C extends Command> = C["type"] extends keyof Results ? Results[C["type"]] : undefined;

export interface BaselineSummary {
  readonly id: string;
  /** `null` before the first checkpoint. */
  readonly checkpointAt: number | null;
  readonly hasFeedback: boolean;
  readonly hasUntoldReverts: boolean;
  /** Every baseline's commit is gone. HEAD stands in, and nothing can be marked until the user accepts that. */
  readonly lost: boolean;
  /** Names the commits from elsewhere whose changes are set aside, if there are any. */
  readonly upstream?: string;
  /** The branch that it was made on, if that is not the current one. */
  readonly leftBranch?: string;
  /** The agent made commits before the window was first opened, and they are not in the review. */
  readonly hasEarlierCommits: boolean;
}

/** What an earlier log left behind in this workspace. */
export interface Offer {
  readonly checkpointAt: number | null;
  readonly comments: number;
}

/** Each list has its oldest first. */
export interface History {
  readonly rounds: readonly { readonly id: string; readonly at: number; readonly comments: number }[];
  readonly turns: readonly {
    readonly id: string;
    readonly number: number;
    readonly at: number;
    readonly files: number;
  }[];
  /** `path` is the first of its files. */
  readonly actions: readonly (Omit<Action, "changes"> & { readonly files: number; readonly path?: string })[];
}

export interface Comparison {
  readonly title: string;
  readonly before: string;
  readonly after: string;
  /** Those of the round, if it is one. */
  readonly threads: readonly Thread[];
}

export interface AgentStatus {
  readonly isWorking: boolean;
  /** The plain answer that it is in the middle of. */
  readonly streaming: string;
  /** The ids of the comments that are on their way to it. */
  readonly waiting: readonly string[];
}

/** `terminal` is the live review without an agent. `command` has one proposal, and does not follow the disk. */
export type HostKind = "pi" | "terminal" | "command";

export interface ProposalSummary extends Omit<Proposal, "changes" | "revised" | "files"> {
  readonly isRevised: boolean;
  readonly outcome?: Pick<Verdict, "verdict"> & { readonly conflicts: readonly string[] };
}

/** Everything that the page shows, but for the files. */
export interface Summary {
  readonly host: HostKind;
  readonly workspace: {
    readonly name: string;
    readonly branch: string | null;
    readonly head: string | null;
    /** In no repository, so there is no HEAD to show. */
    readonly isPlain: boolean;
  };
  /** `null` until the first scan is done. */
  readonly baseline: BaselineSummary | null;
  readonly threads: readonly Thread[];
  readonly drafts: readonly Draft[];
  /** What Last turn shows. */
  readonly turn: { readonly number: number; readonly isRunning: boolean } | null;
  /** The view that the user last asked for in the host. `count` tells one request from the next. */
  readonly wanted?: { readonly view: View; readonly path?: string; readonly count: number };
  readonly risk: RiskSettings;
  readonly history?: History;
  readonly conversations?: readonly Conversation[];
  readonly chat?: readonly Message[];
  readonly agent?: AgentStatus;
  /** The ids of the comments whose suggestions are applied. */
  readonly applied?: readonly string[];
  readonly comparison?: Comparison | null;
  readonly proposal?: ProposalSummary | null;
  /** As a page last left them. */
  readonly ticks?: { readonly proposal: string; readonly files: readonly Ticks[] };
  readonly moves: readonly Move[];
  readonly offer: Offer | null;
  /** What had to be skipped or given up when the log was read. */
  readonly notices: readonly string[];
  /** Why the list is not keeping up with the disk. */
  readonly fault: string | null;
  readonly preferences: Preferences;
}

/** The parts of one update apply together. */
export interface Update {
  /** Forget all files first. */
  readonly reset?: true;
  readonly summary?: Partial<Summary>;
  readonly files?: readonly ListedFile[];
  readonly gone?: readonly string[];
  /** Versions that were on screen: all of them if the summary has a baseline, or else more. */
  readonly opened?: readonly FileVersion[];
}

export type HostMessage =
  /** Files of the next update, which has too many for one message. */
  | { readonly type: "part"; readonly files: readonly ListedFile[] }
  | ({ readonly type: "update" } & Update)
  | { readonly type: "result"; readonly request: number; readonly result?: unknown }
  | { readonly type: "error"; readonly request?: number; readonly message: string }
  /** The secret to reconnect with, for a tab that came in by a one-time ticket. */
  | { readonly type: "secret"; readonly secret: string }
  | { readonly type: "focus" }
  | { readonly type: "closed" };

/** The global function through which Glimpse hands the page a message. */
export const RECEIVER = "reviewLoopReceive";

/** The WebSocket close code for a secret that is not, or no longer, valid. */
export const REFUSED = 4401;
