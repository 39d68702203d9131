import { readSettings, type Settings, saveSettings } from "../workspace/settings.ts";
import { AGENT_FOLDER, print, say } from "./places.ts";

export async function settings(): Promise<Settings> {
  const read = await readSettings(AGENT_FOLDER);
  for (const problem of read.problems) say(problem);
  return read;
}

export async function config(waitMode?: string): Promise<void> {
  if (waitMode) await saveSettings(AGENT_FOLDER, () => ({ waitMode }));
  print({ waitMode: (await settings()).waitMode });
}
