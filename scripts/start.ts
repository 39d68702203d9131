// `npm start` plays the demo in a scratch repository; `npm start -- <folder>` runs the user's own pi setup there.
import { spawnSync } from "node:child_process";
import { mkdtempDisposableSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { PROJECT_FILES } from "./demo/project.ts";
import { FIRST_PROMPT } from "./demo/story.ts";
import { EXTENSION, isolatedPi, PI, PROJECT, SCRIPTED_MODEL } from "./harness/paths.ts";
import { ScratchRepository } from "./harness/scratch-repository.ts";

function runPi(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): number {
  // npm put this checkout's programs first, where they would shadow the project's own in the agent's shell.
  const PATH = process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.startsWith(PROJECT))
    .join(delimiter);
  const options = { cwd, stdio: "inherit", env: { ...process.env, PATH, ...env } } as const;
  return spawnSync(process.execPath, [PI, "-e", EXTENSION, ...args], options).status ?? 1;
}

function runDemo(args: string[]): number {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "review-loop-demo-"));
  const { root } = new ScratchRepository(join(scratch.path, "shortlink")).write(PROJECT_FILES).commit("Shorten links");
  const env = { ...isolatedPi(join(scratch.path, "agent")), SCRIPTED_MODEL_SPEED: "250" };
  return runPi(root, [...SCRIPTED_MODEL, ...(args.length > 0 ? args : [FIRST_PROMPT])], env);
}

function runIn(folder: string, args: string[]): number {
  const cwd = resolve(process.env.INIT_CWD ?? ".", folder);
  if (statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return runPi(cwd, args);
  console.error(`${cwd} is not a folder.`);
  return 1;
}

const [first, ...rest] = process.argv.slice(2);
process.exitCode = first === undefined || first.startsWith("-") ? runDemo(process.argv.slice(2)) : runIn(first, rest);
