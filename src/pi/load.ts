import { setImmediate } from "node:timers/promises";

/** Leaves first. Loading a module blocks, so pi gets a turn after each. */
const STAGES = [
  () => import("../core/version.ts"),
  () => import("../core/protocol.ts"),
  () => import("../core/anchor.ts"),
  () => import("../workspace/repository.ts"),
  () => import("../workspace/workspace.ts"),
  () => import("../workspace/monitor.ts"),
  () => import("../workspace/scanner.ts"),
  () => import("../workspace/decode.ts"),
  () => import("../workspace/state-folder.ts"),
  () => import("../workspace/object-store.ts"),
  () => import("../review/log/log.ts"),
  () => import("../core/risk/inspect.ts"),
  () => import("../review/views/file-list.ts"),
  () => import("../review/views/upstream.ts"),
  () => import("./card.ts"),
  () => import("./turns.ts"),
  () => import("../review/views/live.ts"),
  () => import("../review/decide/decisions.ts"),
  () => import("../review/proposal/proposals.ts"),
  () => import("../review/commands.ts"),
  () => import("../review/review.ts"),
  () => import("./host.ts"),
  () => import("./sitting.ts"),
];

export async function load(): Promise<typeof import("./session.ts")> {
  for (const stage of STAGES) {
    await stage();
    await setImmediate();
  }
  return import("./session.ts");
}
