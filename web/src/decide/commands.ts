import { computed } from "@preact/signals";
import type { Hunk } from "../../../src/core/diff.ts";
import { describeConflicts } from "../../../src/core/feedback.ts";
import { versionsToMark } from "../../../src/core/listing.ts";
import { folderOf, isInside } from "../../../src/core/paths.ts";
import type { Choice, Command, FileVersion, History } from "../../../src/core/protocol.ts";
import { plural, printablePath } from "../../../src/core/text.ts";
import { presented, surface } from "../diff/presenter.ts";
import { neighbour } from "../files/tree.ts";
import { ask } from "../state/host.ts";
import { goToFile, isInView, matchingFiles, selectedPath, switchView, tab } from "../state/navigation.ts";
import { baseline, history, opened, pendingFiles } from "../state/review.ts";
import { showError, showInfo } from "../state/toasts.ts";
import { currentHunk, powers } from "./hunks.ts";

let isBusy = false;

/** One at a time, so that an impatient second press never acts on what the first brings on screen. */
async function decide(
  command: Command & { type: "accept" | "revert" | "undo" | "apply-suggestion" },
): Promise<boolean> {
  if (isBusy) return false;
  isBusy = true;
  try {
    const { conflicts } = await ask(command);
    if (conflicts.length > 0) showError(describeConflicts(conflicts));
    return conflicts.length === 0;
  } catch (error) {
    showError(error);
    return false;
  } finally {
    isBusy = false;
  }
}

function accept(files: FileVersion[], part?: Choice): Promise<boolean> {
  return decide({
    type: "accept",
    baseline: baseline.value?.id ?? "",
    upstream: baseline.value?.upstream,
    files,
    part,
  });
}

/** Acts on the file as it is on screen, and moves on to the next if that leaves nothing of it in the view. */
async function onShown(act: (choice: Choice) => Promise<boolean>, hunks?: readonly Hunk[]): Promise<void> {
  const shown = presented.value;
  if (!shown || shown.path !== selectedPath.value) return;
  const { path, from, before, after } = shown;
  const next = neighbour(1);
  if (
    !(await act({ path, from, before, after, hunks: hunks && [...hunks] })) ||
    selectedPath.value !== path ||
    isInView(path)
  )
    return;
  if (next && next.file.path !== path && next.view === tab.value) goToFile(next.file.path);
  else switchView(tab.value);
}

export async function acceptFile(): Promise<void> {
  if (!powers.value.accept) return;
  await onShown(({ path, from, after }) =>
    accept([{ path, entry: after }, ...(from === undefined ? [] : [{ path: from, entry: null }])]),
  );
}

export async function acceptHunk(hunk = currentHunk.value): Promise<void> {
  if (hunk && powers.value.accept) await onShown((choice) => accept([], choice), [hunk]);
}

/** The files that the tree lists under it, so neither generated ones nor those that the filter hides. The root has only its own. */
export function acceptFolder(folder: string): Promise<void> {
  const isUnder = (path: string) => (folder === "" ? folderOf(path) === "" : isInside(folder, path));
  return acceptAll(matchingFiles.value.filter(({ path, generated }) => !generated && isUnder(path)));
}

/** Like Finish review, it marks each file as it was last on screen. */
export async function acceptAll(inside = pendingFiles.value): Promise<void> {
  if (tab.value !== "reviewed" || inside.length === 0) return;
  if (await accept(inside.flatMap((file) => versionsToMark(file, opened.value))))
    showInfo(`Accepted ${plural(inside.length, "file")}.`);
}

export async function revert(files: Choice[]): Promise<boolean> {
  const [{ path, hunks }] = files as [Choice];
  const what =
    files.length > 1
      ? plural(files.length, "file")
      : `${hunks ? `${plural(hunks.length, "hunk")} of ` : ""}${printablePath(path)}`;
  const isDone = await decide({ type: "revert", files });
  if (isDone) showInfo(`Reverted ${what}. Press u to undo.`);
  return isDone;
}

/** Without hunks, the whole file. */
export async function revertShown(hunks?: readonly Hunk[]): Promise<void> {
  if (powers.value.revert) await onShown((choice) => revert([choice]), hunks);
}

export async function revertHunk(hunk = currentHunk.value): Promise<void> {
  if (hunk) await revertShown([hunk]);
}

export async function applySuggestion(id: string): Promise<void> {
  const { path, after: shown } = presented.value ?? {};
  if (path === undefined || !shown || !(await decide({ type: "apply-suggestion", id, path, shown }))) return;
  showInfo("Applied the suggestion. Press u to undo.");
}

export type ListedAction = History["actions"][number];

export const lastAction = computed(() => history.value.actions.findLast(({ isUndone }) => !isUndone));

export function describeAction({ kind, files, path }: ListedAction): string {
  if (kind === "finish" || kind === "restart") return kind === "finish" ? "the finished review" : "the new baseline";
  return `the ${kind} ${kind === "suggestion" ? "in" : kind === "proposal" ? "for" : "of"} ${files === 1 && path !== undefined ? printablePath(path) : plural(files, "file")}`;
}

export async function undo(action = lastAction.value): Promise<void> {
  if (!action || !(await decide({ type: "undo", id: action.id }))) return;
  showInfo(`Undid ${describeAction(action)}.`);
  if (action.path !== undefined && action.files === 1 && tab.value === "reviewed") goToFile(action.path);
}

export function openInEditor(): void {
  const path = presented.value?.path;
  if (path !== undefined)
    ask({ type: "open-in-editor", path, line: surface.value?.currentLine() ?? 1 }).catch(showError);
}
