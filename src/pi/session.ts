import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { Opened } from "../review/opened.ts";
import { Review } from "../review/review.ts";
import { openWindow, readWindowSettings } from "../window/open.ts";
import type { ReviewWindow } from "../window/window.ts";
import { createHost } from "./host.ts";

const STATUS_KEY = "review-loop";
/** pi waits for us when it quits or changes session. A git that hangs must not hang pi. */
const CLOSE_TIMEOUT_MS = 5000;
const HELP = [
  "/diff-review        open the review window, or bring it forward",
  "/diff-review close  close it; comments and drafts are kept",
  "In the window, Finish review marks the changes as reviewed and puts your comments here. Press ? there for the keys.",
].join("\n");

/** One opening of the window. */
interface Sitting {
  readonly abort: AbortController;
  readonly review: Promise<Review>;
  readonly window: Promise<ReviewWindow>;
}

/** Review Loop within one pi session. No method throws, since that would end pi. */
export class ReviewSession {
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #opened = new Opened();
  /** Under `--no-session` nothing of the review outlives pi. */
  readonly #scratchFolder: string | undefined;
  #sitting: Sitting | undefined;
  #closing: Promise<void> = Promise.resolve();
  /** pi's context throws on every use once its session is over. */
  #isOver = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.#pi = pi;
    this.#ctx = ctx;
    if (!ctx.sessionManager.getSessionFile()) this.#scratchFolder = join(tmpdir(), `review-loop-${randomUUID()}`);
  }

  /** Returns at once; the window opens meanwhile. */
  command(argument: string): void {
    if (argument === "") void this.#guard(this.#open());
    else if (argument === "help") this.#tell(HELP);
    else if (argument !== "close")
      this.#tell(`Unknown argument "${oneLine(argument)}". Try /diff-review help.`, "error");
    else if (this.#sitting) void this.#close();
    else this.#tell("No review is open.");
  }

  branchChanged(): void {
    void this.#whileOpen(async ({ review }) => (await review).reload());
  }

  async end(): Promise<void> {
    await Promise.race([this.#close(), setTimeout(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
    if (this.#scratchFolder) await this.#guard(rm(this.#scratchFolder, { recursive: true, force: true }));
    this.#isOver = true;
  }

  async #open(): Promise<void> {
    if (this.#sitting) return this.#whileOpen(async ({ window }) => (await window).bringForward());
    const settings = readWindowSettings(process.env);
    const abort = new AbortController();
    const { signal } = abort;
    const close = () => void (signal.aborted || this.#close());
    const review = this.#closing.then(() =>
      Review.open({
        folder: this.#ctx.cwd,
        host: createHost(this.#pi, this.#ctx),
        stateFolder: join(getAgentDir(), "review-loop"),
        scratchFolder: this.#scratchFolder,
        opened: this.#opened,
        onPending: (count) => signal.aborted || this.#setStatus(`review: ${count} pending`),
        onProblem: (message) => this.#tell(`Review Loop: ${message}`, "error"),
        onCloseRequest: close,
      }),
    );
    const window = review.then((opened) => {
      const title = `Review Loop: ${oneLine(opened.name)}`;
      const connect = opened.connect.bind(opened);
      return openWindow({ title, connect, tell: (line) => this.#tell(line), onClosed: close, signal }, settings);
    });
    this.#sitting = { abort, review, window };
    await this.#whileOpen(() => Promise.all([window, review.then((opened) => opened.start())]));
  }

  /** A failure here leaves no usable review, so it closes the window too. */
  async #whileOpen(work: (sitting: Sitting) => Promise<unknown>): Promise<void> {
    const sitting = this.#sitting;
    try {
      if (sitting) await work(sitting);
    } catch (error) {
      if (sitting?.abort.signal.aborted) return;
      this.#report(error);
      await this.#close();
    }
  }

  #close(): Promise<void> {
    const sitting = this.#sitting;
    if (!sitting) return this.#closing;
    this.#sitting = undefined;
    sitting.abort.abort();
    this.#setStatus(undefined);
    const closeReview = async () => {
      const [review] = await Promise.allSettled([sitting.review]);
      if (review.status === "fulfilled") await review.value.close();
    };
    this.#closing = this.#guard(closeReview());
    return this.#closing;
  }

  #guard(work: Promise<void>): Promise<void> {
    return work.catch((error) => this.#report(error));
  }

  #report(error: unknown): void {
    this.#tell(`Review Loop: ${messageOf(error)}`, "error");
  }

  #tell(text: string, level: "info" | "error" = "info"): void {
    if (!this.#isOver) this.#ctx.ui.notify(text, level);
  }

  #setStatus(text: string | undefined): void {
    if (!this.#isOver) this.#ctx.ui.setStatus(STATUS_KEY, text);
  }
}
