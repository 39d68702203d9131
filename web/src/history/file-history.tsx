import type { Action } from "../../../src/core/action.ts";
import { printablePath } from "../../../src/core/text.ts";
import { undo } from "../decide/commands.ts";
import { files, history } from "../state/review.ts";
import { showError } from "../state/toasts.ts";
import { formatTime } from "../ui/format.ts";
import { showChangesOf } from "./compare.ts";

const TITLES: Partial<Record<Action["kind"], string>> = {
  accept: "Accepted",
  revert: "Reverted",
  suggestion: "Suggestion applied",
  proposal: "Proposal applied",
};

/** A file's accepts and reverts, newest first. */
export function FileHistory({ path }: { path: string }) {
  const ids = new Set(files.value.get(path)?.actions);
  const actions = ids.size === 0 ? [] : history.value.actions.filter(({ id }) => ids.has(id)).reverse();
  if (actions.length === 0) return null;
  return (
    <details class="file-history">
      <summary>History of this file ({actions.length})</summary>
      <ul aria-label={`History of ${printablePath(path)}`}>
        {actions.map((action) => {
          const title = `${TITLES[action.kind]} ${formatTime(action.at)}`;
          return (
            <li key={action.id}>
              <button
                type="button"
                class="link"
                onClick={() => showChangesOf("action", action.id, title, path).catch(showError)}
              >
                {title}
              </button>
              <span class="spacer muted">{action.files > 1 && `with ${action.files - 1} more`}</span>
              {action.isUndone ? (
                <span class="tag">Undone</span>
              ) : (
                <button type="button" class="quiet" onClick={() => undo(action)}>
                  Take back
                </button>
              )}
            </li>
          );
        })}
      </ul>
    </details>
  );
}
