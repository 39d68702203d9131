export const ENTRY_PREFIX = "review-loop/";

export interface LogEntry {
  /** Starts with `ENTRY_PREFIX`. */
  readonly type: string;
  readonly data: unknown;
}

/** All that a review needs from the program it runs in. */
export interface Host {
  /** Oldest first. */
  readLog(): readonly LogEntry[];
  append(entry: LogEntry): void;
  /** Hands feedback to the user to send. */
  deliver(feedback: string): void;
  /** Keeps the agent's own tools off these files, which are absolute, while `work` runs. */
  holdFiles?<T>(files: readonly string[], work: () => Promise<T>): Promise<T>;
}
