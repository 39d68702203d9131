import { crc32 } from "node:zlib";
import { LIMITS } from "../../core/limits.ts";
import { nameOf } from "../../core/paths.ts";
import { type Entry, hasBytes, type Version } from "../../core/version.ts";
import { mapPaced, paced } from "../../workspace/pace.ts";
import type { Blobs } from "./blobs.ts";

/** A file that is only on one side. */
interface Half {
  readonly path: string;
  readonly version: Version;
  readonly isGone: boolean;
  /** The smallest hashes of its lines: a sample that similar files mostly share, whatever their size. */
  sketch?: readonly number[];
  /** Whether it has been compared with every half on the other side. */
  isTried?: boolean;
  partner?: Half;
}

const SKETCH_LENGTH = 48;
/** The share of lines that two files must have in common, as in git. */
const SIMILAR = 0.5;
/** A line that is in more files than this tells nothing about any of them. */
const COMMON = 32;
/** With more files than this to read, similar ones are paired only after the list is out. */
const READ_AT_ONCE = 32;
const EMPTY_BLOB = /^(e69de29bb2d1d6434b8b29ae775ad8c2e48c5391$|473a0f4c3be8a93681a267e3b1e9a7dcda118543)/;

/** Pairs deleted files with added ones. A pair lasts until one of its files changes. */
export class Renames {
  readonly #blobs: Blobs;
  readonly #halves = new Map<string, Half>();
  readonly #gone = new Set<Half>();
  readonly #added = new Set<Half>();
  readonly #changed = new Set<string>();
  #hasUntried = false;

  constructor(blobs: Blobs) {
    this.#blobs = blobs;
  }

  /** The other name of a renamed file. */
  partnerOf(path: string): { readonly path: string; readonly version: Version } | undefined {
    return this.#halves.get(path)?.partner;
  }

  note(path: string, before: Entry, after: Entry): void {
    const only = before === null ? after : after === null ? before : null;
    const version = hasBytes(only) ? only : null;
    const previous = this.#halves.get(path);
    const isGone = after === null;
    if (
      previous?.version.id === version?.id &&
      previous?.version.mode === version?.mode &&
      (!previous || previous.isGone === isGone)
    )
      return;
    if (previous) {
      this.#halves.delete(path);
      this.#sideOf(previous).delete(previous);
      if (previous.partner) this.#offer(previous.partner);
      if (previous.partner) this.#changed.add(previous.partner.path);
    }
    if (version) this.#offer({ path, version, isGone });
  }

  #sideOf(half: Half): Set<Half> {
    return half.isGone ? this.#gone : this.#added;
  }

  #offer(half: Half): void {
    half.partner = undefined;
    half.isTried = false;
    this.#halves.set(half.path, half);
    this.#sideOf(half).add(half);
    this.#hasUntried = true;
  }

  #join(a: Half, b: Half): void {
    if (a.partner || b.partner || (a.version.mode === "symlink") !== (b.version.mode === "symlink")) return;
    [a.partner, b.partner] = [b, a];
    for (const half of [a, b]) {
      this.#sideOf(half).delete(half);
      this.#changed.add(half.path);
    }
  }

  /** Whether `read` and another `pair` may find more. */
  get isUnfinished(): boolean {
    return this.#hasUntried && this.#gone.size > 0 && this.#added.size > 0;
  }

  #unread(): Half[] {
    return this.isUnfinished ? [...this.#gone, ...this.#added].filter((half) => !half.sketch) : [];
  }

  async read(): Promise<void> {
    await mapPaced(this.#unread(), async (half) => {
      const lines = await this.#blobs.lines(half.path, half.version.id, LIMITS.drawnAtOnce);
      half.sketch = await paced(() => sketchOf(lines ?? []));
    });
  }

  /** Returns the paths that have gained or lost a partner since the last call. */
  async pair(): Promise<string[]> {
    if (this.isUnfinished) await paced(() => this.#pairIdentical());
    if (this.isUnfinished && this.#unread().length <= READ_AT_ONCE) {
      await this.read();
      await this.#pairSimilar();
      this.#hasUntried = false;
    }
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed;
  }

  /** Those with the same name go first. Empty files have nothing else to go by. */
  #pairIdentical(): void {
    const byName = ({ path, version }: Half) => `${version.id} ${nameOf(path)}`;
    const byContent = (half: Half) => (EMPTY_BLOB.test(half.version.id) ? byName(half) : half.version.id);
    for (const keyOf of [byName, byContent]) {
      const gone = Map.groupBy(this.#gone, keyOf);
      for (const added of this.#added) {
        const match = gone.get(keyOf(added))?.pop();
        if (match) this.#join(match, added);
      }
    }
  }

  async #pairSimilar(): Promise<void> {
    const [gone, added] = [[...this.#gone], [...this.#added]];
    const untried = (halves: Half[]) => halves.filter((half) => !half.isTried);
    const matches = [
      ...(await similar(untried(gone), added)),
      ...(await similar(
        untried(added),
        gone.filter((half) => half.isTried),
      )),
    ];
    for (const half of [...gone, ...added]) half.isTried = true;
    for (const { a, b } of matches.sort((x, y) => y.score - x.score)) this.#join(a, b);
  }
}

function sketchOf(lines: readonly string[]): number[] {
  const hashes = new Set<number>();
  // Halved, so that V8 keeps them as small integers.
  for (const line of lines) if (/[\p{L}\p{N}]/u.test(line)) hashes.add(crc32(line.trim()) >> 1);
  return Array.from(Int32Array.from(hashes).sort().subarray(0, SKETCH_LENGTH));
}

/** Goes through an index of lines, so that its cost follows the sum of the two sides and not their product. */
async function similar(indexed: Half[], others: Half[]): Promise<{ a: Half; b: Half; score: number }[]> {
  if (indexed.length === 0 || others.length === 0) return [];
  const holders = new Map<number, Half[]>();
  await mapPaced(indexed, (half) => {
    for (const hash of half.sketch ?? []) {
      const known = holders.get(hash);
      if (!known) holders.set(hash, [half]);
      else if (known.length <= COMMON) known.push(half);
    }
  });
  const matches = await mapPaced(others, (b) => {
    const { sketch = [] } = b;
    const candidates = new Set(
      sketch
        .map((hash) => holders.get(hash) ?? [])
        .filter(({ length }) => length <= COMMON)
        .flat(),
    );
    const own = new Set(candidates.size > 0 ? sketch : []);
    return [...candidates].flatMap((a) => {
      const share = (a.sketch ?? []).filter((hash) => own.has(hash)).length / Math.max(own.size, a.sketch?.length ?? 0);
      return share < SIMILAR ? [] : { a, b, score: share + (nameOf(a.path) === nameOf(b.path) ? 1 : 0) };
    });
  });
  return matches.flat();
}
