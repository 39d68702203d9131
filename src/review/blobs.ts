import { LIMITS } from "../core/limits.ts";
import type { Content } from "../core/protocol.ts";
import { splitLines } from "../core/text.ts";
import { decode } from "../workspace/decode.ts";
import type { ObjectStore } from "../workspace/object-store.ts";
import { paced } from "../workspace/pace.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Scanner } from "../workspace/scanner.ts";
import type { ReviewLog } from "./log.ts";
import type { Opened } from "./opened.ts";

export interface BlobSources {
  readonly repository: Repository;
  readonly scanner: Scanner;
  readonly store: ObjectStore;
  readonly opened: Opened;
  readonly log: () => ReviewLog;
}

/** Finds content by its id, wherever it is. The path only helps to look: nothing is read from disk by path alone. */
export class Blobs {
  readonly #sources: BlobSources;
  /** On their way to the store, or refused by it. */
  readonly #unstored = new Map<string, Buffer>();

  constructor(sources: BlobSources) {
    this.#sources = sources;
  }

  /** The same sources, but with another log. */
  in(log: ReviewLog): Blobs {
    return new Blobs({ ...this.#sources, log: () => log });
  }

  /** Its bytes, or only its size when that is past `limit`, or `null` when no intact copy is left. */
  async #find(path: string, id: string, limit: number): Promise<Buffer | number | null> {
    const { repository, scanner, store, opened, log } = this.#sources;
    const onDisk = scanner.captureOf(path);
    if (onDisk?.entry?.id === id && onDisk.size > limit) return onDisk.size;
    const intact = (bytes: Buffer | null) => (bytes && repository.blobId(bytes) === id ? bytes : null);
    const inRepository = async () => {
      const object = await repository.commits.object(id);
      return object?.type === "blob" ? (object.bytes ?? object.size) : null;
    };
    const found =
      opened.bytesOf(path, id) ??
      this.#unstored.get(id) ??
      (await scanner.bytesOf(path, id)) ??
      intact(await log().readBlob(id)) ??
      (await inRepository()) ??
      intact(await store.get(id));
    return Buffer.isBuffer(found) && found.length > limit ? found.length : found;
  }

  async bytes(path: string, id: string): Promise<Buffer | null> {
    const found = await this.#find(path, id, LIMITS.content);
    return typeof found === "number" ? null : found;
  }

  async content(path: string, id: string, limit: number): Promise<Content> {
    const found = await this.#find(path, id, limit);
    if (found === null) return { kind: "missing" };
    return typeof found === "number" ? { kind: "large", size: found } : paced(() => decode(found));
  }

  async lines(path: string, id: string, limit: number): Promise<string[] | null> {
    const content = await this.content(path, id, limit);
    return content.kind === "text" ? splitLines(content.text) : null;
  }

  /** Makes a blob outlast this process. */
  async keep(path: string, id: string): Promise<void> {
    const bytes = await this.bytes(path, id);
    if (bytes === null) return;
    this.#unstored.set(id, bytes);
    await this.#sources.store.put(id, bytes);
    this.#unstored.delete(id);
  }
}
