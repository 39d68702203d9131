import { computed, signal } from "@preact/signals";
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

export function togglePreference(name: "inline" | "fullFile" | "wrap" | "byRisk"): void {
  prefer({ [name]: !preferences.value[name] });
}

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = signal<"light" | "dark">(darkQuery.matches ? "dark" : "light");
darkQuery.addEventListener("change", ({ matches }) => {
  systemTheme.value = matches ? "dark" : "light";
});

export const theme = computed(() =>
  preferences.value.theme === "system" ? systemTheme.value : preferences.value.theme,
);

/** Toggling back to what the system has means following it again. */
export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  prefer({ theme: other === systemTheme.value ? "system" : other });
}
