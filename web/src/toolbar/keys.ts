import { toggleWhitespace } from "../diff/file-header.tsx";
import { commentAtCursor, commentOnFile, surface } from "../diff/presenter.ts";
import { focusFilter, stepFile } from "../files/sidebar.tsx";
import { nextView } from "../state/navigation.ts";
import { togglePreference, toggleTheme } from "../state/preferences.ts";
import { startReviewNote, togglePanel } from "../threads/panel.tsx";
import { belongsToIme, IS_MAC } from "../ui/format.ts";
import { finish } from "./finish.ts";
import { isHelpOpen, showHelp } from "./help.tsx";
import { closeWindow } from "./toolbar.tsx";

interface Binding {
  readonly keys: string;
  readonly does: string;
  /** Absent where the focused element handles the key. */
  readonly run?: () => unknown;
}

export interface KeyGroup {
  readonly title: string;
  readonly bindings: readonly Binding[];
}

/** Both what the keys do and the list that `?` shows. */
export const KEY_GROUPS: readonly KeyGroup[] = [
  {
    title: "Move",
    bindings: [
      { keys: "j", does: "Next change", run: () => surface.value?.stepChange(1) },
      { keys: "k", does: "Previous change", run: () => surface.value?.stepChange(-1) },
      { keys: "n", does: "Next file", run: () => stepFile(1) },
      { keys: "p", does: "Previous file", run: () => stepFile(-1) },
      { keys: "h", does: "Left pane", run: () => surface.value?.focus("before") },
      { keys: "l", does: "Right pane", run: () => surface.value?.focus("after") },
      { keys: "Mod+K", does: "Filter files", run: focusFilter },
      { keys: "Mod+F", does: "Find in the pane", run: () => surface.value?.find() },
    ],
  },
  {
    title: "Comment",
    bindings: [
      { keys: "c", does: "On the line or selection", run: commentAtCursor },
      { keys: "f", does: "On the file", run: commentOnFile },
      { keys: "r", does: "On the whole review", run: startReviewNote },
      { keys: "a", does: "List all comments", run: togglePanel },
      { keys: "Mod+Enter", does: "Save the comment" },
      { keys: "Esc", does: "Leave it as a draft" },
      { keys: "Mod+Shift+Enter", does: "Finish the review", run: finish },
    ],
  },
  {
    title: "Show",
    bindings: [
      { keys: "v", does: "The next view", run: nextView },
      { keys: "o", does: "Riskiest or newest first", run: () => togglePreference("byRisk") },
      { keys: "i", does: "Inline or side by side", run: () => togglePreference("inline") },
      { keys: "e", does: "Full file or changes only", run: () => togglePreference("fullFile") },
      { keys: "w", does: "Wrapped lines", run: () => togglePreference("wrap") },
      { keys: "s", does: "Ignoring whitespace", run: toggleWhitespace },
      { keys: "t", does: "Light or dark", run: toggleTheme },
      { keys: "?", does: "This list", run: showHelp },
    ],
  },
];

const ACTIONS = new Map(KEY_GROUPS.flatMap(({ bindings }) => bindings.map(({ keys, run }) => [keys, run])));
// A browser keeps this key for itself; Glimpse leaves it to the page.
if (window.glimpse) ACTIONS.set("Mod+W", closeWindow);

function isTyping({ target }: KeyboardEvent): boolean {
  // Monaco's own text area only reads keys, since the editors are read-only.
  return target instanceof HTMLElement && target.matches("textarea:not(.inputarea), input[type=text]");
}

function nameOf(event: KeyboardEvent): string | undefined {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (altKey || belongsToIme(event)) return undefined;
  if (!ctrlKey && !metaKey) return isTyping(event) ? undefined : key;
  // On a Mac, Ctrl+K and Ctrl+F edit text.
  if (IS_MAC && !metaKey) return undefined;
  return `Mod+${shiftKey ? "Shift+" : ""}${key.length === 1 ? key.toUpperCase() : key}`;
}

export function listenForKeys(): void {
  const handle = (event: KeyboardEvent) => {
    const name = nameOf(event);
    const run = name === undefined || isHelpOpen() ? undefined : ACTIONS.get(name);
    if (!run) return;
    event.preventDefault();
    event.stopPropagation();
    // A held key may walk through files, but must not finish one round after another.
    if (!(event.repeat && run === finish)) run();
  };
  addEventListener("keydown", handle, { capture: true });
}
