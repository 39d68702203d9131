import { setImmediate } from "node:timers/promises";

/** Leaves first. Loading a module blocks, so pi gets a turn after each. */
const STAGES = [
  () => import("../core/protocol.ts"),
  () => import("../core/anchor.ts"),
  () => import("../workspace/repository.ts"),
  () => import("../workspace/workspace.ts"),
  () => import("../workspace/monitor.ts"),
  () => import("../workspace/scanner.ts"),
  () => import("../workspace/decode.ts"),
  () => import("../workspace/state-folder.ts"),
  () => import("../workspace/object-store.ts"),
  () => import("../review/log.ts"),
  () => import("../core/risk/inspect.ts"),
  () => import("../review/file-list.ts"),
  () => import("../review/upstream.ts"),
  () => import("./card.ts"),
  () => import("./turns.ts"),
  () => import("../review/live.ts"),
  () => import("../review/decisions.ts"),
  () => import("../review/proposals.ts"),
  () => import("../review/review.ts"),
];

export async function load(): Promise<typeof import("./session.ts")> {
  for (const stage of STAGES) {
    await stage();
    await setImmediate();
  }
  return import("./session.ts");
}
