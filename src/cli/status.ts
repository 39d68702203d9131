import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { styleText } from "node:util";
import { drawTotal, drawTree, riskiestFirst, type Tone, totalsOf } from "../core/risk/tree.ts";
import { oneLine } from "../core/text.ts";
import { ChangeReader } from "../review/changes.ts";
import { readSettings } from "../workspace/settings.ts";
import { StateFolder } from "../workspace/state-folder.ts";
import { Workspace } from "../workspace/workspace.ts";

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

/** pi's, whether or not pi is installed. */
function agentFolder(): string {
  return resolve((process.env.PI_CODING_AGENT_DIR || "~/.pi/agent").replace(/^~(?=$|[\\/])/, homedir));
}

/** `npm run cli` moves to the checkout, and says where it was called. */
function callerFolder(): string {
  return (process.env.npm_lifecycle_event === "cli" && process.env.INIT_CWD) || process.cwd();
}

export async function status({ json, dir }: { json?: boolean; dir: string }): Promise<void> {
  const { risk: settings, problems } = await readSettings(agentFolder());
  for (const problem of problems) process.stderr.write(`review-loop: ${oneLine(problem)}\n`);
  const folder = new StateFolder(join(agentFolder(), "review-loop"));
  const cwd = resolve(callerFolder(), dir);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a folder.`);
  const workspace = await Workspace.open(cwd, folder);
  const files = await new ChangeReader(workspace, folder).againstHead(settings).finally(() => workspace.close());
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
