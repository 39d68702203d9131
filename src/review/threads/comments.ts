import { createHash } from "node:crypto";
import { type Draft, isBlank } from "../../core/thread.ts";
import type { ReviewLog } from "../log/log.ts";
import type { Blobs } from "../views/blobs.ts";
import { type DraftFile, type DraftFiles, isInUseElsewhere } from "./draft-files.ts";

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
  #stored: Promise<void> = Promise.resolve();

  constructor(context: CommentsContext) {
    this.#context = context;
  }

  get #state() {
    return this.#context.log().state;
  }

  /** Resolves once every change so far is on disk, or its failure has been reported. Acknowledge text only then. */
  stored(): Promise<void> {
    return this.#stored;
  }

  #store(work: Promise<unknown>): void {
    this.#context.inBackground(work);
    this.#stored = Promise.allSettled([this.#stored, work]).then(() => undefined);
  }

  /**
   * What was sent stays as it was, so text that came too late for it is a comment of its own. Its id follows from the
   * draft, which lets a restart tell whether that draft was saved.
   */
  #threadIdOf({ id, text }: Pick<Draft, "id" | "text">): string {
    const sent = this.#state.sent.get(id);
    if (sent === undefined || sent.text === text) return id;
    const hex = createHash("sha256").update(id).update(text).digest("hex");
    return this.#threadIdOf({ id: hex.replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5"), text });
  }

  #isInLog(draft: Pick<Draft, "id" | "text">): boolean {
    const id = this.#threadIdOf(draft);
    return (this.#state.unsent.get(id) ?? this.#state.sent.get(id))?.text === draft.text;
  }

  /** Takes back this log's drafts, and returns what other logs have left unsent in the workspace. */
  restore(files: readonly DraftFile[]): DraftFile[] {
    const { start } = this.#state;
    for (const { review, saved, draft } of files) {
      if (review !== start?.id) continue;
      if (!this.#isInLog(draft)) {
        if (!saved && !this.drafts.has(draft.id)) this.drafts.set(draft.id, draft);
      } else if (!saved || !this.has(draft.id)) this.#syncSaved(draft);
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
      this.#store(this.#context.blobs.keep(anchor.path, anchor.lines.blob));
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
    // A copy that is older than the log would come back after a kill as an edit that undoes the last keystrokes.
    await this.stored();
    if (!isBlank(draft) && !this.#isInLog(draft)) {
      const { unsent, sent, nextNumber } = this.#state;
      const id = this.#threadIdOf(draft);
      // On another branch of the session, the comment that it replies to may be unsent, or not there at all.
      const parent = sent.get(draft.replyTo ?? "") ?? unsent.get(draft.replyTo ?? "");
      const number = draft.isChat ? 0 : ((unsent.get(id) ?? parent)?.number ?? nextNumber);
      const thread = { ...draft, id, number, replyTo: parent?.id };
      await this.#context.log().append({ event: { type: "comment", thread } });
    }
    if (this.drafts.get(draft.id)?.text === draft.text) this.drafts.delete(draft.id);
    this.#syncSaved(draft);
  }

  #syncSaved(draft: Draft): void {
    for (const id of new Set([this.#threadIdOf(draft), draft.id])) this.sync(id);
  }

  async delete(id: string): Promise<void> {
    if (this.#state.unsent.has(id)) await this.#context.log().append({ event: { type: "comment-deleted", id } });
    this.discardDraft(id);
  }

  /** Brings the state folder's copy of one comment up to date. */
  sync(id: string): void {
    const { files, workspace } = this.#context;
    this.#store(
      files.sync(id, () => {
        const typed = this.drafts.get(id);
        const draft = typed && !isBlank(typed) ? typed : this.#state.unsent.get(id);
        return draft ? { review: this.#state.start?.id ?? "", workspace, saved: draft !== typed, draft } : null;
      }),
    );
  }
}
