import { join } from "node:path";

export const PROJECT = join(import.meta.dirname, "../..");
export const PI = join(PROJECT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
export const EXTENSION = join(PROJECT, "src/index.ts");

/** The arguments that give pi the scripted model. */
export const SCRIPTED_MODEL = ["-e", join(PROJECT, "scripts/demo/model.ts"), "--model", "scripted/agent"];

/** Those for a model that makes the tool calls that a prompt lists as JSON. */
export const OBEDIENT_MODEL = ["-e", join(import.meta.dirname, "obedient-model.ts"), "--model", "obedient/agent"];

/** Keeps pi off the network, and away from the user's own settings and sessions. */
export function isolatedPi(agentFolder: string): NodeJS.ProcessEnv {
  return { PI_OFFLINE: "1", PI_CODING_AGENT_DIR: agentFolder };
}
