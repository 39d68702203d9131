import type { GlimpseWindow } from "../harness/glimpse-host.ts";
import type { ScratchRepository } from "../harness/scratch-repository.ts";
import type { BarePage } from "./pages.ts";
import type { SIZES } from "./repositories.ts";
import { median, timed } from "./timing.ts";

export interface Contender {
  readonly extension: string;
  readonly Page: new (window: GlimpseWindow) => BarePage<never>;
}

export interface Workload {
  /** Absent for a repository of the user's. */
  readonly size?: keyof typeof SIZES;
  readonly scratch: string;
  readonly repository: ScratchRepository;
  /** The files that differ from HEAD. Each part of the benchmark leaves them so. */
  readonly changed: readonly string[];
  /** Gives each a content that it has not had. */
  edit(paths: readonly string[]): void;
}

export interface Field {
  readonly runs: number;
  /** Review Loop, and then the original if it is given. */
  readonly contenders: readonly [Contender, ...Contender[]];
  /** difit's program. */
  readonly difit?: string;
}

export async function timeOfStatus({ repository }: Workload): Promise<number> {
  const times: number[] = [];
  while (times.length < 5)
    times.push(await timed(() => repository.git("--no-optional-locks", "status", "--porcelain")));
  return median(times);
}
