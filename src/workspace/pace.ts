import { setImmediate } from "node:timers/promises";
import pMap from "p-map";

const SLICE_MS = 4;
/** Low enough to stay far from the usual limit of 256 or 1,024 open files. */
const IN_FLIGHT = 32;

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
