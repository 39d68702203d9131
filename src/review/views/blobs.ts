import { imageTypeOf } from "../../core/file-kinds.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Content } from "../../core/protocol.ts";
import { printablePath, splitLines } from "../../core/text.ts";
import { decode } from "../../workspace/decode.ts";
import { blobHash } from "../../workspace/git-format.ts";
import type { ObjectStore } from "../../workspace/object-store.ts";
import { paced } from "../../workspace/pace.ts";
import type { Scanner } from "../../workspace/scanner.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ReviewLog } from "../log/log.ts";
import type { Opened } from "./opened.ts";

export interface BlobSources {
  readonly workspace: Workspace;
  readonly scanner: Scanner;
  readonly store: ObjectStore;
  /** Those that hold nothing but bytes as they were on disk. */
  readonly diskStores: readonly ObjectStore[];
  readonly opened?: Opened;
  readonly log?: () => ReviewLog;
}

/**
 * `stored` is the blob itself. The others are a committed blob as a checkout would write it, to compare with the disk:
 * `shown` leaves out the conversion of line ends, which the editor does not show and most files would need.
 */
export type Form = "stored" | "shown" | "working";

/** Finds content by its id, wherever it is. The path only helps to look: nothing is read from disk by path alone. */
export class Blobs {
  readonly #sources: BlobSources;
  /** Made here, on their way to the store, or refused by it. */
  readonly #unstored = new Map<string, Buffer>();

  constructor(sources: BlobSources) {
    this.#sources = sources;
  }

  /** The same sources, but with another log. */
  in(log: ReviewLog): Blobs {
    return new Blobs({ ...this.#sources, log: () => log });
  }

  /** Its bytes, or only its size when that is past `limit`, or `null` when no intact copy is left. */
  async #find(path: string, id: string, limit: number, form: Form): Promise<Buffer | number | null> {
    const { workspace, scanner, store, diskStores, opened, log } = this.#sources;
    const onDisk = scanner.captureOf(path);
    if (onDisk?.entry?.id === id && onDisk.size > limit) return onDisk.size;
    const fromStores = async (stores: readonly ObjectStore[]) => {
      let bytes: Buffer | null = null;
      for (const one of stores) bytes ??= intact(id, await one.get(id));
      return bytes;
    };
    const committed = async (converts: boolean) => {
      for (const { repository, path: inside } of await workspace.commits.around(path)) {
        const object = await repository.commits.object(id);
        if (object?.type !== "blob") continue;
        if (!converts || object.bytes === null) return object.bytes ?? object.size;
        const converted = await repository.attributes.workingForm(inside, id, object.bytes);
        // What a filter cannot give back is shown as git stores it, but never written so.
        if (converted === null && form === "working")
          throw new Error(`Git cannot check out ${printablePath(path)} here.`);
        return converted ?? object.bytes;
      }
      return null;
    };
    const found =
      opened?.bytesOf(path, id) ??
      this.#unstored.get(id) ??
      (await scanner.bytesOf(path, id)) ??
      (form !== "stored" && (await workspace.attributesOf(path)).converted ? await committed(true) : null) ??
      intact(id, await log?.().readBlob(id)) ??
      // A copy from disk knows the line ends that the file really had.
      (form === "working" ? await fromStores(diskStores) : null) ??
      (await committed(form === "working")) ??
      (await fromStores([store, ...diskStores]));
    return Buffer.isBuffer(found) && found.length > limit ? found.length : found;
  }

  async bytes(path: string, id: string, form: Form = "stored"): Promise<Buffer | null> {
    const found = await this.#find(path, id, LIMITS.content, form);
    return typeof found === "number" ? null : found;
  }

  async content(path: string, id: string, limit: number, withImage = false): Promise<Content> {
    const found = await this.#find(path, id, limit, "shown");
    if (found === null) return { kind: "missing" };
    if (typeof found === "number") return { kind: "large", size: found };
    const content = await paced(() => decode(found));
    const isImage = withImage && content.kind === "binary" && imageTypeOf(path);
    return isImage ? { ...content, base64: await paced(() => found.toString("base64")) } : content;
  }

  /** Takes content that is nowhere else, and gives its id. */
  add(path: string, bytes: Buffer): string {
    const id = this.#sources.workspace.blobId(path, bytes);
    this.#unstored.set(id, bytes);
    return id;
  }

  async lines(path: string, id: string, limit: number): Promise<string[] | null> {
    const content = await this.content(path, id, limit);
    return content.kind === "text" ? splitLines(content.text) : null;
  }

  async keepIfMade(id: string): Promise<void> {
    if (this.#unstored.has(id)) await this.keep("", id);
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

function intact(id: string, bytes?: Buffer | null): Buffer | null {
  if (!bytes) return null;
  const hash = blobHash(id.length === 40 ? "sha1" : "sha256", bytes.length);
  return hash.update(bytes).digest("hex") === id ? bytes : null;
}
