import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { DEFAULT_PREFERENCES, type Preferences } from "../../../src/core/preferences.ts";
import { ask, reportUnlessDisconnected } from "./host.ts";
import { storedPreferences } from "./review.ts";

const changed = signal<Partial<Preferences>>({});

export const preferences = computed(() => ({ ...DEFAULT_PREFERENCES, ...storedPreferences.value, ...changed.value }));

/** It hides changes, so unlike a preference it is off again in every new window. */
export const ignoreWhitespace = signal(false);

/** Changes the window only, as during a drag. */
export function preview(changes: Partial<Preferences>): void {
  changed.value = { ...changed.value, ...changes };
}

export function prefer(changes: Partial<Preferences>): void {
  preview(changes);
  ask({ type: "prefer", preferences: changes }).catch(reportUnlessDisconnected);
}

export function togglePreference(name: "fullFile" | "wrap" | "byRisk"): void {
  prefer({ [name]: !preferences.value[name] });
}

function matches(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const isMatch = signal(list.matches);
  list.addEventListener("change", () => {
    isMatch.value = list.matches;
  });
  return isMatch;
}

const isNarrow = matches("(max-width: 1000px)");
/** Two panes in a narrow window are too small to read, so they are a choice for that window alone. */
const isSplitAnyway = signal(false);
export const isInline = computed(() => (isNarrow.value ? !isSplitAnyway.value : preferences.value.inline));

export function toggleInline(): void {
  if (isNarrow.value) isSplitAnyway.value = !isSplitAnyway.value;
  else prefer({ inline: !isInline.value });
}

const isSystemDark = matches("(prefers-color-scheme: dark)");
const systemTheme = computed(() => (isSystemDark.value ? "dark" : "light"));

export const theme = computed(() =>
  preferences.value.theme === "system" ? systemTheme.value : preferences.value.theme,
);

/** Toggling back to what the system has means following it again. */
export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  prefer({ theme: other === systemTheme.value ? "system" : other });
}
