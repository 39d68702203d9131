import { join } from "node:path";
import { ScratchRepository } from "../../scripts/harness/scratch-repository.ts";
import { scratchFolder } from "./scratch.ts";

export function cloneOf(source, root, ...options) {
  source.git("clone", "-q", ...options, `file://${source.root}`, root);
  return new ScratchRepository(root);
}

/** A clone to review, and its origin, where others commit. */
export function withOrigin(files, ...options) {
  const folder = scratchFolder();
  const origin = new ScratchRepository(join(folder, "origin")).write(files).commit("First").commit("Second");
  origin.git("config", "receive.denyCurrentBranch", "updateInstead");
  return { origin, repo: cloneOf(origin, join(folder, "project"), ...options), folder, state: join(folder, "state") };
}

/** Lets git clone a submodule from a folder. */
export const LOCAL = ["-c", "protocol.file.allow=always"];
