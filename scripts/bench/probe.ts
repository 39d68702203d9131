// A pi extension that answers each connection to the socket at BENCH_PROBE with a `Probe`.
import { createServer } from "node:net";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export interface Probe {
  /** The longest block of the event loop since the last probe, in ms. */
  readonly block: number;
  /** Resident, in MB. */
  readonly memory: number;
  /** The session's entries as JSON, in KB. */
  readonly session: number;
}

export const PROBE_READY = "probe ready";

export default function probe(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, ctx) => {
    const delays = monitorEventLoopDelay({ resolution: 1 });
    let isFirst = true;
    const server = createServer((socket) => {
      const [block, memory] = [delays.max / 1e6, process.memoryUsage.rss() / 1e6];
      const session = JSON.stringify(ctx.sessionManager.getEntries()).length / 1e3;
      // The garbage from pi's start is larger than what is measured, and is otherwise collected at any time.
      if (isFirst) {
        setFlagsFromString("--expose-gc");
        runInNewContext("gc")({ flavor: "last-resort" });
      }
      isFirst = false;
      socket.end(JSON.stringify({ block, memory, session } satisfies Probe));
      delays.reset();
      delays.enable();
    });
    server.listen(process.env.BENCH_PROBE, () => ctx.ui.setStatus("probe", PROBE_READY));
  });
}
