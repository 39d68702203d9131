import { styleText } from "node:util";
import { drawTotal, drawTree, riskiestFirst, type Tone, totalsOf } from "../core/risk/tree.ts";
import { ChangeReader } from "../review/views/change-reader.ts";
import { Workspace } from "../workspace/workspace.ts";
import { CWD, STATE } from "./places.ts";
import { settings } from "./settings.ts";

const STYLES: Record<Tone, Parameters<typeof styleText>[0]> = {
  high: ["red", "bold"],
  medium: "yellow",
  low: "green",
  added: "green",
  removed: "red",
  dim: "dim",
  strong: "bold",
};
/** Nothing wraps in a pipe, so nothing is cut there. */
const UNLIMITED = 10_000;

export async function status({ json }: { json?: boolean }): Promise<void> {
  const [{ risk }, workspace] = await Promise.all([settings(), Workspace.open(CWD, STATE)]);
  const files = await new ChangeReader(workspace, STATE).againstHead(risk).finally(() => workspace.close());
  files.sort(riskiestFirst);
  const canvas = {
    width: process.stdout.columns || UNLIMITED,
    paint: (tone: Tone, text: string) => styleText(STYLES[tone], text),
  };
  const nothing = workspace.isPlain ? "No changes since this folder's first capture." : "No uncommitted changes.";
  const tree = () =>
    files.length === 0
      ? [nothing]
      : [...drawTree(files, { ...canvas, expanded: true }), drawTotal(totalsOf(files), canvas)];
  process.stdout.write(`${json ? JSON.stringify({ files }, null, 2) : tree().join("\n")}\n`);
}
