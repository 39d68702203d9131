import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { text } from "node:stream/consumers";
import { type Git, GitError } from "./git.ts";

/** Reads a process's output piece by piece, and throws a `GitError` where it ends early. */
export class Answers {
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #stderr: Promise<string>;
  #rest: Buffer = Buffer.alloc(0);

  constructor(child: ChildProcessWithoutNullStreams) {
    this.#chunks = child.stdout[Symbol.asyncIterator]();
    this.#stderr = text(child.stderr).catch(String);
  }

  async #next(): Promise<Buffer> {
    const { done, value } = await this.#chunks.next();
    if (done) throw new GitError(null, this.#rest, await this.#stderr);
    return value;
  }

  /** The bytes before the next `delimiter`, which is consumed too. */
  async until(delimiter: string): Promise<Buffer> {
    while (!this.#rest.includes(delimiter)) this.#rest = Buffer.concat([this.#rest, await this.#next()]);
    const end = this.#rest.indexOf(delimiter);
    const field = this.#rest.subarray(0, end);
    this.#rest = this.#rest.subarray(end + delimiter.length);
    return field;
  }

  /** The next `count` fields that each end in a zero byte. */
  async fields(count: number): Promise<string[]> {
    let end = -1;
    for (let found = 0; found < count;) {
      const next = this.#rest.indexOf(0, end + 1);
      if (next < 0) this.#rest = Buffer.concat([this.#rest, await this.#next()]);
      else [end, found] = [next, found + 1];
    }
    const fields = this.#rest.toString("utf8", 0, end).split("\0");
    this.#rest = this.#rest.subarray(end + 1);
    return fields;
  }

  /** Consumes `length` bytes, and copies them into `target` as far as that has room. */
  async take(length: number, target?: Buffer): Promise<void> {
    for (let taken = 0; taken < length;) {
      if (this.#rest.length === 0) this.#rest = await this.#next();
      const part = this.#rest.subarray(0, length - taken);
      if (target && taken < target.length) part.copy(target, taken);
      this.#rest = this.#rest.subarray(part.length);
      taken += part.length;
    }
  }
}

const IDLE_MS = 2000;

interface Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly answers: Answers;
  last: Promise<unknown>;
}

/** A long-lived git process that answers questions in order. It starts on demand, and again after it ended. */
export class GitPipe {
  readonly #git: Git;
  readonly #args: readonly string[];
  #running: Promise<Running> | undefined;
  #idle: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(git: Git, args: readonly string[]) {
    this.#git = git;
    this.#args = args;
  }

  async ask<T>(question: string | Buffer, read: (answers: Answers) => Promise<T>): Promise<T> {
    if (this.#closed) throw new Error("The review is closed.");
    // On Windows, what a process has open can be neither deleted nor moved.
    if (process.platform === "win32")
      this.#idle = this.#idle?.refresh() ?? setTimeout(() => this.restart(), IDLE_MS).unref();
    this.#running ??= this.#git
      .start(this.#args)
      .then((child) => ({ child, answers: new Answers(child), last: Promise.resolve() }));
    const starting = this.#running;
    try {
      const running = await starting;
      const { stdin } = running.child;
      // Questions that come together wake git once.
      stdin.cork();
      stdin.write(question);
      process.nextTick(() => stdin.uncork());
      const answer = running.last.then(() => read(running.answers));
      running.last = answer;
      return await answer;
    } catch (error) {
      if (this.#running === starting) this.restart();
      throw error;
    }
  }

  /** Lets the process answer what it was asked and end. The next question gets a new one. */
  restart(): void {
    // A process that never started has nothing to end, and its askers have the error.
    void Promise.allSettled([this.#running?.then(({ child }) => child.stdin.end())]);
    this.#running = undefined;
  }

  close(): void {
    this.#closed = true;
    this.restart();
  }
}
