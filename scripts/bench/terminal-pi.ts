import { mkdtempSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import { GlimpseHost, type GlimpseWindow } from "../harness/glimpse-host.ts";
import { isolatedPi, PI, SCRIPTED_MODEL } from "../harness/paths.ts";
import { PROBE_READY, type Probe } from "./probe.ts";

export const IDLE_MS = 2000;

export interface TerminalPi {
  readonly pid: number;
  probe(how?: "read" | "collect"): Promise<Probe>;
  /** Presses Enter on `/diff-review`, which is already typed the first time. */
  openWindow(): Promise<GlimpseWindow>;
}

/** Runs `work` in a new pi, in its terminal UI, that has been idle for two seconds. */
export async function inPi<T>(
  scratch: string,
  cwd: string,
  extensions: string[],
  work: (pi: TerminalPi) => Promise<T>,
): Promise<T> {
  const agentFolder = mkdtempSync(join(scratch, "pi-"));
  const host = new GlimpseHost(agentFolder);
  const BENCH_PROBE = join(agentFolder, "probe.sock");
  const args = [...extensions, join(import.meta.dirname, "probe.ts")].flatMap((extension) => ["-e", extension]);
  const env = {
    ...process.env,
    ...isolatedPi(agentFolder),
    BENCH_PROBE,
    GLIMPSE_BINARY_PATH: host.path,
    REVIEW_LOOP_OPEN: "glimpse",
  };
  const terminal = spawn(process.execPath, [PI, ...SCRIPTED_MODEL, ...args], { cwd, env, cols: 120, rows: 40 });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  let isTyped = true;
  const pi: TerminalPi = {
    pid: terminal.pid,
    probe(how = "read") {
      const socket = connect(BENCH_PROBE);
      socket.write(how);
      return json(socket) as Promise<Probe>;
    },
    openWindow() {
      terminal.write(isTyped ? "\r" : "/diff-review \r");
      isTyped = false;
      return host.nextWindow();
    },
  };
  try {
    let output = "";
    await new Promise((resolve, reject) => {
      terminal.onExit(() => reject(new Error(`pi ended: ${output}`)));
      terminal.onData((data) => {
        output = output.slice(-2000) + data;
        if (output.includes(PROBE_READY)) resolve(undefined);
      });
    });
    terminal.write("/diff-review ");
    await setTimeout(200);
    // The garbage from pi's start is larger than what is measured, and is otherwise collected at any time.
    await pi.probe("collect");
    await setTimeout(IDLE_MS);
    return await work(pi);
  } finally {
    terminal.kill("SIGKILL");
    await exited;
    host.close();
  }
}
