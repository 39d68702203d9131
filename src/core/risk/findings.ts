/** An asset is a style sheet, markup or media. `test` takes in helpers and fixtures. */
export type Kind = "source" | "test" | "config" | "asset" | "prose" | "generated";

export type Area = "secrets" | "auth" | "crypto" | "payments" | "migrations" | "infrastructure" | "ci" | "dependencies";

export type Alarm = "credentials" | "testsDeleted" | "testsSkipped" | "assertionsRemoved" | "checksSilenced";

/** What one file's change shows by itself. It holds no content, and a field at its default is left out. */
export interface Findings {
  /** Absent for source. */
  readonly kind?: Exclude<Kind, "source">;
  readonly deleted?: true;
  /** Added plus removed. */
  readonly lines?: number;
  /** Too large to diff. */
  readonly unread?: true;
  /** The sensitive area that the path belongs to. */
  readonly area?: Area;
  /** Where the path names none: the area that the changed code speaks of most, and how often. */
  readonly mentions?: readonly [Area, number];
  /** Source whose code changed, with no test added inside the file. */
  readonly needsTest?: true;
  /** A test file that gained code and was not weakened. */
  readonly addsTest?: true;
  readonly alarms?: Readonly<Partial<Record<Alarm, number>>>;
}

/** What recent commits say about a path. */
export interface PathHistory {
  readonly commits: number;
  /** How many of them are the user's. Absent where git does not know who that is. */
  readonly own?: number;
}
