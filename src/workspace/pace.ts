import { setImmediate } from "node:timers/promises";
import pMap from "p-map";

const SLICE_MS = 4;
/** More is barely faster, and what is in flight survives collections, which makes V8 grow pi's heap. */
const IN_FLIGHT = 8;

let sliceStart = 0;
let nextSlice: Promise<void> | undefined;

/** Runs synchronous work, first giving the event loop a turn if it has not had one lately. pi draws on that loop. */
export async function paced<T>(work: () => T): Promise<Awaited<T>> {
  while (performance.now() - sliceStart > SLICE_MS) {
    nextSlice ??= setImmediate().then(() => {
      nextSlice = undefined;
      sliceStart = performance.now();
    });
    await nextSlice;
  }
  return await work();
}

export function mapPaced<T, R>(items: Iterable<T>, work: (item: T) => Promise<R> | R): Promise<R[]> {
  return pMap(items, (item) => paced(() => work(item)), { concurrency: IN_FLIGHT }) as Promise<R[]>;
}

/** For work so small that a promise for each item would cost more than the work. */
export async function eachPaced<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  let count = 0;
  for (const item of items) {
    work(item);
    if (++count % 200 === 0) await paced(() => undefined);
  }
}
