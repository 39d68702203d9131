import { OBEDIENT_MODEL } from "../../scripts/harness/paths.ts";
import { startPi } from "./pi.ts";

export const bash = (command) => ["bash", { command }];
export const write = (path, content) => ["write", { path, content }];

/** Real pi, whose `turn` makes the agent call these tools, one after the other. */
export function startAgent(place, { args = [], ...options } = {}) {
  const pi = startPi(place, { ...options, args: [...OBEDIENT_MODEL, ...args] });
  const entries = async (type) =>
    (await pi.request({ type: "get_entries" })).entries.filter(
      ({ customType }) => customType === `review-loop/${type}`,
    );
  return Object.assign(pi, {
    turn: (...calls) => pi.prompt(JSON.stringify(calls)),
    cards: async () => (await entries("card")).map(({ data }) => data),
    entries,
    resume: async () => {
      const { sessionFile } = await pi.request({ type: "get_state" });
      await pi.quit();
      return startAgent(place, { ...options, args: ["--session", sessionFile] });
    },
  });
}
