import * as v from "valibot";
import { StoredChange } from "../../core/action.ts";
import { suggestionIn } from "../../core/conversation.ts";
import { CHECKPOINT_KINDS, type Checkpoint, type ReviewEvent } from "../../core/events.ts";
import { WorkspacePath } from "../../core/paths.ts";
import { ProposalBody, ProposalHead, VerdictBody, VerdictHead } from "../../core/proposal.ts";
import { FileVersion } from "../../core/protocol.ts";
import { InnerCommits } from "../../core/snapshot.ts";
import { Draft, Side, type Thread, Uuid } from "../../core/thread.ts";
import { ObjectId } from "../../core/version.ts";
import { ENTRY_PREFIX, type LogEntry } from "../host.ts";
import { BlobRecord } from "./deltas.ts";
import { type Key, Sealed } from "./key.ts";

// Events as they stand in the log. Users keep these for good, so docs/storage.md describes every field.
export const VERSION = 2;
export const CHECKPOINT_ENTRY = `${ENTRY_PREFIX}checkpoint`;

const Head = v.nullable(ObjectId);
const Branch = v.optional(v.nullable(v.string()));
const StandingData = v.object({ head: Head, branch: Branch, inner: v.optional(InnerCommits) });
const StartData = v.object({ id: Uuid, createdAt: v.optional(v.number()), ...StandingData.entries });
const TurnData = v.object({
  id: Uuid,
  number: v.number(),
  startedAt: v.number(),
  endedAt: v.number(),
  committed: v.object({ commit: Head, inner: InnerCommits }),
  madeCommits: v.boolean(),
  sealed: Sealed,
});
const TurnSecret = v.object({
  changes: v.array(v.object({ ...StoredChange.entries, wasIgnored: v.optional(v.literal(true)) })),
  snapshot: v.optional(ObjectId),
});
const ProposalData = v.object({ ...ProposalHead.entries, sealed: Sealed });
const VerdictData = v.object({ ...VerdictHead.entries, sealed: Sealed });
const DeletedData = v.object({ id: Uuid });
const AskedData = v.object({ ids: v.array(v.string()) });
const AnswerData = v.object({ id: v.string(), thread: v.optional(Uuid), text: v.string() });
const ThreadData = v.object({ id: Uuid, isResolved: v.optional(v.boolean()), path: v.optional(WorkspacePath) });
const CommentData = v.object({
  replyTo: Draft.entries.replyTo,
  isChat: Draft.entries.isChat,
  id: Uuid,
  number: v.pipe(v.number(), v.safeInteger()),
  text: v.string(),
  path: v.optional(WorkspacePath),
  lines: v.optional(v.object({ side: Side, start: v.number(), end: v.number(), sealed: Sealed })),
});
const CommentSecret = v.object({ blob: v.nullable(ObjectId), quote: v.string(), text: v.optional(v.string()) });
const CheckpointData = v.object({
  id: Uuid,
  kind: v.optional(v.picklist(CHECKPOINT_KINDS)),
  target: v.optional(v.string()),
  parent: v.nullable(v.string()),
  createdAt: v.number(),
  head: Head,
  branch: Branch,
  merging: v.optional(v.array(ObjectId)),
  threads: v.array(Uuid),
  sealed: Sealed,
});
const CheckpointSecret = v.object({
  inner: v.optional(InnerCommits),
  changes: v.optional(v.array(StoredChange)),
  leftPending: v.optional(v.array(WorkspacePath)),
  set: v.array(FileVersion),
  unset: v.array(WorkspacePath),
  blobs: v.array(BlobRecord),
  feedback: v.string(),
});

export interface Recorded {
  readonly event: ReviewEvent;
  readonly blobs?: readonly BlobRecord[];
}

/** Binds a sealed table to the commit and the parent that give it its meaning. */
function contextOf({ id, parent, head }: Pick<Checkpoint, "id" | "parent" | "head">): string {
  return JSON.stringify([id, parent, head]);
}

