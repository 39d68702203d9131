import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { hasCode } from "../core/errors.ts";
import { splitLines } from "../core/text.ts";
import { paced } from "./pace.ts";

/** Git must take no lock, rewrite no index, fetch nothing and ask nothing on pi's terminal. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_TERMINAL_PROMPT: "0", GIT_FLUSH: "1" };

/** Git ran and failed. */
export class GitError extends Error {
  readonly status: number | null;
  readonly stdout: Buffer;

  constructor(status: number | null, stdout: Buffer, stderr: string) {
    super(`git failed: ${stderr.trim().replace(/^fatal: /, "") || `exit status ${status}`}`);
    this.status = status;
    this.stdout = stdout;
  }
}

/** Runs the git program in one folder. */
export class Git {
  readonly #cwd: string;
  readonly #options: readonly string[];
  readonly #env: NodeJS.ProcessEnv;

  constructor(cwd: string, options: readonly string[] = [], env: NodeJS.ProcessEnv = {}) {
    this.#env = env;
    this.#cwd = cwd;
    this.#options = options;
  }

  async start(args: readonly string[]): Promise<ChildProcessWithoutNullStreams> {
    const env = { ...process.env, ...READ_ONLY, ...this.#env, LC_ALL: "C" };
    try {
      return await paced(async () => {
        const child = spawn("git", [...this.#options, ...args], { cwd: this.#cwd, env, windowsHide: true });
        await once(child, "spawn");
        // A broken pipe means that git has exited, which its reader reports with the cause.
        child.stdin.on("error", () => child.stdin.destroy());
        return child;
      });
    } catch (cause) {
      if (!hasCode(cause, "ENOENT")) throw cause;
      if (!existsSync(this.#cwd)) throw folderGone(this.#cwd);
      throw new Error("git was not found. Install it and put it on the PATH.", { cause });
    }
  }

  async run(args: readonly string[], input?: Buffer): Promise<Buffer> {
    const chunks: Buffer[] = [];
    const { status, stderr } = await this.#read(args, (chunk) => void chunks.push(chunk), { input });
    if (status !== 0) throw new GitError(status, Buffer.concat(chunks), stderr);
    return Buffer.concat(chunks);
  }

  async lines(args: readonly string[], input?: Buffer): Promise<string[]> {
    return splitLines((await this.run(args, input)).toString());
  }

  /**
   * For output that should never be in memory whole. Git is stopped if `take` throws, or after `timeout` ms.
   * Resolves to its warnings.
   */
  async stream(args: readonly string[], take: (chunk: Buffer) => void, timeout?: number): Promise<string> {
    const { status, stderr } = await this.#read(args, take, { timeout });
    if (status !== 0) throw new GitError(status, Buffer.alloc(0), stderr);
    return stderr;
  }

  /** Streams output whose records end in a zero byte, in pieces that hold only whole records. */
  records(args: readonly string[], take: (records: Buffer) => void): Promise<string> {
    let unfinished: Buffer = Buffer.alloc(0);
    return this.stream(args, (chunk) => {
      const bytes = Buffer.concat([unfinished, chunk]);
      const end = bytes.lastIndexOf(0) + 1;
      unfinished = bytes.subarray(end);
      take(bytes.subarray(0, end));
    });
  }

  async #read(args: readonly string[], take: (chunk: Buffer) => void, options: { input?: Buffer; timeout?: number }) {
    const child = await this.start(args);
    child.stdin.end(options.input);
    let timer: NodeJS.Timeout | undefined;
    const timeUp = new Promise<never>((_, reject) => {
      const stop = () => reject(new GitError(null, Buffer.alloc(0), `${args[0]} took too long`));
      if (options.timeout) timer = setTimeout(stop, options.timeout);
    });
    const reading = async () => {
      for await (const chunk of child.stdout) await paced(() => take(chunk));
    };
    try {
      const [stderr] = await Promise.race([Promise.all([text(child.stderr), once(child, "close"), reading()]), timeUp]);
      return { status: child.exitCode, stderr };
    } finally {
      clearTimeout(timer);
      child.kill();
    }
  }
}

/** For a question that git answers with "there is none" by failing. Gives what it printed until then. */
export async function despiteFailure(answer: Promise<Buffer>): Promise<string[]> {
  const output = await answer.catch((error) => {
    if (error instanceof GitError) return error.stdout;
    throw error;
  });
  return splitLines(output.toString());
}

export function folderGone(folder: string): Error {
  return new Error(`The folder ${folder} is gone.`);
}
