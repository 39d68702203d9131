import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { isolatedPi, PI, SCRIPTED_MODEL } from "./paths.ts";

/** One line of pi's RPC output. */
export interface RpcRecord {
  readonly type: string;
  readonly id?: string;
  readonly success?: boolean;
  readonly error?: string;
  readonly data?: Record<string, unknown>;
  readonly method?: string;
  readonly message?: unknown;
  readonly text?: string;
  readonly statusText?: string;
  readonly entry?: { readonly customType?: string };
}

export interface RpcOptions {
  readonly cwd: string;
  readonly agentFolder: string;
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** Arguments for the shell's `ulimit`, which sets both the soft and the hard limit. */
  readonly ulimit?: string;
}

/** Real pi in RPC mode, with the scripted model. */
export class RpcPi {
  readonly records: RpcRecord[] = [];
  readonly process: ChildProcessWithoutNullStreams;
  stderr = "";
  readonly #changes = new EventEmitter();
  readonly #exit: Promise<unknown>;
  #requests = 0;

  constructor({ cwd, agentFolder, args, env, ulimit }: RpcOptions) {
    const limited = ulimit ? ["-c", `ulimit ${ulimit} && exec "$0" "$@"`, process.execPath] : [];
    this.process = spawn(
      ulimit ? "sh" : process.execPath,
      [...limited, PI, "--mode", "rpc", ...SCRIPTED_MODEL, ...args],
      {
        cwd,
        env: { ...process.env, ...isolatedPi(agentFolder), ...env },
      },
    );
    this.#exit = once(this.process, "close");
    this.process.on("close", () => this.#changes.emit("change"));
    this.process.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    // Not readline, which also splits at U+2028.
    let rest = "";
    this.process.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      this.records.push(...lines.map((line) => JSON.parse(line)));
      this.#changes.emit("change");
    });
  }

  get isRunning(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** The first record from index `from` on that matches. */
  async waitFor(matches: (record: RpcRecord) => boolean, from = this.records.length): Promise<RpcRecord> {
    for (;;) {
      const found = this.records.slice(from).find(matches);
      if (found) return found;
      if (!this.isRunning) throw new Error(`pi ended. ${this.stderr}`);
      await once(this.#changes, "change");
    }
  }

  async request(command: { type: string; [field: string]: unknown }): Promise<Record<string, unknown>> {
    const id = String(++this.#requests);
    this.process.stdin.write(`${JSON.stringify({ id, ...command })}\n`);
    const response = await this.waitFor((record) => record.type === "response" && record.id === id);
    if (!response.success) throw new Error(response.error);
    return response.data ?? {};
  }

  async command(line: string): Promise<void> {
    await this.request({ type: "prompt", message: line });
  }

  /** Sends a message to the model, and waits until the agent is done. */
  async prompt(message: string): Promise<void> {
    await Promise.all([this.waitFor(({ type }) => type === "agent_settled"), this.command(message)]);
  }

  /** Calls of one method of the extension UI, oldest first. */
  ui(method: string): RpcRecord[] {
    return this.records.filter((record) => record.type === "extension_ui_request" && record.method === method);
  }

  async quit(): Promise<void> {
    if (this.isRunning) this.process.stdin.end();
    await this.#exit;
  }

  async kill(): Promise<void> {
    this.process.kill("SIGKILL");
    await this.#exit;
  }
}
