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
  /** The heap after a collection, in MB, if that was asked for. */
  readonly heap?: number;
  /** The session's entries as JSON, in KB. */
  readonly session: number;
}

export const PROBE_READY = "probe ready";

export default function probe(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, ctx) => {
    const delays = monitorEventLoopDelay({ resolution: 1 });
    setFlagsFromString("--expose-gc");
    const server = createServer((socket) =>
      socket.once("data", (asked) => {
        const [block, memory] = [delays.max / 1e6, process.memoryUsage.rss() / 1e6];
        const session = JSON.stringify(ctx.sessionManager.getEntries()).length / 1e3;
        const collects = String(asked) === "collect";
        if (collects) runInNewContext("gc")({ flavor: "last-resort" });
        const heap = collects ? process.memoryUsage().heapUsed / 1e6 : undefined;
        socket.end(JSON.stringify({ block, memory, heap, session } satisfies Probe));
        delays.reset();
        delays.enable();
      }),
    );
    server.listen(process.env.BENCH_PROBE, () => ctx.ui.setStatus("probe", PROBE_READY));
  });
}
