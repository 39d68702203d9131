import type { editor } from "monaco-editor/editor";
import { CONTEXT_LINES, type Pane } from "./document.ts";
import type { Monaco } from "./load-monaco.ts";
import type { Models } from "./models.ts";

export type CodeEditor = editor.ICodeEditor;

export interface DisplayOptions {
  readonly theme: "light" | "dark";
  readonly inline: boolean;
  readonly fullFile: boolean;
  readonly wrap: boolean;
  readonly ignoreWhitespace: boolean;
}

/** Any update of the options without them takes them away. */
const PANE_LABELS = { originalAriaLabel: "Left pane", modifiedAriaLabel: "Right pane" };

const MINIMAP = { enabled: true, renderCharacters: false, maxColumn: 80 } as const;

const COMMON: editor.IEditorOptions = {
  readOnly: true,
  domReadOnly: true,
  automaticLayout: true,
  editContext: false,
  tabFocusMode: true,
  contextmenu: false,
  fontFamily: 'ui-monospace, "SF Mono", "JetBrains Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSize: 12.5,
  lineHeight: 20,
  lineNumbersMinChars: 6,
  lineDecorationsWidth: 18,
  glyphMargin: false,
  folding: false,
  guides: { indentation: false },
  matchBrackets: "never",
  renderFinalNewline: "off",
  renderLineHighlightOnlyWhenFocus: true,
  scrollBeyondLastLine: false,
  padding: { bottom: 40 },
  scrollbar: { verticalScrollbarSize: 10, horizontalScrollbarSize: 10 },
  find: { addExtraSpaceOnTop: false },
  // The default cuts lines off at 10,000 characters, which would hide changes.
  stopRenderingLineAfter: -1,
  unusualLineTerminators: "off",
};

/** Monaco's diff editor, and a plain one that gives an added or deleted file the full width. */
export class Editors {
  readonly diff: editor.IStandaloneDiffEditor;
  readonly single: editor.IStandaloneCodeEditor;
  models: Models | null = null;
  isInline = false;
  ignoresWhitespace = false;
  readonly #monaco: Monaco;
  readonly #hosts: Record<"diff" | "single", HTMLElement>;

  constructor(monaco: Monaco, container: HTMLElement) {
    const host = () => container.appendChild(Object.assign(document.createElement("div"), { className: "editor" }));
    this.#monaco = monaco;
    this.#hosts = { diff: host(), single: host() };
    this.single = monaco.editor.create(this.#hosts.single, {
      ...COMMON,
      model: null,
      minimap: MINIMAP,
      ariaLabel: "File",
    });
    this.diff = monaco.editor.createDiffEditor(this.#hosts.diff, {
      ...COMMON,
      useInlineViewWhenSpaceIsLimited: false,
      renderMarginRevertIcon: false,
      renderGutterMenu: false,
      maxFileSize: 0,
    });
    this.set(null);
  }

  get all(): CodeEditor[] {
    return [this.diff.getOriginalEditor(), this.diff.getModifiedEditor(), this.single];
  }

  /** The editor that scrolls and takes the keys unless the user chooses the other pane. */
  get main(): CodeEditor {
    return this.models?.viewModel ? this.diff.getModifiedEditor() : this.single;
  }

  editorOf(pane: Pane): CodeEditor {
    return pane === "before" && this.models?.viewModel ? this.diff.getOriginalEditor() : this.main;
  }

  paneOf(codeEditor: CodeEditor): Pane {
    return codeEditor.getModel() === this.models?.before ? "before" : "after";
  }

  set(models: Models | null): void {
    this.models = models;
    const isDiff = Boolean(models?.viewModel);
    // Hidden, not removed: an editor keeps its size, and need not lay out again.
    this.#hosts.diff.classList.toggle("unused", !isDiff);
    this.#hosts.single.classList.toggle("unused", isDiff || !models);
    this.diff.setModel(models?.viewModel ?? null);
    this.single.setModel(isDiff ? null : (models?.after ?? models?.before ?? null));
  }

  configure({ theme, inline, fullFile, wrap, ignoreWhitespace }: DisplayOptions): void {
    const wordWrap = wrap ? "on" : "off";
    this.isInline = inline;
    this.ignoresWhitespace = ignoreWhitespace;
    this.#monaco.editor.setTheme(`review-${theme}`);
    this.single.updateOptions({ wordWrap });
    this.diff.updateOptions({
      wordWrap,
      ...PANE_LABELS,
      renderSideBySide: !inline,
      ignoreTrimWhitespace: ignoreWhitespace,
      hideUnchangedRegions: { enabled: !fullFile, contextLineCount: CONTEXT_LINES, minimumLineCount: CONTEXT_LINES },
    });
    // The diff editor turns the minimap off at each update, and leaves the left pane unwrapped after inline mode.
    this.diff.getModifiedEditor().updateOptions({ minimap: MINIMAP, glyphMargin: true });
    if (!inline) this.diff.getOriginalEditor().updateOptions({ wordWrapOverride2: "inherit" });
  }

  /** Changes the text or the layout without moving the first line in sight. */
  keepingScroll(change: () => void): void {
    const { main } = this;
    const first = main.getScrollTop() > 0 ? main.getVisibleRanges()[0] : undefined;
    const offset = first ? main.getScrollTop() - main.getTopForLineNumber(first.startLineNumber) : 0;
    // A decoration moves with its line. This one does not stretch over text that is inserted before it.
    const stickiness = this.#monaco.editor.TrackedRangeStickiness.NeverGrowsWhenTypingAtEdges;
    const range = first?.setEndPosition(first.startLineNumber + 1, 1);
    const mark = main.createDecorationsCollection(range ? [{ range, options: { stickiness } }] : []);
    change();
    const line = mark.getRange(0)?.startLineNumber;
    mark.clear();
    if (line) main.setScrollTop(main.getTopForLineNumber(line) + offset);
  }
}
