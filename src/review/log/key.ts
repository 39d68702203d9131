import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { zstdCompress, zstdDecompress } from "node:zlib";
import * as v from "valibot";
import type { StateFolder } from "../../workspace/state-folder.ts";

export const Sealed = v.object({ key: v.string(), data: v.string() });
export type Sealed = v.InferOutput<typeof Sealed>;

const FILE = "key";
const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Seals what an exported log must not give away. `context` is not stored, but must be the same to unseal. */
export class Key {
  /** Tells a foreign key from a damaged entry. */
  readonly id: string;
  readonly #secret: Buffer;

  static async find(folder: StateFolder): Promise<Key | null> {
    const secret = await folder.read(FILE);
    return secret && new Key(secret, folder);
  }

  static async create(folder: StateFolder): Promise<Key> {
    return new Key(await folder.writeOnce(FILE, randomBytes(KEY_BYTES)), folder);
  }

  private constructor(secret: Buffer, folder: StateFolder) {
    if (secret.length !== KEY_BYTES) {
      throw new Error(`The key ${join(folder.path, FILE)} is damaged. Restore it, or delete it to get a new one.`);
    }
    this.#secret = secret;
    this.id = createHash("sha256").update(secret).digest("hex").slice(0, 16);
  }

  async seal(value: unknown, context: string): Promise<Sealed> {
    const plain = await promisify(zstdCompress)(JSON.stringify(value));
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.#secret, iv).setAAD(Buffer.from(context));
    const data = Buffer.concat([iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    return { key: this.id, data: data.toString("base64") };
  }

  /** Throws if the data or the context was altered. */
  async unseal(sealed: Sealed, context: string): Promise<unknown> {
    const data = Buffer.from(sealed.data, "base64");
    const decipher = createDecipheriv(CIPHER, this.#secret, data.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(context)).setAuthTag(data.subarray(-TAG_BYTES));
    const plain = Buffer.concat([decipher.update(data.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
    return JSON.parse((await promisify(zstdDecompress)(plain)).toString());
  }
}
