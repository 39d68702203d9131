import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { ConversationEvent } from "../core/conversation.ts";
import { messageOf } from "../core/errors.ts";
import { type View, versionsToMark } from "../core/listing.ts";
import type { Preferences } from "../core/preferences.ts";
import type { Command, ResultOf, Summary, Update } from "../core/protocol.ts";
import type { RiskSettings } from "../core/risk/settings.ts";
import type { Turn } from "../core/turn.ts";
import { pathFrom } from "../workspace/names.ts";
import { StateFolder } from "../workspace/state-folder.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { FileState } from "../workspace/writer.ts";
import { Commands } from "./commands.ts";
import { Decisions } from "./decide/decisions.ts";
import { Rounds } from "./decide/rounds.ts";
import type { Host } from "./host.ts";
import { type Connection, Pages, type Send } from "./pages.ts";
import { PreferenceFile } from "./preferences.ts";
import { Proposals } from "./proposal/proposals.ts";
import { summarizeThreads } from "./summary.ts";
import { Comments } from "./threads/comments.ts";
import { DraftFiles } from "./threads/draft-files.ts";
import { Leftovers } from "./threads/leftovers.ts";
import type { TurnStatus } from "./turns/view.ts";
import { LiveViews } from "./views/live.ts";
import type { Opened } from "./views/opened.ts";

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

/** A live review of one workspace, with one queue for everything that changes its log. */
export class Review {
  readonly #options: ReviewOptions;
  readonly #workspace: Workspace;
  readonly #preferences: PreferenceFile;
  readonly #pages: Pages;
  readonly #views: LiveViews;
  readonly #comments: Comments;
  readonly #decisions: Decisions;
  readonly #proposals: Proposals;
  readonly #leftovers: Leftovers;
  readonly #commands: Commands;
  readonly #mutations = pLimit(1);
  readonly #background = new Set<Promise<unknown>>();
  #pending: number | undefined;
  #isClosed = false;

  /** Finds the repository. Pages may connect from here on; `start` gives them something to show. */
  static async open(options: ReviewOptions): Promise<Review> {
    const file = new PreferenceFile(new StateFolder(options.stateFolder));
    const [workspace, preferences] = await Promise.all([
      Workspace.open(
        options.folder,
        new StateFolder(options.scratchFolder ?? options.stateFolder),
        options.host.kind === "command" ? null : undefined,
      ),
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
      host: options.host.kind,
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
    const folder = new StateFolder(options.scratchFolder ?? options.stateFolder);
    const files = new DraftFiles(folder);
    this.#pages = new Pages(summary);
    this.#views = new LiveViews({
      workspace,
      drafts: () => this.#comments.drafts.values(),
      turns: options.turns,
      host: options.host,
      folder,
      undoFolder: new StateFolder(options.stateFolder),
      opened: options.opened,
      publish: (update) => this.#publish(update),
      fault: (error) => this.#setFault(error === null ? null : messageOf(error)),
    });
    this.#comments = new Comments({
      log: () => this.#views.log,
      workspace: workspace.root,
      files,
      blobs: this.#views.blobs,
      inBackground: (work) => this.#inBackground(work),
    });
    const shared = { workspace, views: this.#views, host: options.host };
    const rounds = new Rounds({
      ...shared,
      comments: this.#comments,
      folder,
      afterwards: (work) => this.#inBackground(this.#mutations(work)),
      onCheckpoint: () => {
        this.#publish({ summary: { offer: null } });
        return this.#refresh();
      },
    });
    this.#decisions = new Decisions({ ...shared, rounds });
    const parts = { ...shared, comments: this.#comments, rounds };
    this.#proposals = new Proposals({ ...parts, decisions: this.#decisions, folder });
    this.#leftovers = new Leftovers({
      ...parts,
      root: workspace.root,
      folder,
      files,
      offer: (offer) => this.#publish({ summary: { offer } }),
      report: (notice) => this.#report(notice),
    });
    this.#commands = new Commands({
      ...parts,
      decisions: this.#decisions,
      proposals: this.#proposals,
      leftovers: this.#leftovers,
      opened: options.opened,
      enqueue: (work) => this.#mutations(work),
      mutate: (work) => this.#mutate(work),
      publish: (update) => this.#publish(update),
      publishComments: () => this.#publishComments(),
      prefer: (changes) => this.#prefer(changes),
      close: options.onCloseRequest,
    });
  }

  get root(): string {
    return this.#workspace.root;
  }

  get name(): string {
    return this.#pages.summary.workspace.name;
  }

  start({ watch = true } = {}): Promise<void> {
    return this.#mutations(async () => {
      await this.#views.start();
      if (watch && this.#views.isLive) this.#inBackground(this.#views.watch());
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
    const paths = files.map((file) => pathFrom(this.#workspace.root, file));
    await this.run({ type: "annotate", paths });
    this.show("reviewed", paths[0]);
  }

  /** Without files, it only checks that a proposal waits. Its errors are for the agent. */
  propose(files: ReadonlyMap<string, FileState | null>, title?: string): Promise<void> {
    return this.#mutate(async () => {
      if (files.size > 0) await this.#proposals.offer(files, title);
      else if (!this.#views.log.state.undecided) throw new Error("No proposal is waiting for a verdict. Give files.");
    });
  }

  withdraw(): Promise<void> {
    return this.#mutate(() => this.#proposals.withdraw());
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
  async run<C extends Command>(command: C): Promise<ResultOf<C>> {
    if (this.#isClosed) throw new Error("The review is closed.");
    return (await this.#commands.run(command)) as ResultOf<C>;
  }

  connect(send: Send): Connection {
    const everything = () => ({ files: this.#views.list.all(), opened: this.#options.opened.list() });
    return this.#pages.connect(send, (command) => this.run(command), everything);
  }

  /** Resolves once the pages have been told of everything that is under way. */
  settled(): Promise<void> {
    return this.#mutations(() => setImmediate());
  }

  /** Lets a finish that is under way complete, and every draft reach the disk. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#views.close();
    await this.#mutations(() => undefined);
    while (this.#background.size > 0) await Promise.all(this.#background);
    this.#workspace.close();
  }

  #mutate<T>(work: () => Promise<T>): Promise<T> {
    return this.#mutations(() => work().finally(() => this.#publishComments()));
  }

  #refresh(): Promise<void> {
    return this.#views.refresh().catch((error) => this.#setFault(messageOf(error)));
  }

  async #restoreDrafts(): Promise<void> {
    await this.#leftovers.restore().catch((error) => this.#report(error));
    await this.#proposals.storedTicks().then(
      (ticks) => this.#publish({ summary: { ticks } }),
      (error) => this.#report(error),
    );
    // Their files may have moved meanwhile.
    if (this.#comments.drafts.size > 0) await this.#views.refresh([]);
    this.#publishComments();
  }

  #prefer(changes: Partial<Preferences>): void {
    this.#pages.remember({ preferences: { ...this.#pages.summary.preferences, ...changes } });
    this.#inBackground(this.#preferences.change(changes));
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
