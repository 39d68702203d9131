const KiB = 1024;
const MiB = 1024 * KiB;

/** Every size limit, in bytes unless its name says otherwise. docs/files.md and docs/storage.md state them. */
export const LIMITS = {
  /** Larger files get no +/− counts, and are drawn only on request. */
  drawnAtOnce: MiB,
  /** Larger files are never drawn, and are checkpointed by their id alone. */
  content: 16 * MiB,
  /** Larger files are not read: their size and times stand for their content. */
  hashed: 256 * MiB,
  /** Larger blobs go to the object store instead of the log. */
  delta: 512 * KiB,
  /** Once a checkpoint holds this much, its other blobs go to the object store. */
  checkpoint: 2 * MiB,
  /** How many deltas may have to be undone to read one blob. */
  deltaChainLength: 32,
  /** A file with a longer line, in characters, is drawn only on request, and wrapped. */
  lineAtOnce: 20_000,
  /** Files that `git status` lists. With more, the scan stops. */
  changedFiles: 100_000,
  /** The most that a plain folder's first capture takes in. */
  capture: { files: 100_000, bytes: 2048 * MiB },
  /** The same when nobody asked, and the most uncommitted files that a turn's snapshot takes in. */
  automaticCapture: { files: 20_000, bytes: 256 * MiB },
  turnDays: 30,
  /** A longer pull is not searched for what came from upstream. */
  upstreamCommits: 50_000,
  patch: 64 * MiB,
  /** How far into a file that is not at hand a patch's hunk may be. */
  patchLines: 2_000_000,
  commentCharacters: 100_000,
  /** One message from the page. */
  message: 64 * MiB,
} as const;
