import { signal } from "@preact/signals";
import { LRUCache } from "lru-cache";
import type { editor, IPosition } from "monaco-editor/editor";
import type { Hunk, Range } from "../../../src/core/diff.ts";
import type { DiffDocument, Pane } from "./document.ts";
import { type CodeEditor, type DisplayOptions, Editors } from "./editors.ts";
import { addCommentGutter, linesOfSelection } from "./gutter.ts";
import { hunksOf } from "./hunks.ts";
import type { Monaco } from "./load-monaco.ts";
import { Models } from "./models.ts";
import { Zones } from "./zones.ts";

type ViewState = editor.IDiffEditorViewState & editor.ICodeEditorViewState;

/** Where the user left each document. */
export type ViewStates = Map<string, ViewState>;

/** The user has picked lines to comment on, or to ask about. */
export type OnLines = (pane: Pane, lines: Range, isQuestion?: boolean) => void;

/** One diff, in sight or out of it: which document the editors show, and where in it the user is. */
export class Surface {
  readonly zones: Zones;
  /** Where the right pane begins. */
  readonly split = signal(0);
  /** Monaco ran out of time, and marks the whole file as one change. */
  readonly gaveUp = signal(false);
  /** The changes that are drawn, and the document that they are of. */
  readonly drawn = signal<{ readonly document?: DiffDocument; readonly hunks: readonly Hunk[] }>({ hunks: [] });
  /** The cursor's line in the right pane, counted from zero. */
  readonly line = signal(0);
  /** The line there that the mouse was last on. */
  readonly pointed = signal(-1);
  /** Goes up whenever lines move on screen. */
  readonly layouts = signal(0);
  readonly #monaco: Monaco;
  readonly #editors: Editors;
  /** Disposal waits a turn, as the diff editor lets go of a model only then. */
  readonly #models = new LRUCache<string, Models>({ max: 4, dispose: (models) => setTimeout(() => models.dispose()) });
  readonly #container: HTMLElement;
  readonly #viewStates: ViewStates;
  readonly #marks: editor.IEditorDecorationsCollection[];
  #pane: Pane = "after";
  #options: DisplayOptions | undefined;
  #isInSight = false;

