import { quoteOf } from "../../../src/core/anchor.ts";
import type { Range } from "../../../src/core/diff.ts";
import { sideIn } from "../../../src/core/listing.ts";
import type { Pane } from "../diff/document.ts";
import { presented, surface } from "../diff/presenter.ts";
import { showInfo } from "../state/toasts.ts";
import { startComment } from "./comments.ts";

// Opening a comment box on what is on screen.

export function commentOnLines(pane: Pane, range: Range, isQuestion = false): void {
  const shown = presented.value;
  const lines = shown?.document?.[pane];
  const blob = shown?.[pane]?.id;
  if (!shown || !lines || !blob) return;
  if (lines.length === 0) {
    commentOnFile();
    return;
  }
  const end = Math.min(range.end, lines.length);
  const start = Math.min(range.start, end - 1);
  const side = sideIn(shown.view, pane);
  startComment(
    { path: shown.path, lines: { side, start, end, blob, quote: quoteOf(lines, { start, end }) } },
    isQuestion,
  );
}

export function commentOnFile(): void {
  if (presented.value) startComment({ path: presented.value.path });
  else showInfo("There is no file to comment on. Press r for a note on the whole review.");
}

export function commentAtCursor(isQuestion = false): void {
  const selection = surface.value?.selection();
  if (selection) commentOnLines(selection.pane, selection.lines, isQuestion);
  else commentOnFile();
}
