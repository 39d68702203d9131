import { EventEmitter, once } from "node:events";
import { type ListedFile, versionsToMark } from "../../src/core/listing.ts";
import type { HostMessage } from "../../src/core/protocol.ts";
import { lacksDetails } from "../../src/review/file-details.ts";
import type { GlimpseWindow } from "../harness/glimpse-host.ts";

/** A page that draws nothing, so that only the engine is timed. It knows the pending files by their content's id. */
export abstract class BarePage<Message> {
  protected pending = new Map<string, string | undefined>();
  protected finishes = 0;
  readonly #window: GlimpseWindow;
  readonly #changes = new EventEmitter();

  constructor(window: GlimpseWindow) {
    this.#window = window;
  }

  protected abstract greet(): void;
  protected abstract receive(message: Message): void;
  protected abstract submit(): void;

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

  protected async until(condition: () => boolean): Promise<void> {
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

  async finish(): Promise<void> {
    const before = this.finishes;
    this.submit();
    await this.until(() => this.finishes > before);
  }
}

export class OurPage extends BarePage<HostMessage> {
  readonly #files = new Map<string, ListedFile>();
  readonly #parts: ListedFile[] = [];
  #baseline: string | undefined;
  #upstream: string | undefined;

  /** Resolves when there are this many rows, each with its counts. */
  settled(rows: number): Promise<void> {
    return this.until(() => this.#files.size === rows && ![...this.#files.values()].some(lacksDetails));
  }

  /** Closes the review as soon as it has its baseline. */
  async close(): Promise<void> {
    await this.until(() => this.#baseline !== undefined);
    this.send({ request: 3, command: { type: "close" } });
  }

  protected greet(): void {
    this.send({ request: 1, command: { type: "hello" } });
  }

  protected receive(message: HostMessage): void {
    if (message.type === "error") throw new Error(message.message);
    if (message.type === "result" && message.request === 2) this.finishes++;
    if (message.type === "part") this.#parts.push(...message.files);
    if (message.type !== "update") return;
    this.#baseline = message.summary?.baseline?.id ?? this.#baseline;
    this.#upstream = message.summary?.baseline ? message.summary.baseline.upstream : this.#upstream;
    for (const path of message.gone ?? []) {
      this.pending.delete(path);
      this.#files.delete(path);
    }
    for (const file of [...this.#parts.splice(0), ...(message.files ?? [])]) {
      this.#files.set(file.path, file);
      if (file.reviewed) this.pending.set(file.path, file.disk?.id);
      else this.pending.delete(file.path);
    }
  }

  protected submit(): void {
    const pending = [...this.#files.values()].filter((file) => file.reviewed);
    const files = pending.flatMap((file) => versionsToMark(file, new Map()));
    this.send({ request: 2, command: { type: "finish", baseline: this.#baseline, upstream: this.#upstream, files } });
  }
}

type OriginalMessage =
  | { type: "workspace"; state: { pendingFiles: { path: string; fingerprint: string }[] } }
  | { type: "review-submitted" };

/** Speaks to pi-review-loop 0.3. */
export class OriginalPage extends BarePage<OriginalMessage> {
  protected greet(): void {
    this.send({ type: "ready" });
  }

  protected receive(message: OriginalMessage): void {
    if (message.type === "review-submitted") this.finishes++;
    if (message.type !== "workspace") return;
    this.pending = new Map(message.state.pendingFiles.map(({ path, fingerprint }) => [path, fingerprint]));
  }

  protected submit(): void {
    this.send({ type: "submit-review", comments: [] });
  }
}
