import * as v from "valibot";
import { ReviewState } from "../../core/events.ts";
import { plural } from "../../core/text.ts";
import { paced } from "../../workspace/pace.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Host, LogEntry } from "../host.ts";
import { importCheckpoint } from "./checkpoint-v1.ts";
import { Deltas } from "./deltas.ts";
import { CHECKPOINT_ENTRY, decodeEntry, encodeEntry, type Recorded, VERSION } from "./entries.ts";
import { Key } from "./key.ts";

const Versioned = v.object({ version: v.number() });

/** One branch of the host's log, folded. It is the only place that appends to it. */
export class ReviewLog {
  readonly state = new ReviewState();
  readonly deltas: Deltas;
  /** Enough to rebuild the checkpoints somewhere else. */
  readonly checkpointEntries: LogEntry[] = [];
  readonly #host: Pick<Host, "readLog" | "append">;
  readonly #workspace: Workspace;
  readonly #folder: StateFolder;
  readonly #importedBlobs = new Map<string, Buffer>();
  readonly #skipped = { damaged: 0, newer: 0, files: 0 };
  #key: Key | null = null;
  #isCurrent = true;

  constructor(host: Pick<Host, "readLog" | "append">, workspace: Workspace, folder: StateFolder) {
    this.#host = host;
    this.#workspace = workspace;
    this.#folder = folder;
    this.deltas = new Deltas(async (id) => (await workspace.top.commits.object(id))?.bytes ?? null);
  }

  async replay(): Promise<this> {
    const entries = this.#host.readLog();
    this.#key = await Key.find(this.#folder);
    for (const entry of entries) {
      // Schemas, the cipher and zstd each throw their own way; to the user it is all one damaged entry.
      const outcome = await paced(() => this.#replayEntry(entry)).catch(() => "damaged" as const);
      if (outcome !== "applied") this.#skipped[outcome]++;
    }
    return this;
  }

  async #replayEntry(entry: LogEntry): Promise<"applied" | "damaged" | "newer"> {
    const { version } = v.parse(Versioned, entry.data);
    if (version > VERSION) return "newer";
    const isOriginal = version === 1 && entry.type === CHECKPOINT_ENTRY;
    const recorded = isOriginal ? await this.#import(entry) : await decodeEntry(entry, this.#key);
    if (recorded === null) return "newer";
    return this.#apply(recorded, entry) ? "applied" : "damaged";
  }

  async #import(entry: LogEntry): Promise<Recorded> {
    const { checkpoint, blobs, damaged } = await importCheckpoint(entry.data, this.#workspace);
    for (const [id, bytes] of blobs) this.#importedBlobs.set(id, bytes);
    this.#skipped.files = damaged;
    return { event: { type: "checkpoint", checkpoint } };
  }

  #apply({ event, blobs = [] }: Recorded, entry: LogEntry): boolean {
    if (!this.state.apply(event)) return false;
    this.deltas.add(blobs);
    if (event.type === "checkpoint") this.checkpointEntries.push(entry);
    return true;
  }

  async ensureKey(): Promise<Key> {
    this.#key ??= await Key.create(this.#folder);
    return this.#key;
  }

  async append(recorded: Recorded): Promise<void> {
    const entry = await encodeEntry(recorded, () => this.ensureKey());
    await paced(() => {
      if (!this.#isCurrent) throw new Error("The session moved to another branch. Nothing was saved; try again.");
      this.#host.append(entry);
      this.#apply(recorded, entry);
    });
  }

  /** The host has moved to another branch, where what was worked out from this one must not land. */
  leave(): void {
    this.#isCurrent = false;
  }

  /** The caller checks the bytes against the id. */
  async readBlob(id: string): Promise<Buffer | null> {
    return this.#importedBlobs.get(id) ?? this.deltas.read(id);
  }

  /** What the replay had to leave out. */
  get notices(): string[] {
    const { damaged, newer, files } = this.#skipped;
    const rest = "The last good checkpoint applies, so you may see changes again.";
    return [
      damaged > 0 && `Skipped ${plural(damaged, "damaged review record")} in this session. ${rest}`,
      newer > 0 && `Skipped ${plural(newer, "review record")} from a newer Review Loop; update to read them. ${rest}`,
      files > 0 && `The checkpoint has ${plural(files, "damaged file")}, now unreviewed again.`,
    ].filter((notice) => notice !== false);
  }
}
