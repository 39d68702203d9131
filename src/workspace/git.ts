import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { hasCode } from "../core/errors.ts";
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

  constructor(cwd: string, options: readonly string[] = []) {
    this.#cwd = cwd;
    this.#options = options;
  }

  async start(args: readonly string[]): Promise<ChildProcessWithoutNullStreams> {
    const env = { ...process.env, ...READ_ONLY, LC_ALL: "C" };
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
    const { status, stderr } = await this.#read(args, (chunk) => chunks.push(chunk), input);
    if (status !== 0) throw new GitError(status, Buffer.concat(chunks), stderr);
    return Buffer.concat(chunks);
  }

  /** For output as long as the repository is large, which should never be in memory whole. */
  async stream(args: readonly string[], take: (chunk: Buffer) => void): Promise<void> {
    const { status, stderr } = await this.#read(args, take);
    if (status !== 0) throw new GitError(status, Buffer.alloc(0), stderr);
  }

  async #read(args: readonly string[], take: (chunk: Buffer) => void, input?: Buffer) {
    const child = await this.start(args);
    child.stdin.end(input);
    child.stdout.on("data", take);
    const [stderr] = await Promise.all([text(child.stderr), once(child, "close")]);
    return { status: child.exitCode, stderr };
  }
}

export function folderGone(folder: string): Error {
  return new Error(`The folder ${folder} is gone.`);
}
