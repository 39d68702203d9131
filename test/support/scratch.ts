import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ScratchRepository } from "../../scripts/harness/scratch-repository.ts";

export const SEEDED = { seed: Number(process.env.REVIEW_LOOP_SEED ?? 20270104) };

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "review-loop-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A repository with `files` committed, and a folder for pi or the review to keep its state in. */
export function workspace(files = {}, initOptions = []) {
  const folder = scratchFolder();
  const repo = new ScratchRepository(join(folder, "project"), initOptions);
  if (files) repo.write(files).commit();
  return { repo, folder, state: join(folder, "state") };
}

export function numbered(count, word = "line") {
  return Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");
}