export async function encodeEntry({ event, blobs = [] }: Recorded, getKey: () => Promise<Key>): Promise<LogEntry> {
  const entry = (data: object) => ({ type: ENTRY_PREFIX + event.type, data: { version: VERSION, ...data } });
  switch (event.type) {
    case "start":
      return entry(event.start);
    case "asked":
    case "answer":
    case "thread": {
      const { type: _, ...data } = event;
      return entry(data);
    }
    case "earlier-start":
      return entry(event.standing);
    case "turn": {
      const { changes, snapshot, ...clear } = event.turn;
      return entry({ ...clear, sealed: await (await getKey()).seal({ changes, snapshot }, clear.id) });
    }
    case "proposal": {
      const clear = v.parse(ProposalHead, event.proposal);
      return entry({ ...clear, sealed: await (await getKey()).seal(v.parse(ProposalBody, event.proposal), clear.id) });
    }
    case "verdict": {
      const { apply, chunks, ...clear } = event.verdict;
      return entry({ ...clear, sealed: await (await getKey()).seal({ apply, chunks }, `${clear.proposal} verdict`) });
    }
    case "comment-deleted":
      return entry({ id: event.id });
    case "comment": {
      const { anchor, ...clear } = event.thread;
      if (!anchor?.lines) return entry({ ...clear, path: anchor?.path });
      const { side, start, end, blob, quote } = anchor.lines;
      // A suggestion is mostly the file's own lines.
      const words = suggestionIn(event.thread)?.words;
      const sealed = await (await getKey()).seal(
        { blob, quote, text: words === undefined ? undefined : clear.text },
        clear.id,
      );
      return entry({ ...clear, text: words ?? clear.text, path: anchor.path, lines: { side, start, end, sealed } });
    }
    case "checkpoint": {
      const { table, inner, changes, leftPending, feedback, ...clear } = event.checkpoint;
      return entry({
        ...clear,
        sealed: await (await getKey()).seal(
          { ...table, inner, changes, leftPending, blobs, feedback },
          contextOf(clear),
        ),
      });
    }
  }
}

/** `null` for a kind of entry that this version does not know. Throws for a damaged one. */
export async function decodeEntry({ type, data }: LogEntry, key: Key | null): Promise<Recorded | null> {
  const unseal = async <Schema extends v.GenericSchema>(schema: Schema, sealed: Sealed, context: string) =>
    key?.id === sealed.key ? v.parse(schema, await key.unseal(sealed, context)) : null;
  switch (type.slice(ENTRY_PREFIX.length)) {
    case "start":
      return { event: { type: "start", start: v.parse(StartData, data) } };
    case "asked":
      return { event: { type: "asked", ...v.parse(AskedData, data) } };
    case "answer":
      return { event: { type: "answer", ...v.parse(AnswerData, data) } };
    case "thread":
      return { event: { type: "thread", ...v.parse(ThreadData, data) } };
    case "earlier-start":
      return { event: { type: "earlier-start", standing: v.parse(StandingData, data) } };
    case "turn": {
      const { sealed, ...clear } = v.parse(TurnData, data);
      return {
        event: { type: "turn", turn: { ...clear, changes: [], ...(await unseal(TurnSecret, sealed, clear.id)) } },
      };
    }
    case "proposal": {
      const { sealed, ...clear } = v.parse(ProposalData, data);
      const body = (await unseal(ProposalBody, sealed, clear.id)) ?? {
        changes: [],
        revised: [],
        files: [],
        excerpts: [],
        ticks: [],
      };
      return { event: { type: "proposal", proposal: { ...clear, ...body } } };
    }
    case "verdict": {
      const { sealed, ...clear } = v.parse(VerdictData, data);
      const body = await unseal(VerdictBody, sealed, `${clear.proposal} verdict`);
      return { event: { type: "verdict", verdict: { ...clear, ...body } } };
    }
    case "comment-deleted":
      return { event: { type: "comment-deleted", ...v.parse(DeletedData, data) } };
    case "comment": {
      const { id, number, text, path, lines, ...rest } = v.parse(CommentData, data);
      const secret = lines && (await unseal(CommentSecret, lines.sealed, id));
      const anchor = path && { path, ...(lines && { lines: { ...lines, blob: null, quote: "", ...secret } }) };
      const thread: Thread = {
        ...v.parse(Draft, { ...rest, id, text: secret?.text ?? text, anchor: anchor ?? null }),
        number,
      };
      return { event: { type: "comment", thread } };
    }
    case "checkpoint": {
      const { sealed, ...clear } = v.parse(CheckpointData, data);
      const secret = await unseal(CheckpointSecret, sealed, contextOf(clear));
      const table = secret && { set: secret.set, unset: secret.unset };
      const checkpoint = {
        ...clear,
        table,
        inner: secret?.inner,
        changes: secret?.changes,
        leftPending: secret?.leftPending,
        feedback: secret?.feedback ?? "",
      };
      return { event: { type: "checkpoint", checkpoint }, blobs: secret?.blobs };
    }
    default:
      return null;
  }
}