  constructor(monaco: Monaco, container: HTMLElement, viewStates: ViewStates, onLines: OnLines) {
    container.className = "surface spare";
    this.#container = container;
    this.#viewStates = viewStates;
    const editors = new Editors(monaco, container);
    this.#monaco = monaco;
    this.#editors = editors;
    this.zones = new Zones(editors, container);
    this.#marks = [editors.diff.getModifiedEditor(), editors.single].map((one) => one.createDecorationsCollection());
    for (const codeEditor of editors.all) {
      addCommentGutter(monaco, codeEditor, (lines, isQuestion) =>
        onLines(editors.paneOf(codeEditor), lines, isQuestion),
      );
      codeEditor.onDidFocusEditorWidget(() => {
        this.#pane = editors.paneOf(codeEditor);
      });
    }
    const left = editors.diff.getOriginalEditor();
    const measure = () => {
      this.split.value = left.getLayoutInfo().width;
    };
    measure();
    left.onDidLayoutChange(measure);
    editors.diff.onDidUpdateDiff(() => this.#markChanges());
    const right = editors.diff.getModifiedEditor();
    const moved = () => {
      this.layouts.value = this.layouts.peek() + 1;
    };
    for (const listen of [right.onDidScrollChange, right.onDidContentSizeChange, right.onDidLayoutChange])
      listen(moved);
    right.onMouseMove(({ target }) => {
      this.pointed.value = (target.position?.lineNumber ?? 0) - 1;
    });
    right.onDidChangeCursorPosition(({ position }) => {
      this.line.value = position.lineNumber - 1;
    });
  }

  /** That of the document that is drawn. */
  get key(): string | undefined {
    return this.#editors.models?.document.key;
  }

  get isSearching(): boolean {
    return this.#container.querySelector(".find-widget.visible") !== null;
  }

  isConfigured(options: DisplayOptions): boolean {
    return JSON.stringify(options) === JSON.stringify(this.#options);
  }

  configure(options: DisplayOptions): void {
    if (this.isConfigured(options)) return;
    this.#options = options;
    this.#editors.configure(options);
    this.zones.draw();
  }

  /** Computes a document's diff, unless the user is reading that file. */
  async prepare(document: DiffDocument): Promise<void> {
    if (!this.#isInSight || document.key !== this.key) await this.#modelsFor(document).viewModel?.waitForDiff();
  }

  #modelsFor(document: DiffDocument): Models {
    // Reading the key keeps what is on screen from being evicted.
    this.#models.get(this.key ?? "");
    const cached = this.#models.get(document.key);
    if (cached && isSameText(cached.document.after, document.after)) return cached;
    // Monaco must let go of models before they are disposed of.
    if (cached === this.#editors.models) this.#editors.set(null);
    const models = new Models(this.#monaco, this.#editors.diff, document);
    this.#models.set(document.key, models);
    return models;
  }

  show(document: DiffDocument | null): void {
    const editors = this.#editors;
    if (this.#isInSight && document && document.key === this.key) {
      editors.keepingScroll(() => editors.models?.update(document));
      this.#markChanges();
      return;
    }
    const hadFocus = this.#monaco.editor.getEditors().some((codeEditor) => codeEditor.hasTextFocus());
    this.#rememberPlace();
    this.#isInSight = true;
    this.#container.classList.remove("spare");
    this.draw(document);
    if (hadFocus) this.focus();
  }

  hide(): void {
    this.#rememberPlace();
    this.#isInSight = false;
    this.#container.classList.add("spare");
  }

  #rememberPlace(): void {
    if (this.#isInSight && this.key) this.#viewStates.set(this.key, this.#current.saveViewState() as ViewState);
  }

  /** At the place where the user left it, or else at its first change. */
  draw(document: DiffDocument | null): void {
    const editors = this.#editors;
    const models = document && this.#modelsFor(document);
    if (models !== editors.models) editors.set(models);
    // Cached models have the same text, but not the same document.
    if (document) models?.update(document);
    this.#pane = "after";
    this.#markChanges();
    if (!document) return;
    const state = this.#viewStates.get(document.key);
    this.zones.draw();
    if (state) this.#current.restoreViewState(state);
    else this.#goTo(this.#changes()[0]);
    this.line.value = (editors.main.getPosition()?.lineNumber ?? 1) - 1;
  }

  /** Resolves when what is on screen has its diff. */
  async settled(): Promise<void> {
    await this.#editors.models?.viewModel?.waitForDiff();
  }

  get #current(): editor.IStandaloneDiffEditor | editor.IStandaloneCodeEditor {
    return this.#editors.models?.viewModel ? this.#editors.diff : this.#editors.single;
  }

  get #focused(): CodeEditor {
    return this.#editors.editorOf(this.#editors.isInline ? "after" : this.#pane);
  }

  /** The whole of an added or deleted file, and in a diff the marks in the minimap. */
  #markChanges(): void {
    const { models, diff } = this.#editors;
    const isDeleted = models?.after === null;
    const mark = (first: number, last: number, deleted: boolean, options?: editor.IModelDecorationOptions) => {
      const color = { id: deleted ? "diffEditorOverview.removedForeground" : "diffEditorOverview.insertedForeground" };
      return {
        range: { startLineNumber: first, startColumn: 1, endLineNumber: last, endColumn: 1 },
        options: { minimap: { color, position: this.#monaco.editor.MinimapPosition.Gutter }, ...options },
      };
    };
    const changes = models?.viewModel ? (diff.getLineChanges() ?? []) : [];
    this.drawn.value = {
      document: models?.document,
      hunks: models ? hunksOf(changes, models.document, this.#editors.ignoresWhitespace) : [],
    };
    this.#marks[0]?.set(
      changes.map(({ modifiedStartLineNumber: first, modifiedEndLineNumber: last }) =>
        mark(first, last || first, last === 0),
      ),
    );
    const length =
      models?.viewModel || models?.document.isUnchanged
        ? 0
        : (models?.document[isDeleted ? "before" : "after"]?.length ?? 0);
    const className = isDeleted ? "whole-deleted" : "whole-added";
    this.#marks[1]?.set(
      length > 0 ? [mark(1, length, isDeleted, { isWholeLine: true, className, marginClassName: className })] : [],
    );
    const result = (
      diff as unknown as { getDiffComputationResult(): { quitEarly: boolean } | null }
    ).getDiffComputationResult();
    this.gaveUp.value = result?.quitEarly ?? false;
  }

  /** Where a hunk starts on screen, in pixels of the stage. `null` while it is out of sight. */
  placeOf({ before, after }: Hunk): { top: number; bottom: number; left: number; right: number } | null {
    const { diff, isInline } = this.#editors;
    const right = diff.getModifiedEditor();
    const { height, glyphMarginLeft, contentLeft, contentWidth, verticalScrollbarWidth } = right.getLayoutInfo();
    const gap = () =>
      isInline
        ? after.start && right.getBottomForLineNumber(after.start)
        : diff.getOriginalEditor().getTopForLineNumber(before.start + 1);
    const top = (after.end > after.start ? right.getTopForLineNumber(after.start + 1) : gap()) - right.getScrollTop();
    const bottom = after.end > after.start ? right.getBottomForLineNumber(after.end) - right.getScrollTop() : top + 20;
    const split = this.split.value;
    return bottom < 0 || top > height
      ? null
      : {
          top,
          bottom,
          left: split + glyphMarginLeft,
          right: split + contentLeft + contentWidth - verticalScrollbarWidth,
        };
  }

  /** Puts the cursor on a hunk, which the keys then act on. */
  select({ after }: Hunk): void {
    this.#goTo({ lineNumber: Math.max(1, after.end > after.start ? after.start + 1 : after.start), column: 1 });
  }

  /** Where each change begins in the right pane. */
  #changes(): IPosition[] {
    if (!this.#editors.models?.viewModel) return [{ lineNumber: 1, column: 1 }];
    return (this.#editors.diff.getLineChanges() ?? []).map(({ modifiedStartLineNumber, charChanges }) => {
      const first = charChanges?.[0];
      const column = first?.modifiedStartLineNumber === modifiedStartLineNumber ? first.modifiedStartColumn : 1;
      return { lineNumber: Math.max(1, modifiedStartLineNumber), column };
    });
  }

  #goTo(position: IPosition | undefined): void {
    if (!position) return;
    const { main } = this.#editors;
    main.setPosition(position);
    main.revealPositionInCenterIfOutsideViewport(position, this.#monaco.editor.ScrollType.Immediate);
  }

  stepChange(step: 1 | -1): void {
    const changes = this.#changes();
    const line = this.#editors.main.getPosition()?.lineNumber ?? 0;
    if (step > 0) this.#goTo(changes.find(({ lineNumber }) => lineNumber > line) ?? changes[0]);
    else this.#goTo(changes.findLast(({ lineNumber }) => lineNumber < line) ?? changes.at(-1));
    this.focus("after");
  }

  /** Returns false when no file is drawn. */
  focus(pane: Pane = this.#pane): boolean {
    if (!this.#editors.models) return false;
    const from = this.#focused;
    this.#pane = pane;
    const to = this.#focused;
    const position = from.getPosition();
    if (to !== from && position) {
      // The cursor crosses over at the same height.
      const top = from.getTopForLineNumber(position.lineNumber);
      let lineNumber = to.getVisibleRanges()[0]?.startLineNumber ?? 1;
      const last = to.getVisibleRanges().at(-1)?.endLineNumber ?? 1;
      while (lineNumber < last && to.getTopForLineNumber(lineNumber) < top) lineNumber++;
      to.setPosition({ lineNumber, column: 1 });
    }
    to.focus();
    return true;
  }

  find(): void {
    if (this.focus()) this.#focused.trigger("keyboard", "actions.find", null);
  }

  /** The cursor's line in the file as it is now, counted from one. */
  currentLine(): number {
    return this.#editors.main.getPosition()?.lineNumber ?? 1;
  }

  /** The selected lines, or the cursor's, in the pane that had the focus last. */
  selection(): { pane: Pane; lines: Range } | null {
    const selection = this.#editors.models && this.#focused.getSelection();
    return selection && { pane: this.#editors.paneOf(this.#focused), lines: linesOfSelection(selection) };
  }
}

function isSameText(a: readonly string[] | null, b: readonly string[] | null): boolean {
  return a?.length === b?.length && (a ?? []).every((line, index) => line === b?.[index]);
}
