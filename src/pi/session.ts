import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { ConversationEvent } from "../core/conversation.ts";
import { messageOf } from "../core/errors.ts";
import type { Point } from "../core/protocol.ts";
import type { RiskSettings } from "../core/risk/settings.ts";
import { oneLine } from "../core/text.ts";
import type { Host, Question } from "../review/host.ts";
import { answerTo, clearEntry, clearState } from "../review/log/clear.ts";
import { Review, type ReviewOptions } from "../review/review.ts";
import { Opened } from "../review/views/opened.ts";
import { Git } from "../workspace/git.ts";
import { resolveRange } from "../workspace/revisions.ts";
import { readSettings, saveRiskAuto } from "../workspace/settings.ts";
import { StateFolder } from "../workspace/state-folder.ts";
import { complete, filesIn } from "./arguments.ts";
import { acceptAll, revertAll, type WithReview } from "./bulk.ts";
import { Courier } from "./courier.ts";
import { createHost } from "./host.ts";
import { CARD_ENTRY, type CommandName, enableTool, PROPOSE_TOOL } from "./names.ts";
import { type ProposalInput, proposedFiles } from "./proposal.ts";
import { Sittings } from "./sitting.ts";
import { Turns } from "./turns.ts";

const STATUS_KEY = "review-loop";
const WORK_STATUS_KEY = "review-loop-work";
const RISK_STATUS_KEY = "review-loop-risk";
/** pi waits for us when it quits or changes session. A git that hangs must not hang pi. */
const CLOSE_TIMEOUT_MS = 5000;
/** pi's next prompt waits for the end of a turn. In a large workspace, the snapshot goes on beside it. */
const SETTLE_WAIT_MS = 500;
const HELP = [
  "/diff-review                 open the review window, or bring it forward",
  "/diff-review <files>         open these files for comments, changed or not",
  "/diff-review turn            open it on the agent's last turn",
  "/diff-review commit [range]  open it on the last commit, or a range such as main...HEAD",
  "/diff-review close           close it; comments and drafts are kept",
  "/accept-all                  mark every pending change as reviewed",
  "/revert-all                  take back the agent's unreviewed changes, after a confirmation",
  "/fsrisk [on|off]             show the risk of what is unreviewed, or switch the card after each turn",
  "In the window, Finish review marks the changes as reviewed and puts your comments here. Press ? there for the keys.",
].join("\n");

