import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CARD_ENTRY } from "../../src/pi/names.ts";
import { GlimpseHost, type GlimpseWindow } from "../harness/glimpse-host.ts";
import { EXTENSION, OBEDIENT_MODEL } from "../harness/paths.ts";
import { RpcPi } from "../harness/rpc-pi.ts";
import { IDLE_MS } from "./terminal-pi.ts";

/** pi in RPC mode, with a window that the benchmark plays and a model that does as it is told. */
export class DrivenPi extends RpcPi {
  readonly agentFolder: string;
  readonly #host: GlimpseHost;

  /** Resolves once it has been idle for two seconds. */
  static async start(
    scratch: string,
    cwd: string,
    { args = ["-e", EXTENSION], agentFolder = mkdtempSync(join(scratch, "pi-")) } = {},
  ): Promise<DrivenPi> {
    const pi = new DrivenPi(cwd, agentFolder, args, new GlimpseHost(mkdtempSync(join(scratch, "window-"))));
    await pi.request({ type: "get_state" });
    await setTimeout(IDLE_MS);
    return pi;
  }

  private constructor(cwd: string, agentFolder: string, args: readonly string[], host: GlimpseHost) {
    const env = { GLIMPSE_BINARY_PATH: host.path, REVIEW_LOOP_OPEN: "glimpse" };
    super({ cwd, agentFolder, args: [...OBEDIENT_MODEL, ...args], env });
    this.agentFolder = agentFolder;
    this.#host = host;
  }

  async openWindow(): Promise<GlimpseWindow> {
    const [window] = await Promise.all([this.#host.nextWindow(), this.command("/diff-review")]);
    return window;
  }

  /** Resolves when the agent is done. */
  write(path: string): Promise<void> {
    return this.prompt(JSON.stringify([["write", { path, content: `export const now = ${performance.now()};\n` }]]));
  }

  async untilCard(work: () => Promise<unknown>): Promise<void> {
    await Promise.all([this.waitFor(({ entry }) => entry?.customType === CARD_ENTRY), work()]);
  }
}
