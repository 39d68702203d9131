import { basename, join, relative, sep } from "node:path";
import pLimit from "p-limit";
import type { ConversationEvent } from "../core/conversation.ts";
import { messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { type View, versionsToMark } from "../core/listing.ts";
import { isWorkspacePath } from "../core/paths.ts";
import type { Command, FileVersion, ResultOf, Summary, Update } from "../core/protocol.ts";
import type { RiskSettings } from "../core/risk/settings.ts";
import { printablePath } from "../core/text.ts";
import type { Draft } from "../core/thread.ts";
import type { Turn } from "../core/turn.ts";
import { hasBytes } from "../core/version.ts";
import { searchFiles } from "../workspace/file-search.ts";
import { listRevisions } from "../workspace/revisions.ts";
import { StateFolder } from "../workspace/state-folder.ts";
import { Workspace } from "../workspace/workspace.ts";
import { Comments } from "./comments.ts";
import { Decisions } from "./decisions.ts";
import { discuss } from "./discussion.ts";
import { type DraftFile, DraftFiles } from "./draft-files.ts";
import type { Host } from "./host.ts";
import { type LastReview, readLastReview } from "./last-review.ts";
import { LiveViews } from "./live.ts";
import type { Opened } from "./opened.ts";
import { type Connection, Pages, type Send } from "./pages.ts";
import { resolvePoint } from "./points.ts";
import { PreferenceFile } from "./preferences.ts";
import { planRevert } from "./revert-plan.ts";
import { Rounds } from "./rounds.ts";
import { summarizeThreads } from "./summary.ts";
import type { TurnStatus } from "./turn-view.ts";

export interface ReviewOptions {
  /** Any folder of the workspace. */
  readonly folder: string;
  readonly host: Host;
  readonly stateFolder: string;
  /** Where what belongs to the log goes, if that is not to last as the state folder does. */
  readonly scratchFolder?: string;
  readonly opened: Opened;
  readonly turns: () => TurnStatus;
  readonly risk: RiskSettings;
  readonly onPending: (count: number) => void;
  /** A failure that the user may not see in the window. */
  readonly onProblem: (message: string) => void;
  readonly onCloseRequest: () => void;
}

/** A live review of one workspace: the commands that pages send, with one queue for those that change the log. */
export class Review {
  readonly #options: ReviewOptions;
  readonly #workspace: Workspace;
  readonly #folder: StateFolder;
  readonly #preferences: PreferenceFile;
  readonly #draftFiles: DraftFiles;
  readonly #pages: Pages;
  readonly #views: LiveViews;
  readonly #comments: Comments;
  readonly #rounds: Rounds;
  readonly #decisions: Decisions;
  readonly #mutations = pLimit(1);
  readonly #background = new Set<Promise<unknown>>();
  #pending: number | undefined;
  #isClosed = false;

  /** Finds the repository. Pages may connect from here on; `start` gives them something to show. */
  static async open(options: ReviewOptions): Promise<Review> {
    const file = new PreferenceFile(new StateFolder(options.stateFolder));
    const [workspace, preferences] = await Promise.all([
      Workspace.open(options.folder, new StateFolder(options.scratchFolder ?? options.stateFolder)),
      file.read(),
    ]);
    const title = { name: basename(workspace.root), branch: null, head: null, isPlain: workspace.isPlain };
    const empty = {
      baseline: null,
      threads: [],
      drafts: [],
      moves: [],
      turn: null,
      offer: null,
      notices: [],
      fault: null,
    };
    return new Review(options, workspace, file, {
      workspace: title,
      preferences,
      risk: options.risk,
      agent: options.host.agent(),
      ...empty,
    });
  }

  private constructor(options: ReviewOptions, workspace: Workspace, preferences: PreferenceFile, summary: Summary) {
    this.#options = options;
    this.#workspace = workspace;
    this.#preferences = preferences;
    this.#folder = new StateFolder(options.scratchFolder ?? options.stateFolder);
    this.#draftFiles = new DraftFiles(this.#folder);
    this.#pages = new Pages(summary);
    this.#views = new LiveViews({
      workspace,
      drafts: () => this.#comments.drafts.values(),
      turns: options.turns,
      host: options.host,
      folder: this.#folder,
      undoFolder: new StateFolder(options.stateFolder),
      opened: options.opened,
      publish: (update) => this.#publish(update),
      fault: (error) => this.#setFault(error === null ? null : messageOf(error)),
    });
    this.#comments = new Comments({
      log: () => this.#views.log,
      workspace: workspace.root,
      files: this.#draftFiles,
      blobs: this.#views.blobs,
      inBackground: (work) => this.#inBackground(work),
    });
    const shared = { workspace, views: this.#views, host: options.host };
    this.#rounds = new Rounds({
      ...shared,
      comments: this.#comments,
      folder: this.#folder,
      afterwards: (work) => this.#inBackground(this.#mutations(work)),
      onCheckpoint: () => {
        this.#publish({ summary: { offer: null } });
        return this.#refresh();
      },
    });
    this.#decisions = new Decisions({ ...shared, rounds: this.#rounds });
  }

  get name(): string {
    return this.#pages.summary.workspace.name;
  }

  start({ watch = true } = {}): Promise<void> {
    return this.#mutations(async () => {
      await this.#views.start();
      if (watch) this.#inBackground(this.#views.watch());
      this.#inBackground(this.#views.addHistory());
      await this.#restoreDrafts();
      // Made now to spare the first finish the wait. If it fails, whatever needs the key tries again and says so.
      await Promise.allSettled([this.#views.log.ensureKey()]);
    });
  }

  rescan(): Promise<void> {
    return this.#views.rescan();
  }

  /** The host's log is another branch now. */
  reload(): Promise<void> {
    this.#views.log.leave();
    return this.#mutations(async () => {
      await this.#views.reload();
      await this.#restoreDrafts();
    });
  }

  /** A turn has begun or ended. The host has added `logged` to the log. */
  turnsChanged(logged?: Turn): Promise<void> {
    return this.#mutations(async () => {
      if (logged) this.#views.log.state.apply({ type: "turn", turn: logged });
      await this.#refresh();
    });
  }

  /** The agent's status is another one. `event` is in the host's log now, or about to be. */
  agentChanged(event?: ConversationEvent): void {
    const apply = () => {
      if (event) this.#views.log.state.apply(event);
      if (event) this.#publishComments();
      this.#publish({ summary: { agent: this.#options.host.agent() } });
    };
    // At once, so that a finish under way does not send a question again, and later too, if the log is being read.
    if (this.#pages.summary.baseline !== null) apply();
    const settle = () => {
      apply();
      if (event?.type === "asked") for (const id of event.ids) this.#comments.sync(id);
    };
    if (event || this.#pages.summary.baseline === null) this.#inBackground(this.#mutations(settle));
  }

  /** Opens files, by their absolute paths, for comments. */
  async openFiles(files: readonly string[]): Promise<void> {
    const paths = files.map((file) => relative(this.#workspace.root, file).replaceAll(sep, "/"));
    await this.run({ type: "annotate", paths });
    this.show("reviewed", paths[0]);
  }

  show(view: View, path?: string): void {
    this.#publish({ summary: { wanted: { view, path, count: (this.#pages.summary.wanted?.count ?? 0) + 1 } } });
  }

  /** Marks the disk as it is now. Resolves to how many files that were. */
  acceptAll(): Promise<number> {
    return this.#mutate(async () => {
      await this.rescan();
      const { list, baseline } = this.#views;
      const pending = list.all().filter((file) => file.reviewed);
      const files = pending.flatMap((file) => versionsToMark(file, new Map()));
      await this.#decisions.accept({ type: "accept", baseline: baseline.id, upstream: baseline.upstream, files });
      return pending.length;
    });
  }

  /** For the host. Pages go through `connect`, which checks what they send. */
  run<C extends Command>(command: C): Promise<ResultOf<C>> {
    return this.#run(command) as Promise<ResultOf<C>>;
  }

  connect(send: Send): Connection {
    const everything = () => ({ files: this.#views.list.all(), opened: this.#options.opened.list() });
    return this.#pages.connect(send, (command) => this.#run(command), everything);
  }

  /** Lets a finish that is under way complete, and every draft reach the disk. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#views.close();
    await this.#mutations(() => undefined);
    while (this.#background.size > 0) await Promise.all(this.#background);
    this.#workspace.close();
  }

  async #run(command: Command): Promise<unknown> {
    if (this.#isClosed) throw new Error("The review is closed.");
    switch (command.type) {
      case "hello":
        return;
      case "read":
        this.#checkListed(command.path);
        return this.#views.blobs.content(
          command.path,
          command.blob,
          command.large ? LIMITS.content : LIMITS.drawnAtOnce,
          true,
        );
      case "shown":
        return this.#shown(command.baseline, command.file);
      case "draft":
        this.#putDraft(command.draft);
        return this.#comments.stored();
      case "discard-draft":
        this.#comments.discardDraft(command.id);
        this.#publishComments();
        return this.#comments.stored();
      case "save-comment":
        this.#putDraft(command.draft);
        return this.#mutate(() => this.#comments.save(command.draft));
      case "delete-comment":
        return this.#mutate(() => this.#comments.delete(command.id));
      case "finish":
        return this.#mutate(() => this.#rounds.finish(command));
      case "accept":
        this.#checkListed(command.part?.path, command.part?.from);
        return this.#mutate(() => this.#decisions.accept(command));
      case "discuss":
        return this.#mutate(() => discuss(this.#comments, this.#views, this.#options.host, command.ids));
      case "resolve":
        return this.#mutate(async () => {
          await this.#views.log.append({ event: { type: "thread", id: command.id, isResolved: command.isResolved } });
          await this.#views.refresh([]);
        });
      case "apply-suggestion":
        this.#checkListed(command.path);
        return this.#mutate(() => this.#decisions.applySuggestion(command));
      case "search":
        return searchFiles(this.#workspace, command.words);
      case "annotate":
        return this.#mutations(() => this.#annotate(command.paths));
      case "plan-revert":
        return this.#mutations(() => planRevert(this.#workspace, this.#views));
      case "revert":
        for (const { path, from } of command.files) this.#checkListed(path, from);
        return this.#mutate(() => this.#decisions.revert(command));
      case "undo":
        return this.#mutate(() => this.#decisions.undo(command.id));
      case "compare":
        return this.#mutations(() => this.#compare(command));
      case "revisions":
        return this.#workspace.isPlain ? [] : listRevisions(this.#workspace.top.git);
      case "open-in-editor":
        this.#checkListed(command.path);
        return (await import("../workspace/editor.ts")).openInEditor(
          join(this.#workspace.root, command.path),
          command.line,
        );
      case "insert-feedback":
        return this.#deliver(this.#views.log.state.lastFeedback);
      case "continue":
        return this.#mutate(() => this.#continue());
      case "restart-from-head":
        return this.#mutate(() => this.#rounds.restartFrom(command.head));
      case "include-commits":
        return this.#mutate(() => this.#rounds.includeCommits());
      case "prefer":
        this.#pages.summary = {
          ...this.#pages.summary,
          preferences: { ...this.#pages.summary.preferences, ...command.preferences },
        };
        return this.#inBackground(this.#preferences.change(command.preferences));
      case "close":
        return this.#options.onCloseRequest();
    }
  }

  #mutate<T>(work: () => Promise<T>): Promise<T> {
    return this.#mutations(() => work().finally(() => this.#publishComments()));
  }

  #checkListed(...paths: (string | undefined)[]): void {
    const stranger = paths.find((path) => path !== undefined && !this.#views.list.wasListed(path));
    if (stranger !== undefined) throw new Error(`${printablePath(stranger)} is not part of this review.`);
  }

  #refresh(): Promise<void> {
    return this.#views.refresh().catch((error) => this.#setFault(messageOf(error)));
  }

  async #shown(baseline: string, file: FileVersion): Promise<void> {
    this.#checkListed(file.path);
    if (baseline !== this.#views.baseline.id) return;
    this.#publish({ opened: [file] });
    const { path, entry } = file;
    await this.#options.opened.add(
      file,
      hasBytes(entry) ? this.#views.blobs.bytes(path, entry.id) : Promise.resolve(null),
    );
  }

  #putDraft(draft: Draft): void {
    this.#comments.putDraft(draft);
    this.#publish({ summary: { drafts: [...this.#comments.drafts.values()] } });
  }

  async #annotate(paths: readonly string[]): Promise<void> {
    const { annotated, list } = this.#views;
    const inside = paths.filter(isWorkspacePath);
    for (const path of inside) annotated.add(path);
    await this.#views.refresh(inside);
    const missing = paths.find((path) => !list.get(path)?.disk);
    if (missing === undefined) return;
    annotated.delete(missing);
    throw new Error(`${printablePath(missing)} is outside the workspace, ignored by git, or gone.`);
  }

  async #compare({ points, title }: Command & { type: "compare" }): Promise<void> {
    const [from, to] = await Promise.all(
      (points ?? []).map((point) => resolvePoint(point, this.#workspace, this.#views)),
    );
    await this.#views.pick(from && to && { from: from.snapshot, to: to.snapshot });
    if (!from || !to) return this.#publish({ summary: { comparison: null } });
    const { checkpoints, sent } = this.#views.log.state;
    const ids =
      (points?.[1].kind === "round" && points[1].edge === "after" && checkpoints.get(points[1].id)?.threads) || [];
    const threads = ids.flatMap((id) => sent.get(id) ?? []);
    this.#publish({
      summary: {
        comparison: { title: title ?? `${from.label} → ${to.label}`, before: from.label, after: to.label, threads },
      },
    });
  }

  #deliver(feedback: string): void {
    if (!feedback) throw new Error("No review here has had comments yet.");
    this.#options.host.enableReplies();
    this.#options.host.deliver(feedback);
  }

  async #leftBehind(): Promise<{ last: LastReview | null; drafts: DraftFile[] }> {
    const { files, notices } = await this.#draftFiles.readAll();
    for (const notice of notices) this.#options.onProblem(notice);
    const drafts = this.#comments.restore(files);
    const { start, checkpoints } = this.#views.log.state;
    if (checkpoints.size > 0) return { last: null, drafts: [] };
    const last = await readLastReview(this.#folder, this.#workspace.root);
    return { last: last?.review === start?.id ? null : last, drafts };
  }

  async #restoreDrafts(): Promise<void> {
    const restoring = this.#leftBehind().then(({ last, drafts }) => {
      const offer = { checkpointAt: last?.checkpointAt ?? null, comments: drafts.length };
      this.#publish({ summary: { offer: last || drafts.length > 0 ? offer : null } });
    });
    await restoring.catch((error) => this.#report(error));
    // Their files may have moved meanwhile.
    if (this.#comments.drafts.size > 0) await this.#views.refresh([]);
    this.#publishComments();
  }

  async #continue(): Promise<void> {
    const { last, drafts } = await this.#leftBehind();
    for (const { draft, saved } of drafts) {
      this.#comments.putDraft(draft);
      if (saved) await this.#comments.save(draft);
    }
    this.#publish({ summary: { offer: null } });
    for (const notice of last ? await this.#rounds.continueFrom(last) : []) this.#report(notice);
  }

  #publishComments(): void {
    this.#publish({
      summary: { ...summarizeThreads(this.#views.log.state), drafts: [...this.#comments.drafts.values()] },
    });
  }

  #publish(update: Update): void {
    this.#pages.publish(update);
    const { pending } = this.#views.list;
    if (this.#isClosed || this.#pages.summary.baseline === null || pending === this.#pending) return;
    this.#pending = pending;
    this.#options.onPending(pending);
  }

  #setFault(fault: string | null): void {
    const previous = this.#pages.summary.fault;
    if (this.#isClosed || fault === previous) return;
    this.#publish({ summary: { fault } });
    if (fault !== null && previous === null) this.#options.onProblem(fault);
  }

  #inBackground(work: Promise<unknown>): void {
    const tracked = work.catch((error) => this.#report(error)).finally(() => this.#background.delete(tracked));
    this.#background.add(tracked);
  }

  #report(error: unknown): void {
    const message = messageOf(error);
    if (this.#isClosed || !this.#pages.broadcast({ type: "error", message })) this.#options.onProblem(message);
  }
}
