import { computed } from "@preact/signals";
import { folderOf } from "../../../src/core/paths.ts";
import {
  acceptFile,
  acceptFolder,
  acceptHunk,
  openInEditor,
  revertHunk,
  revertShown,
  undo,
} from "../decide/commands.ts";
import { toggleAllTicks, toggleTick } from "../decide/hunks.ts";
import { toggleWhitespace } from "../diff/file-header.tsx";
import { presented, surface } from "../diff/presenter.ts";
import { focusFilter, stepFile } from "../files/sidebar.tsx";
import { showHistory } from "../history/dialog.tsx";
import { decide } from "../proposal/verdict.ts";
import { isOnProposal, nextView } from "../state/navigation.ts";
import { toggleInline, togglePreference, toggleTheme } from "../state/preferences.ts";
import { host } from "../state/review.ts";
import { toggleChat } from "../threads/chat.tsx";
import { startReviewNote, togglePanel } from "../threads/panel.tsx";
import { commentAtCursor, commentOnFile } from "../threads/start.ts";
import { belongsToIme, IS_MAC } from "../ui/format.ts";
import { finish } from "./finish.ts";
import { showHelp } from "./help.tsx";
import { closeWindow } from "./toolbar.tsx";

interface Binding {
  readonly keys: string;
  readonly does: string;
  /** Absent where the focused element handles the key. */
  readonly run?: () => unknown;
  /** A held key may walk through files, but must not decide one after another. */
  readonly isDecision?: true;
  readonly needs?: keyof typeof NEEDS;
}

const NEEDS = {
  pi: () => host.value === "pi",
  agent: () => host.value !== "terminal",
  disk: () => host.value !== "command",
  review: () => !isOnProposal.value,
  proposal: () => isOnProposal.value,
};

export interface KeyGroup {
  readonly title: string;
  readonly bindings: readonly Binding[];
}

/** Both what the keys do and the list that `?` shows. */
const KEY_GROUPS: readonly KeyGroup[] = [
  {
    title: "Move",
    bindings: [
      { keys: "j", does: "Next change", run: () => surface.value?.stepChange(1) },
      { keys: "k", does: "Previous change", run: () => surface.value?.stepChange(-1) },
      { keys: "n", does: "Next file", run: () => stepFile(1) },
      { keys: "p", does: "Previous file", run: () => stepFile(-1) },
      { keys: "h", does: "Left pane", run: () => surface.value?.focus("before") },
      { keys: "l", does: "Right pane", run: () => surface.value?.focus("after") },
      { keys: "g", does: "Open in your editor", run: openInEditor },
      { keys: "Mod+K", does: "Filter files", run: focusFilter },
      { keys: "Mod+F", does: "Find in the pane", run: () => surface.value?.find() },
    ],
  },
  {
    title: "Comment",
    bindings: [
      { keys: "c", does: "On the line or selection", run: commentAtCursor },
      { keys: "q", does: "Ask about the line or selection", run: () => commentAtCursor(true), needs: "agent" },
      { keys: "C", does: "Chat with the agent", run: toggleChat, needs: "pi" },
      { keys: "f", does: "On the file", run: commentOnFile },
      { keys: "r", does: "On the whole review", run: startReviewNote },
      { keys: "a", does: "List all comments", run: togglePanel },
      { keys: "Mod+Enter", does: "Save the comment" },
      { keys: "Esc", does: "Leave it as a draft" },
      { keys: "Mod+Shift+Enter", does: "Finish the review", run: finish, needs: "review", isDecision: true },
    ],
  },
  {
    title: "Decide",
    bindings: [
      { keys: "m", does: "Accept the file, and go to the next", run: acceptFile, needs: "review", isDecision: true },
      {
        keys: "M",
        does: "Accept its folder",
        needs: "review",
        run: () => presented.value && acceptFolder(folderOf(presented.value.path)),
        isDecision: true,
      },
      { keys: "y", does: "Accept the hunk", run: acceptHunk, needs: "review", isDecision: true },
      { keys: "d", does: "Revert the hunk", run: revertHunk, needs: "review", isDecision: true },
      { keys: "D", does: "Revert the file", run: revertShown, needs: "review", isDecision: true },
      { keys: "x", does: "Tick or untick the hunk", run: toggleTick },
      { keys: "X", does: "Tick all or none", run: toggleAllTicks },
      { keys: "A", does: "Apply what is ticked", run: () => decide("approve"), isDecision: true, needs: "proposal" },
      { keys: "R", does: "Request changes", run: () => decide("request_changes"), isDecision: true, needs: "proposal" },
      { keys: "u", does: "Undo", run: undo, needs: "disk", isDecision: true },
    ],
  },
  {
    title: "Show",
    bindings: [
      { keys: "v", does: "The next view", run: nextView },
      { keys: "o", does: "Riskiest or newest first", run: () => togglePreference("byRisk") },
      { keys: "i", does: "Inline or side by side", run: toggleInline },
      { keys: "e", does: "Full file or changes only", run: () => togglePreference("fullFile") },
      { keys: "w", does: "Wrapped lines", run: () => togglePreference("wrap") },
      { keys: "s", does: "Ignoring whitespace", run: toggleWhitespace, needs: "review" },
      { keys: "t", does: "Light or dark", run: toggleTheme },
      { keys: "b", does: "Rounds, turns and commits", run: showHistory, needs: "disk" },
      { keys: "?", does: "This list", run: showHelp },
    ],
  },
];

/** Those that apply to what is on screen. */
export const keyGroups = computed(() =>
  KEY_GROUPS.map((group) => ({ ...group, bindings: group.bindings.filter(({ needs }) => !needs || NEEDS[needs]()) })),
);

function bindingOf(name: string): Binding | undefined {
  // A browser keeps this key for itself; Glimpse leaves it to the page.
  if (name === "Mod+W" && window.glimpse) return { keys: name, does: "Close the window", run: closeWindow };
  return keyGroups.value.flatMap(({ bindings }) => bindings).find(({ keys }) => keys === name);
}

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
    const binding = name === undefined || document.querySelector("dialog[open]") ? undefined : bindingOf(name);
    if (!binding?.run) return;
    event.preventDefault();
    event.stopPropagation();
    if (!(event.repeat && binding.isDecision)) binding.run();
  };
  addEventListener("keydown", handle, { capture: true });
}
