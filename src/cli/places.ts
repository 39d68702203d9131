import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { causeOf } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { StateFolder } from "../workspace/state-folder.ts";

/** pi's, whether or not pi is installed. */
export const AGENT_FOLDER = resolve(
  (process.env.PI_CODING_AGENT_DIR || "~/.pi/agent").replace(/^~(?=$|[\\/])/, homedir),
);

export const STATE = new StateFolder(join(AGENT_FOLDER, "review-loop"));

/** `npm run cli` moves to the checkout, and says where it was called. */
export const CWD = (process.env.npm_lifecycle_event === "cli" && process.env.INIT_CWD) || process.cwd();

/** A file that the command line names, or stdin for `-`. */
export function readInput(name: string): Promise<Buffer> {
  return (name === "-" ? buffer(process.stdin) : readFile(resolve(CWD, name))).catch((cause) => {
    throw new Error(`Cannot read ${name} (${causeOf(cause)}).`, { cause });
  });
}

export function print(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function say(line: string): void {
  process.stderr.write(`review-loop: ${oneLine(line)}\n`);
}
