import type { editor } from "monaco-editor/editor";

// These go with the colours in ui/theme.css. `tokens` are those that Monaco's own leave too faint on a changed line.
const PALETTES = {
  light: {
    base: "vs",
    page: "#ffffff",
    panel: "#f6f7f9",
    line: "#e1e4e9",
    muted: "#5b6575",
    added: "#1f9d55",
    deleted: "#e5484d",
    tokens: { comment: "0a6b1d", number: "066b46", type: "0b6670" },
  },
  dark: {
    base: "vs-dark",
    page: "#15171c",
    panel: "#1b1e24",
    line: "#2c313a",
    muted: "#8f98a8",
    added: "#3fb970",
    deleted: "#f2555a",
    tokens: { comment: "86b575", keyword: "78b4ea" },
  },
} as const;

export function defineThemes(api: typeof editor): void {
  for (const [name, { base, page, panel, line, muted, added, deleted, tokens }] of Object.entries(PALETTES)) {
    api.defineTheme(`review-${name}`, {
      base,
      inherit: true,
      rules: Object.entries(tokens).map(([token, foreground]) => ({ token, foreground })),
      colors: {
        "editor.background": page,
        "editor.lineHighlightBorder": `${muted}40`,
        // An outline, since a fill would cover the colour of a changed word.
        "editor.wordHighlightBackground": "#00000000",
        "editor.wordHighlightBorder": `${muted}70`,
        "editorLineNumber.foreground": muted,
        "editorWidget.background": panel,
        "editorOverviewRuler.border": line,
        "scrollbar.shadow": "#00000000",
        "diffEditor.border": line,
        "diffEditor.diagonalFill": `${line}c0`,
        "diffEditor.insertedLineBackground": `${added}1c`,
        "diffEditor.insertedTextBackground": `${added}30`,
        "diffEditor.removedLineBackground": `${deleted}1c`,
        "diffEditor.removedTextBackground": `${deleted}30`,
        "diffEditor.unchangedRegionBackground": panel,
        "diffEditor.unchangedRegionForeground": muted,
        "diffEditor.unchangedRegionShadow": "#00000000",
        "diffEditor.unchangedCodeBackground": "#00000000",
        "diffEditorOverview.insertedForeground": `${added}b0`,
        "diffEditorOverview.removedForeground": `${deleted}b0`,
      },
    });
  }
}
