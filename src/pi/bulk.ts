import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { clip } from "../core/cells.ts";
import { describeConflicts, SAME_TURN_WARNING } from "../core/feedback.ts";
import type { PlannedRevert } from "../core/protocol.ts";
import { plural, printablePath } from "../core/text.ts";
import type { Review } from "../review/review.ts";

/** Runs work on the open review, or on one without a window. */
export type WithReview = <T>(work: (review: Review) => Promise<T>) => Promise<T>;

/** The rows of a confirmation, and of pi around it, that are not names. */
const FRAME_ROWS = 20;
const FRAME_COLUMNS = 8;
const UNDO_HINT = "Undo is in /diff-review.";

/** Resolves to the line to tell the user. */
export async function acceptAll(withReview: WithReview): Promise<string> {
  const count = await withReview((review) => review.acceptAll());
  return count === 0 ? "Nothing is pending." : `Accepted ${plural(count, "file")}. ${UNDO_HINT}`;
}

/** pi's dialog does not scroll, so a list that is too long would push the question's buttons off the screen. */
function listOf(box: string, files: readonly PlannedRevert[], lists: number): string[] {
  const rows = Math.max(2, Math.floor(((process.stdout.rows || 120) - FRAME_ROWS) / lists));
  const shown = files.length > rows ? files.slice(0, rows - 1) : files;
  const lines = shown.map(({ choice }) => {
    const note = box === "[x]" && choice.before === null ? " (deletes it)" : "";
    const room = (process.stdout.columns || 1000) - FRAME_COLUMNS - note.length;
    return `${box} ${clip(printablePath(choice.path), room, Math.floor(room / 2))}${note}`;
  });
  return shown === files
    ? lines
    : [...lines, `${box} … and ${files.length - shown.length} more; /diff-review lists them all`];
}

/** Resolves to the line to tell the user. */
export async function revertAll(withReview: WithReview, ui: ExtensionUIContext): Promise<string> {
  const plan = await withReview(async (review) => {
    await review.rescan();
    return review.run({ type: "plan-revert" });
  });
  if (plan.length === 0) return "Nothing is pending.";
  const { agent = [], mixed = [], fixed = [] } = Object.groupBy(plan, ({ whose }) => whose);
  const separable = mixed.flatMap(({ agentOnly }) => (agentOnly ? { choice: agentOnly, whose: "mixed" as const } : []));
  const lists = [agent, mixed, fixed].filter(({ length }) => length > 0).length;
  const section = (title: string, box: string, files: readonly PlannedRevert[]) =>
    files.length > 0 ? [title, ...listOf(box, files, lists)] : [];
  const kept = [
    ...section("Kept, as they have changes from outside the agent's turns:", "[ ]", mixed),
    ...section("Kept, as they are too large or not files:", "[ ]", fixed),
  ];
  const chosen = [...agent];
  if (agent.length > 0) {
    const message = [...section("Back to their reviewed state:", "[x]", agent), ...kept, SAME_TURN_WARNING].join("\n");
    if (!(await ui.confirm(`Revert ${plural(agent.length, "file")}?`, message))) return "Nothing was reverted.";
  }
  if (separable.length > 0) {
    const title = `Take back only the agent's edits in ${plural(separable.length, "file")}?`;
    const message = [...section("Changes from outside its turns stay:", "[x]", separable), SAME_TURN_WARNING];
    if (await ui.confirm(title, message.join("\n"))) chosen.push(...separable);
  }
  if (chosen.length === 0) return ["Nothing was reverted.", ...(separable.length > 0 ? [] : kept)].join("\n").trim();
  if (chosen.length > 200) ui.notify(`Reverting ${plural(chosen.length, "file")}…`);
  const { conflicts } = await withReview((review) =>
    review.run({ type: "revert", files: chosen.map(({ choice }) => choice) }),
  );
  if (conflicts.length > 0) throw new Error(describeConflicts(conflicts));
  const left = plan.length - chosen.length;
  return `Reverted ${plural(chosen.length, "file")}${left > 0 ? `, and kept ${left}` : ""}. ${UNDO_HINT}`;
}
