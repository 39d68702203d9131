import { signal } from "@preact/signals";
import { LRUCache } from "lru-cache";
import { type Place, placeIn } from "../../../src/core/anchor.ts";
import type { LineAnchor } from "../../../src/core/thread.ts";
import type { Entry } from "../../../src/core/version.ts";
import { linesOf } from "../state/content.ts";
import { reportUnlessDisconnected } from "../state/host.ts";

const places = new LRUCache<string, Place>({ max: 5000 });
const underWay = new Map<string, Promise<void>>();
/** Read by `placeOf`, so that whoever found no place is drawn again when there are more. */
const found = signal(0);

function keyOf({ blob, start, end }: LineAnchor, entry: Entry): string {
  return `${blob} ${start} ${end} ${entry?.id}`;
}

export function findPlace(path: string, anchor: LineAnchor, entry: Entry): Promise<void> {
  const key = keyOf(anchor, entry);
  if (places.has(key)) return Promise.resolve();
  const finding =
    underWay.get(key) ??
    placeIn(anchor, entry, (blob) => linesOf(path, blob))
      .then((place) => {
        places.set(key, place);
        found.value++;
      }, reportUnlessDisconnected)
      .finally(() => underWay.delete(key));
  underWay.set(key, finding);
  return finding;
}

/** Where an anchor is in `entry`. Until that is worked out, where it was made. */
export function placeOf(path: string, anchor: LineAnchor, entry: Entry): Place {
  const place = places.get(keyOf(anchor, entry));
  if (place) return place;
  void found.value;
  void findPlace(path, anchor, entry);
  return { start: anchor.start, end: anchor.end, outdated: false };
}
