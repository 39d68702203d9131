import type { PathLike } from "node:fs";
import { rename } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { hasCode } from "../core/errors.ts";

const LONGEST_WAIT_MS = 640;

/** Renames over a file. Windows refuses that while any program has it open, so there it tries for over a second.
 * `check` runs right before each try. */
export async function replace(from: PathLike, to: PathLike, check?: () => Promise<unknown>): Promise<void> {
  for (let wait = 10; ; wait *= 2) {
    await check?.();
    try {
      return await rename(from, to);
    } catch (error) {
      const isHeld = process.platform === "win32" && hasCode(error, "EPERM", "EBUSY", "EACCES");
      if (!isHeld || wait > LONGEST_WAIT_MS) throw error;
      await setTimeout(wait);
    }
  }
}
