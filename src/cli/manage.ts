import { LIMITS } from "../core/limits.ts";
import { goesOn } from "../core/proposal.ts";
import { clearState } from "../review/log/clear.ts";
import { ObjectStore } from "../workspace/object-store.ts";
import { isUp } from "./launch.ts";
import { print, STATE } from "./places.ts";
import { unanswered } from "./remarks.ts";
import { Session, type Where } from "./session.ts";

/** What only `clean --stored` deletes. The key, drafts and preferences stay. */
const STORED = ["undo.git", "journal", "objects.git", "turns.git", "folders.git", "workspaces", "ticks"];

async function describe(session: Session) {
  const state = await clearState(session);
  const { title, round, createdAt = 0 } = state.proposal ?? {};
  const decided = state.verdict?.apply?.applied === false ? "conflict" : state.verdict?.verdict;
  const status = decided ?? (unanswered(state).length > 0 ? "discussion" : "pending");
  const { root } = await session.about();
  return { session: session.id, status, title, round, workspace: root, openedAt: new Date(createdAt).toISOString() };
}

export async function list(where: Where): Promise<void> {
  const all = await Promise.all((await Session.all(where)).map(describe));
  print(all.sort((a, b) => b.openedAt.localeCompare(a.openedAt)));
}

export async function clean({ all, stored, ...where }: Where & { all?: boolean; stored?: boolean }): Promise<void> {
  const oldest = Date.now() - LIMITS.turnDays * 24 * 60 * 60 * 1000;
  const [removed, kept]: [string[], string[]] = [[], []];
  for (const session of await Session.all(where)) {
    const { verdict } = await clearState(session);
    const goes =
      all || !goesOn(verdict) || (session.logStats.mtimeMs < oldest && !(await isUp(await session.server())));
    if (goes) await session.folder.remove("");
    (goes ? removed : kept).push(session.id);
  }
  if (stored && kept.length > 0)
    throw new Error(`${kept.join(", ")} would lose their files. Decide them, or add --all.`);
  if (stored) {
    for (const name of STORED) await STATE.remove(name);
    await Session.removeLive(where);
  } else await new ObjectStore(STATE, "turns").expire();
  print({ removed, kept });
}
