import { oneLine } from "../core/text.ts";
import type { Review, ReviewOptions } from "../review/review.ts";
import { openWindow, readWindowSettings } from "../window/open.ts";
import type { ReviewWindow } from "../window/window.ts";

/** One opening of the window. */
interface Sitting {
  readonly abort: AbortController;
  readonly review: Promise<Review>;
  readonly window: Promise<ReviewWindow>;
}

export interface SittingContext {
  readonly openReview: (listeners: Pick<ReviewOptions, "onPending" | "onCloseRequest">) => Promise<Review>;
  readonly setStatus: (text: string | undefined) => void;
  readonly tell: (line: string) => void;
  readonly report: (error: unknown) => void;
}

/** The window's openings in one pi session. One review at a time writes to the log. */
export class Sittings {
  readonly #context: SittingContext;
  #current: Sitting | undefined;
  #closing: Promise<void> = Promise.resolve();

  constructor(context: SittingContext) {
    this.#context = context;
  }

  get isOpen(): boolean {
    return this.#current !== undefined;
  }

  /** Returns at once; the window opens, or comes forward, meanwhile. */
  open(): void {
    if (this.#current) {
      this.#whileOpen(async ({ window }) => (await window).bringForward());
      return;
    }
    const { openReview, setStatus, tell } = this.#context;
    const settings = readWindowSettings(process.env);
    const abort = new AbortController();
    const { signal } = abort;
    const close = () => void (signal.aborted || this.close());
    const onPending = (count: number) => signal.aborted || setStatus(`review: ${count} pending`);
    const review = this.#closing.then(() => openReview({ onPending, onCloseRequest: close }));
    const window = review.then((opened) => {
      const title = `Review Loop: ${oneLine(opened.name)}`;
      return openWindow({ title, connect: opened.connect.bind(opened), tell, onClosed: close, signal }, settings);
    });
    this.#current = { abort, review, window };
    this.#whileOpen(() => Promise.all([window, review.then((opened) => opened.start())]));
  }

  /** Does nothing unless the window is open. */
  notify(work: (review: Review) => unknown): void {
    this.#whileOpen(({ review }) => review.then(work));
  }

  /** Uses the window's review, or else one that lasts as long as the work. */
  async withReview<T>(work: (review: Review) => Promise<T>): Promise<T> {
    if (this.#current) return work(await this.#current.review);
    const result = this.#closing.then(async () => {
      const review = await this.#context.openReview({ onPending() {}, onCloseRequest() {} });
      return review
        .start({ watch: false })
        .then(() => work(review))
        .finally(() => review.close());
    });
    this.#closing = Promise.allSettled([result]).then(() => undefined);
    return result;
  }

  close(): Promise<void> {
    const sitting = this.#current;
    if (!sitting) return this.#closing;
    this.#current = undefined;
    sitting.abort.abort();
    this.#context.setStatus(undefined);
    this.#closing = Promise.allSettled([sitting.review])
      .then(([review]) => (review.status === "fulfilled" ? review.value.close() : undefined))
      .catch(this.#context.report);
    return this.#closing;
  }

  /** A failure here leaves no usable review, so it closes the window too. */
  #whileOpen(work: (sitting: Sitting) => Promise<unknown>): void {
    const sitting = this.#current;
    if (!sitting) return;
    work(sitting).catch((error) => {
      if (sitting.abort.signal.aborted) return;
      this.#context.report(error);
      return this.close();
    });
  }
}
