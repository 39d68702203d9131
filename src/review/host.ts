import type { AgentStatus, HostKind } from "../core/protocol.ts";

export const ENTRY_PREFIX = "review-loop/";

export interface LogEntry {
  /** Starts with `ENTRY_PREFIX`. */
  readonly type: string;
  readonly data: unknown;
}

export interface Question {
  /** Those of its comments. */
  readonly ids: readonly string[];
  readonly text: string;
}

/** All that a review needs from the program it runs in. */
export interface Host {
  readonly kind: HostKind;
  /** Oldest first. */
  readLog(): readonly LogEntry[];
  append(entry: LogEntry): void;
  /** Hands feedback to the user to send. */
  deliver(feedback: string): void;
  /** Sends it when the agent is free. Once delivered, it is in the log as `asked`. */
  ask(question: Question): void | Promise<void>;
  /** The verdict is in the log. `text` says it to an agent. */
  decided(text: string): void;
  agent(): AgentStatus;
  /** Gives the agent its means to answer a thread, and says whether it has them. */
  enableReplies(): boolean;
  /** Keeps the agent's own tools off these files, which are absolute, while `work` runs. */
  holdFiles?<T>(files: readonly string[], work: () => Promise<T>): Promise<T>;
}
