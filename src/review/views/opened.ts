import type { FileVersion } from "../../core/protocol.ts";

/** The disk version of each file that was last on screen in this round. It outlives the window. */
export class Opened {
  #baseline: string | undefined;
  readonly #files = new Map<string, FileVersion & { bytes?: Buffer | null }>();

  /** Another baseline is another round. */
  beginRound(baseline: string): void {
    if (baseline !== this.#baseline) this.#files.clear();
    this.#baseline = baseline;
  }

  /** Holds on to the bytes, which Finish review needs however often the file is overwritten until then. */
  async add(file: FileVersion, reading: Promise<Buffer | null>): Promise<void> {
    const record: FileVersion & { bytes?: Buffer | null } = { ...file };
    this.#files.set(file.path, record);
    record.bytes = await reading;
  }

  forget(paths: readonly string[]): void {
    for (const path of paths) this.#files.delete(path);
  }

  bytesOf(path: string, id: string): Buffer | null {
    const record = this.#files.get(path);
    return record?.entry?.id === id ? (record.bytes ?? null) : null;
  }

  list(): FileVersion[] {
    return Array.from(this.#files.values(), ({ path, entry }) => ({ path, entry }));
  }
}