/** Review Loop within one pi session. No method but those of the tools throws, since that would end pi. */
export class ReviewSession {
  readonly turns: Turns;
  readonly courier: Courier;
  readonly #host: Host;
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #opened = new Opened();
  /** Under `--no-session` nothing of the review outlives pi. */
  readonly #scratchFolder: string | undefined;
  readonly #sittings = new Sittings({
    openReview: (listeners) => this.#openReview(listeners),
    setStatus: (text) => this.#setStatus(text),
    tell: (line) => this.#tell(line),
    report: (error) => this.#report(error),
  });
  #settingsProblems = "";
  #isCardOn = true;
  #riskStatus = "";
  /** pi's context throws on every use once its session is over. */
  #isOver = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.#pi = pi;
    this.#ctx = ctx;
    if (!ctx.sessionManager.getSessionFile()) this.#scratchFolder = join(tmpdir(), `review-loop-${randomUUID()}`);
    // pi skips its shutdown event when its terminal is closed.
    process.once("exit", this.#removeScratch);
    this.courier = new Courier(
      pi,
      ctx,
      (text) => this.#isOver || this.#host.deliver(text),
      (event) => this.#agentChanged(event),
    );
    const host = createHost(pi, ctx, this.courier);
    this.#host = host;
    this.turns = new Turns({
      cwd: ctx.cwd,
      folder: new StateFolder(this.#scratchFolder ?? join(getAgentDir(), "review-loop")),
      host,
      settings: () => this.#settings(),
      showCard: (card) => this.#isOver || host.append({ type: CARD_ENTRY, data: card }),
      warn: (line) => this.#tell(`Review Loop: ${line}`, "warning"),
      onChange: (logged) => {
        this.#showRiskStatus();
        this.#sittings.notify((review) => review.turnsChanged(logged));
      },
    });
    void this.#guard(this.#settings());
  }

  /** `/diff-review` returns at once; the window opens meanwhile. */
  async command(name: CommandName, argument: string): Promise<void> {
    const [isCommit, range = "HEAD"] = /^commit(?:\s+(.+))?$/.exec(argument) ?? [];
    if (name === "diff-review" && isCommit) return this.#guard(this.#openRange(range));
    switch (`${name} ${argument}`.trim()) {
      case "diff-review":
        return this.#open();
      case "diff-review turn":
        return this.#open((review) => review.show("turn"));
      case "diff-review help":
        return this.#tell(HELP);
      case "diff-review close":
        return this.#sittings.isOpen ? void this.#sittings.close() : this.#tell("No review is open.");
      case "accept-all":
        return this.#guard(this.#working(acceptAll(this.#withReview)).then((line) => this.#tell(line)));
      case "revert-all":
        return this.#guard(this.#working(revertAll(this.#withReview, this.#ctx.ui)).then((line) => this.#tell(line)));
      case "fsrisk":
        return this.#guard(
          this.#working(this.turns.showPending()).then((shown) => shown || this.#tell("Nothing is unreviewed.")),
        );
      case "fsrisk on":
      case "fsrisk off":
        return this.#guard(this.#switchCard(argument === "on"));
      default:
        if (name === "diff-review") return this.#guard(this.#openFiles(argument));
        return this.#tell(`Unknown argument "${oneLine(argument)}". Try /diff-review help.`, "error");
    }
  }

  complete(typed: string) {
    return complete(typed, this.#ctx.cwd);
  }

  /** Throws what the agent should be told. */
  async reply(thread: number, text: string): Promise<void> {
    const event = answerTo(await clearState(this.#host), thread, text);
    this.#host.append(await clearEntry(event));
    this.#agentChanged(event);
  }

  /** Resolves to the verdict, or to the questions that come before it. */
  async propose(input: ProposalInput, signal: AbortSignal | undefined): Promise<Question> {
    const missed = this.courier.takeVerdict();
    if (missed) return { ids: [], text: input.files?.length ? `${missed}\n\nYour new files were not shown.` : missed };
    await this.#withReview(async (review) =>
      review.propose(await proposedFiles(input, this.#ctx.cwd, review.root), input.title),
    );
    const late = this.courier.takeVerdict();
    if (late) return { ids: [], text: late };
    const next = this.courier.nextMessage(signal);
    if (input.files?.length || !this.#sittings.isOpen) this.#open();
    const message = await next;
    if (message) return message;
    await this.#withReview((review) => review.withdraw());
    throw new Error("The user withdrew the proposal. Nothing was written.");
  }

  #agentChanged(event?: ConversationEvent): void {
    this.#sittings.notify((review) => review.agentChanged(event));
  }

  async turnSettled(aborted: boolean): Promise<void> {
    this.courier.settled(aborted);
    await Promise.race([this.turns.settle(), setTimeout(SETTLE_WAIT_MS, undefined, { ref: false })]);
  }

  branchChanged(): void {
    this.courier.forget();
    this.#sittings.notify((review) => review.reload());
  }

  async end(): Promise<void> {
    this.courier.forget();
    const closing = Promise.all([this.#sittings.close(), this.turns.close()]);
    await Promise.race([closing, setTimeout(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
    if (this.#scratchFolder) await this.#guard(rm(this.#scratchFolder, { recursive: true, force: true }));
    process.off("exit", this.#removeScratch);
    this.#isOver = true;
  }

  readonly #removeScratch = () =>
    void (this.#scratchFolder && rmSync(this.#scratchFolder, { recursive: true, force: true }));

  /** Read each time, so that an edit of the file applies without a restart. */
  async #settings(): Promise<RiskSettings> {
    const { risk, problems } = await readSettings(getAgentDir());
    const text = problems.map((problem) => `Review Loop: ${oneLine(problem)}`).join("\n");
    if (text !== "" && text !== this.#settingsProblems) this.#tell(text, "warning");
    this.#settingsProblems = text;
    this.#isCardOn = risk.auto;
    this.#showRiskStatus();
    return risk;
  }

  #showRiskStatus(): void {
    const text = `risk: ${!this.#isCardOn ? "off" : this.turns.status.isCaptured ? "on" : "not capturing"}`;
    if (text !== this.#riskStatus) this.#setStatus(text, RISK_STATUS_KEY);
    this.#riskStatus = text;
  }

  async #switchCard(isOn: boolean): Promise<void> {
    await saveRiskAuto(getAgentDir(), isOn);
    await this.#settings();
    this.#tell(
      isOn
        ? "The risk card is on: it follows each turn that changes files."
        : "The risk card is off. /fsrisk still shows it.",
    );
  }

  async #openFiles(typed: string): Promise<void> {
    const files = await filesIn(typed, this.#ctx.cwd);
    this.#open((review) => this.#guard(review.openFiles(files)));
  }

  async #openRange(range: string): Promise<void> {
    const { from, to } = await resolveRange(new Git(this.#ctx.cwd), range);
    const points: [Point, Point] = [
      { kind: "revision", name: from },
      { kind: "revision", name: to },
    ];
    this.#open(async (review) => {
      await review.run({ type: "compare", points, title: range });
      review.show("picked");
    });
  }

  async #openReview(listeners: Pick<ReviewOptions, "onPending" | "onCloseRequest">): Promise<Review> {
    return Review.open({
      folder: this.#ctx.cwd,
      host: this.#host,
      stateFolder: join(getAgentDir(), "review-loop"),
      scratchFolder: this.#scratchFolder,
      opened: this.#opened,
      turns: () => this.turns.status,
      risk: await this.#settings(),
      onProblem: (message) => this.#tell(`Review Loop: ${message}`, "error"),
      ...listeners,
    });
  }

  readonly #withReview: WithReview = async (work) => {
    await this.turns.idle();
    return this.#sittings.withReview(work);
  };

  /** `then` runs once there is a review. */
  #open(then?: (review: Review) => unknown): void {
    try {
      this.#sittings.open();
      enableTool(this.#pi, PROPOSE_TOOL);
      if (then) this.#sittings.notify(then);
    } catch (error) {
      this.#report(error);
    }
  }

  /** Shows in the status line that a command is under way. */
  #working<T>(work: Promise<T>): Promise<T> {
    this.#setStatus("review: working…", WORK_STATUS_KEY);
    return work.finally(() => this.#setStatus(undefined, WORK_STATUS_KEY));
  }

  async #guard(work: Promise<unknown>): Promise<void> {
    await work.catch((error) => this.#report(error));
  }

  #report(error: unknown): void {
    this.#tell(`Review Loop: ${messageOf(error)}`, "error");
  }

  #tell(text: string, level: "info" | "warning" | "error" = "info"): void {
    if (!this.#isOver) this.#ctx.ui.notify(text, level);
  }

  #setStatus(text: string | undefined, key = STATUS_KEY): void {
    if (!this.#isOver) this.#ctx.ui.setStatus(key, text);
  }
}
