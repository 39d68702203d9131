import type { EntryRenderOptions, Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import * as v from "valibot";
import { clip } from "../core/cells.ts";
import { drawTotal, drawTree, riskiestFirst, type Tone, type TreeFile, totalsOf } from "../core/risk/tree.ts";
import { oneLine, plural, printablePath } from "../core/text.ts";

/** A card is in the session for good, so it keeps only its riskiest files. */
const FILES_KEPT = 200;
const UNSEEN_SHOWN = 3;

const Count = v.nullable(v.number());
const Card = v.object({
  version: v.literal(1),
  title: v.string(),
  files: v.array(
    v.object({
      path: v.string(),
      from: v.optional(v.string()),
      status: v.picklist(["added", "deleted", "modified", "renamed"]),
      added: Count,
      removed: Count,
      risk: v.object({ score: v.number(), level: v.picklist(["low", "medium", "high"]), reasons: v.array(v.string()) }),
    }),
  ),
  totals: v.object(v.entriesFromList(["files", "high", "medium", "low", "added", "removed"], v.number())),
  /** Files that the agent's edit or write tool touched, and that no diff shows. */
  unseen: v.array(v.string()),
  /** Files that showed up only because git stopped ignoring them. */
  unignored: v.number(),
});
export type Card = v.InferOutput<typeof Card>;

const COLOURS: Record<Tone, ThemeColor> = {
  high: "error",
  medium: "warning",
  low: "success",
  added: "toolDiffAdded",
  removed: "toolDiffRemoved",
  dim: "muted",
  strong: "text",
};

export function makeCard(title: string, files: readonly TreeFile[], unseen: string[] = [], unignored = 0): Card {
  const riskiest = files.toSorted(riskiestFirst).slice(0, FILES_KEPT);
  const kept = riskiest.map((file) => ({ ...file, risk: { ...file.risk, reasons: file.risk.reasons.slice(0, 1) } }));
  return { version: 1, title, files: kept, totals: totalsOf(files), unseen, unignored };
}

/** No line is wider than `width`, which would crash pi. A card that cannot be read has no lines. */
export function drawCard(card: unknown, { expanded }: EntryRenderOptions, theme: Theme, width: number): string[] {
  if (!v.is(Card, card) || width < 3) return [];
  const paint = (tone: Tone, text: string) =>
    theme.fg(COLOURS[tone], tone === "high" || tone === "strong" ? theme.bold(text) : text);
  const canvas = { width: width - 2, paint };
  const line = (tone: Tone, text: string) => paint(tone, clip(text, canvas.width));
  const { title, files, totals, unseen, unignored } = card;
  const named = expanded || unseen.length <= UNSEEN_SHOWN + 1 ? unseen : unseen.slice(0, UNSEEN_SHOWN);
  const tree = drawTree(files, { ...canvas, expanded, totals });
  return [
    line("strong", oneLine(title)),
    ...tree,
    ...named.map((path) => {
      const why = ` (${/^(\/|\w:)/.test(path) ? "outside the project" : "git-ignored"}, in no diff)`;
      return line(
        "medium",
        `! ${clip(printablePath(path), Math.max(12, canvas.width - why.length - 2), canvas.width)}${why}`,
      );
    }),
    ...(unignored > 0 ? [line("medium", `! ${plural(unignored, "file")} no longer git-ignored`)] : []),
    ...(named.length < unseen.length
      ? [line("medium", `! … and ${unseen.length - named.length} more in no diff`)]
      : []),
    ...(totals.files > 0 ? [drawTotal(totals, canvas)] : []),
  ].map((text) => ` ${text}`);
}
