import { EventEmitter, once } from "node:events";
import { type ListedFile, versionsToMark } from "../../src/core/listing.ts";
import type { Command, HostMessage, ResultOf, Summary } from "../../src/core/protocol.ts";
import { lacksDetails } from "../../src/review/views/file-details.ts";
import type { GlimpseWindow } from "../harness/glimpse-host.ts";

/** A page that draws nothing, so that only the engine is timed. It knows the pending files by their content's id. */
export abstract class BarePage<Message> {
  protected pending = new Map<string, string | undefined>();
  readonly #window: GlimpseWindow;
  readonly #changes = new EventEmitter();

  constructor(window: GlimpseWindow) {
    this.#window = window;
  }

  protected abstract greet(): void;
  protected abstract receive(message: Message): void;
  abstract finish(): Promise<void>;

  protected send(data: unknown): void {
    this.#window.emit({ type: "message", data });
  }

  async run(): Promise<void> {
    const page = new Proxy({}, { get: () => (message: Message) => this.receive(message) });
    for await (const { type, js } of this.#window.commands) {
      if (type === "eval" && js) new Function("window", js)(page);
      else if (type === "file" || type === "html") {
        this.#window.emit({ type: "ready" });
        this.greet();
      }
      this.#changes.emit("change");
    }
  }

  async until(condition: () => boolean): Promise<void> {
    const signal = AbortSignal.timeout(300_000);
    while (!condition()) await once(this.#changes, "change", { signal });
  }

  listed(count: number): Promise<void> {
    return this.until(() => this.pending.size === count);
  }

  updated(path: string): Promise<void> {
    const before = this.pending.get(path);
    return this.until(() => this.pending.get(path) !== before);
  }
}

export class OurPage extends BarePage<HostMessage> {
  readonly files = new Map<string, ListedFile>();
  summary: Partial<Summary> = {};
  readonly #parts: ListedFile[] = [];
  readonly #requests: PromiseWithResolvers<unknown>[] = [];

  ask<C extends Command>(command: C): Promise<ResultOf<C>> {
    const result = Promise.withResolvers<unknown>();
    this.send({ request: this.#requests.push(result) - 1, command });
    return result.promise as Promise<ResultOf<C>>;
  }

  /** Resolves when there are this many rows, each with its counts. */
  settled(rows: number): Promise<void> {
    return this.until(() => this.files.size === rows && ![...this.files.values()].some(lacksDetails));
  }

  /** Closes the review as soon as it has its baseline. */
  async close(): Promise<void> {
    await this.until(() => Boolean(this.summary.baseline));
    void this.ask({ type: "close" });
  }

  /** What a finish or an accept of these files names. */
  marking(paths: Iterable<string> = this.pending.keys()) {
    const files = [...paths].flatMap((path) => versionsToMark(this.files.get(path) as ListedFile, new Map()));
    return { baseline: this.summary.baseline?.id ?? "", upstream: this.summary.baseline?.upstream, files };
  }

  async finish(): Promise<void> {
    await this.ask({ type: "finish", ...this.marking() });
  }

  protected greet(): void {
    void this.ask({ type: "hello" });
  }

  protected receive(message: HostMessage): void {
    if (message.type === "error") {
      const request = this.#requests[message.request ?? -1];
      if (!request) throw new Error(message.message);
      request.reject(new Error(message.message));
    }
    if (message.type === "result") this.#requests[message.request]?.resolve(message.result);
    if (message.type === "part") this.#parts.push(...message.files);
    if (message.type !== "update") return;
    this.summary = { ...this.summary, ...message.summary };
    for (const path of message.gone ?? []) {
      this.pending.delete(path);
      this.files.delete(path);
    }
    for (const file of [...this.#parts.splice(0), ...(message.files ?? [])]) {
      this.files.set(file.path, file);
      if (file.reviewed) this.pending.set(file.path, file.disk?.id);
      else this.pending.delete(file.path);
    }
  }
}

type OriginalMessage =
  | { type: "workspace"; state: { pendingFiles: { path: string; fingerprint: string }[] } }
  | { type: "review-submitted" };

/** Speaks to pi-review-loop 0.3. */
export class OriginalPage extends BarePage<OriginalMessage> {
  #finishes = 0;

  protected greet(): void {
    this.send({ type: "ready" });
  }

  protected receive(message: OriginalMessage): void {
    if (message.type === "review-submitted") this.#finishes++;
    if (message.type !== "workspace") return;
    this.pending = new Map(message.state.pendingFiles.map(({ path, fingerprint }) => [path, fingerprint]));
  }

  finish(): Promise<void> {
    const before = this.#finishes;
    this.send({ type: "submit-review", comments: [] });
    return this.until(() => this.#finishes > before);
  }
}
