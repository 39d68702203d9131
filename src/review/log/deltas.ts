import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import * as v from "valibot";
import { LIMITS } from "../../core/limits.ts";
import { ObjectId } from "../../core/version.ts";
import { paced } from "../../workspace/pace.ts";

/** How a checkpoint holds a blob: as a zstd frame or, without one, in the object store. */
export const BlobRecord = v.object({
  id: ObjectId,
  frame: v.optional(v.string()),
  /** The frame's dictionary is this blob of an earlier checkpoint... */
  logged: v.optional(ObjectId),
  /** ...or this blob of the base commit, or there is none. */
  committed: v.optional(ObjectId),
});
export type BlobRecord = v.InferOutput<typeof BlobRecord>;

interface Link {
  readonly record: BlobRecord;
  readonly previous: Link | undefined;
  readonly length: number;
  /** The blob in the user's repository that the whole chain rests on. */
  readonly root: string | undefined;
}

/** The blobs that a log holds, each as a delta against an earlier version of its file. */
export class Deltas {
  readonly #links = new Map<string, Link>();
  readonly #readCommitted: (id: string) => Promise<Buffer | null>;

  constructor(readCommitted: (id: string) => Promise<Buffer | null>) {
    this.#readCommitted = readCommitted;
  }

  /** Takes the records of one checkpoint. They build on earlier checkpoints, never on each other. */
  add(records: readonly BlobRecord[]): void {
    const links = records.map((record): Link => {
      const previous = this.#links.get(record.logged ?? "");
      return { record, previous, length: (previous?.length ?? 0) + 1, root: previous?.root ?? record.committed };
    });
    for (const link of links) this.#links.set(link.record.id, link);
  }

  /**
   * Whether the blob can be read with no more of the repository than `committed`, its file's blob in the base commit.
   * A chain that rests on anything else would break when git prunes an older commit.
   */
  holds(id: string, committed: string | undefined): boolean {
    const link = this.#links.get(id);
    return link !== undefined && (link.root === undefined || link.root === committed);
  }

  /** `previous` is the version of the same file that was reviewed last. */
  async encode(id: string, bytes: Buffer, previous?: string, committed?: string): Promise<BlobRecord> {
    const link = previous && this.holds(previous, committed) ? this.#links.get(previous) : undefined;
    const logged = link && link.length < LIMITS.deltaChainLength ? await this.#unpack(link) : null;
    const base = logged ?? (committed ? await this.#readCommitted(committed) : null);
    const dictionary = base && base.length > 0 && base.length <= LIMITS.delta ? base : undefined;
    // By default each call takes buffers for a large file, which for thousands of small ones grows pi by tens of MB.
    const options = { dictionary, pledgedSrcSize: bytes.length, chunkSize: 256 + (bytes.length >> 4) };
    const frame = await paced(() => zstdCompressSync(bytes, options).toString("base64"));
    if (!dictionary) return { id, frame };
    return logged ? { id, frame, logged: previous } : { id, frame, committed };
  }

  /** The caller checks the bytes against the id. */
  async read(id: string): Promise<Buffer | null> {
    const link = this.#links.get(id);
    return link ? this.#unpack(link) : null;
  }

  async #unpack({ record: { frame, logged, committed }, previous }: Link): Promise<Buffer | null> {
    if (frame === undefined) return null;
    let dictionary: Buffer | null | undefined;
    if (logged) dictionary = previous ? await this.#unpack(previous) : null;
    else if (committed) dictionary = await this.#readCommitted(committed);
    if (dictionary === null) return null;
    try {
      return await paced(() => zstdDecompressSync(Buffer.from(frame, "base64"), { dictionary }));
    } catch (error) {
      if (error instanceof Error && "code" in error && /^Z(STD)?_/.test(String(error.code))) return null;
      throw error;
    }
  }
}
