import { randomUUID } from "node:crypto";
import { type Draft, isBlank } from "../core/thread.ts";
import type { Blobs } from "./blobs.ts";
import { type DraftFile, type DraftFiles, isInUseElsewhere } from "./draft-files.ts";
import type { ReviewLog } from "./log.ts";

export interface CommentsContext {
  readonly log: () => ReviewLog;
  readonly workspace: string;
  readonly files: DraftFiles;
  readonly blobs: Blobs;
  /** Takes work whose failure is reported, but fails no command: the text is still in memory. */
  readonly inBackground: (work: Promise<unknown>) => void;
}

/** Text on its way to the agent: drafts in memory and in the state folder, saved comments in the log. */
export class Comments {
  readonly drafts = new Map<string, Draft>();
  readonly #context: CommentsContext;

  constructor(context: CommentsContext) {
    this.#context = context;
  }

  get #state() {
    return this.#context.log().state;
  }

  /** Takes back this log's drafts, and returns what other logs have left unsent in the workspace. */
  restore(files: readonly DraftFile[]): DraftFile[] {
    const { start, unsent, sent } = this.#state;
    for (const { review, saved, draft } of files) {
      if (review !== start?.id) continue;
      if (sent.get(draft.id)?.text === draft.text) this.sync(draft.id);
      else if (!saved && unsent.get(draft.id)?.text !== draft.text && !this.drafts.has(draft.id)) {
        this.drafts.set(draft.id, draft);
      }
    }
    return files.filter(
      (file) => file.review !== start?.id && file.workspace === this.#context.workspace && !isInUseElsewhere(file),
    );
  }

  has(id: string): boolean {
    return this.drafts.has(id) || this.#state.unsent.has(id);
  }

  putDraft(draft: Draft): void {
    const { anchor } = draft;
    if (anchor?.lines?.blob && !this.has(draft.id)) {
      // Following a comment means diffing from the version it was made on, even after a restart.
      this.#context.inBackground(this.#context.blobs.keep(anchor.path, anchor.lines.blob));
    }
    this.drafts.set(draft.id, draft);
    this.sync(draft.id);
  }

  discardDraft(id: string): void {
    this.drafts.delete(id);
    this.sync(id);
  }

  /** Turns a draft into a comment, or into the new text of the comment it edits. Saving twice changes nothing. */
  async save(draft: Draft): Promise<void> {
    const { unsent, sent, nextNumber } = this.#state;
    const existing = unsent.get(draft.id) ?? sent.get(draft.id);
    if (!isBlank(draft) && existing?.text !== draft.text) {
      // What was sent stays as it was. Text that came too late for it is a comment of its own.
      const id = sent.has(draft.id) ? randomUUID() : draft.id;
      const thread = { ...draft, id, number: unsent.get(id)?.number ?? nextNumber };
      await this.#context.log().append({ event: { type: "comment", thread } });
      if (id !== draft.id) this.sync(id);
    }
    if (this.drafts.get(draft.id)?.text === draft.text) this.drafts.delete(draft.id);
    this.sync(draft.id);
  }

  async delete(id: string): Promise<void> {
    if (this.#state.unsent.has(id)) await this.#context.log().append({ event: { type: "comment-deleted", id } });
    this.discardDraft(id);
  }

  /** Brings the state folder's copy of one comment up to date. */
  sync(id: string): void {
    const { files, workspace, inBackground } = this.#context;
    inBackground(
      files.sync(id, () => {
        const typed = this.drafts.get(id);
        const draft = typed && !isBlank(typed) ? typed : this.#state.unsent.get(id);
        return draft ? { review: this.#state.start?.id ?? "", workspace, saved: draft !== typed, draft } : null;
      }),
    );
  }
}
