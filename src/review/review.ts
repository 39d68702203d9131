import { basename } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "../core/errors.ts";
import type { Checkpoint } from "../core/events.ts";
import { LIMITS } from "../core/limits.ts";
import type { View } from "../core/listing.ts";
import type { Command, FileVersion, Finished, Summary, Update } from "../core/protocol.ts";
import type { RiskSettings } from "../core/risk/settings.ts";
import { type Snapshot, snapshotOf } from "../core/snapshot.ts";
import { printablePath } from "../core/text.ts";
import type { Draft } from "../core/thread.ts";
import type { Turn } from "../core/turn.ts";
import { hasBytes } from "../core/version.ts";
import { StateFolder } from "../workspace/state-folder.ts";
import { Workspace } from "../workspace/workspace.ts";
import { appendCheckpoint } from "./checkpoint.ts";
import { Comments } from "./comments.ts";
import { type DraftFile, DraftFiles } from "./draft-files.ts";
import { feedbackFor, markReviewed } from "./finish.ts";
import type { Host } from "./host.ts";
import { type LastReview, readLastReview, replayLastReview, writeLastReview } from "./last-review.ts";
import { LiveViews } from "./live.ts";
import type { Opened } from "./opened.ts";
import { type Connection, Pages, type Send } from "./pages.ts";
import { PreferenceFile } from "./preferences.ts";
import { baseBeforeTurns, type TurnStatus } from "./turn-view.ts";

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
    return new Review(options, workspace, file, { workspace: title, preferences, risk: options.risk, ...empty });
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
      await this.#views.refresh().catch((error) => this.#setFault(messageOf(error)));
    });
  }

  show(view: View): void {
    this.#publish({ summary: { wanted: { view, count: (this.#pages.summary.wanted?.count ?? 0) + 1 } } });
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
        return this.#mutate(() => this.#finish(command));
      case "insert-feedback":
        return this.#deliver(this.#views.log.state.lastFeedback);
      case "continue":
        return this.#mutate(() => this.#continue());
      case "restart-from-head":
        return this.#mutate(() => this.#restartFrom(command.head));
      case "include-commits":
        return this.#mutate(() => this.#includeCommits());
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

  #checkListed(path: string): void {
    if (!this.#views.list.wasListed(path)) throw new Error(`${printablePath(path)} is not part of this review.`);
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

  async #finish({ baseline: baselineId, upstream, files }: Command & { type: "finish" }): Promise<Finished> {
    const { baseline, log, list, blobs, scanner } = this.#views;
    if (baselineId !== baseline.id) throw new Error("That round is already finished. Nothing more was marked.");
    if (baseline.lost) throw new Error("The baseline is gone. Choose Start from HEAD first.");
    if (upstream !== baseline.upstream) throw new Error("What came from upstream has just changed. Look again first.");
    const { commits } = this.#workspace;
    const reviewed = await markReviewed(baseline, files, scanner.disk.base, { list, blobs, commits });
    const { merging } = scanner.position;
    const rows = files.filter(({ path }) => list.get(path)?.reviewed);
    for (const draft of [...this.#comments.drafts.values()]) await this.#comments.save(draft);
    const threads = [...log.state.unsent.values()];
    const feedback = await feedbackFor(threads, list, blobs);
    await this.#checkpoint(reviewed, {
      createdAt: Date.now(),
      merging: merging.length > 0 ? merging : undefined,
      threads: threads.map(({ id }) => id),
      feedback,
    });
    if (feedback) this.#deliver(feedback);
    const marked = rows.filter(({ path }) => !list.isPending(path));
    return { files: marked.length, comments: threads.length, stillPending: list.pending };
  }

  async #checkpoint(
    snapshot: Snapshot,
    details: Pick<Checkpoint, "createdAt" | "merging" | "threads" | "feedback">,
    bytesOf = (path: string, id: string) => this.#views.blobs.bytes(path, id),
  ): Promise<void> {
    const { log, baseline, store, scanner } = this.#views;
    // A rebase detaches HEAD, and will come back to its branch.
    const branch = scanner.position.rebasing || this.#workspace.isPlain ? baseline.branch : scanner.position.branch;
    await appendCheckpoint({ log, baseline, store, commits: this.#workspace.commits, bytesOf }, snapshot, {
      branch,
      ...details,
    });
    // The copies of the comments go only once the feedback that has them is on disk.
    const remember = async () => {
      await writeLastReview(this.#folder, this.#workspace.root, log);
      for (const id of details.threads) this.#comments.sync(id);
    };
    this.#inBackground(this.#mutations(remember));
    this.#publish({ summary: { offer: null } });
    await this.#views.refresh().catch((error) => this.#setFault(messageOf(error)));
  }

  #deliver(feedback: string): void {
    if (!feedback) throw new Error("No review here has had comments yet.");
    this.#options.host.deliver(feedback);
  }

  async #restartFrom(head: string | null): Promise<void> {
    if (!this.#views.baseline.lost && this.#pages.summary.baseline?.leftBranch === undefined) return;
    if (head !== this.#views.scanner.head) throw new Error("HEAD has just moved. Look again before you start from it.");
    await this.#checkpoint(snapshotOf(this.#views.scanner.position.committed), {
      createdAt: Date.now(),
      threads: [],
      feedback: "",
    });
  }

  async #includeCommits(): Promise<void> {
    const { log } = this.#views;
    const base = baseBeforeTurns(log.state, this.#options.turns().running);
    if (!base) return;
    if (!(await this.#workspace.commits.holding("", base.commit)))
      throw new Error("The commit before the agent's is gone.");
    await log.append({ event: { type: "earlier-start", standing: { head: base.commit, inner: base.inner } } });
    await this.#views.refresh();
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
    if (last === null) return;
    const { log, snapshot, createdAt, notices } = await replayLastReview(last, this.#workspace, this.#folder);
    const details = { createdAt, threads: [], feedback: log.state.lastFeedback };
    const blobs = this.#views.blobs.in(log);
    await this.#checkpoint(snapshot, details, (path, id) => blobs.bytes(path, id));
    for (const notice of notices) this.#report(notice);
  }

  #publishComments(): void {
    const threads = [...this.#views.log.state.unsent.values()];
    this.#publish({ summary: { threads, drafts: [...this.#comments.drafts.values()] } });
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
