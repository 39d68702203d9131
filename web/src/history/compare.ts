import type { Point } from "../../../src/core/protocol.ts";
import { ask } from "../state/host.ts";
import { goToFile, switchView } from "../state/navigation.ts";

export async function compare(from: Point, to: Point, title?: string, path?: string): Promise<void> {
  await ask({ type: "compare", points: [from, to], title });
  switchView("picked");
  if (path !== undefined) goToFile(path);
}

/** Shows what one round, turn or action changed. */
export function showChangesOf(
  kind: "round" | "turn" | "action",
  id: string,
  title: string,
  path?: string,
): Promise<void> {
  return compare({ kind, id, edge: "before" }, { kind, id, edge: "after" }, title, path);
}
