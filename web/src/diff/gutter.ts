import type { editor, Selection } from "monaco-editor/editor";
import type { Range } from "../../../src/core/diff.ts";
import type { CodeEditor } from "./editors.ts";
import type { Monaco } from "./load-monaco.ts";

/** A selection that ends at the start of a line does not include that line. */
export function linesOfSelection({ startLineNumber, endLineNumber, endColumn }: Selection): Range {
  const end = endColumn === 1 && endLineNumber > startLineNumber ? endLineNumber - 1 : endLineNumber;
  return { start: startLineNumber - 1, end };
}

/** Shows + on the hovered line's number. A click there, or a drag, asks for a comment, and a right click for a question. */
export function addCommentGutter(
  monaco: Monaco,
  codeEditor: CodeEditor,
  onLines: (lines: Range, isQuestion?: boolean) => void,
): void {
  const { GUTTER_LINE_NUMBERS, GUTTER_LINE_DECORATIONS, CONTENT_TEXT, CONTENT_EMPTY } = monaco.editor.MouseTargetType;
  const plus = codeEditor.createDecorationsCollection();
  let hovered: number | undefined;
  let selectedBefore: Range | undefined;
  let isPressed = false;

  const hover = (line: number | undefined) => {
    if (line === hovered) return;
    hovered = line;
    const range = line && { startLineNumber: line, startColumn: 1, endLineNumber: line, endColumn: 1 };
    plus.set(range ? [{ range, options: { lineNumberClassName: "add-comment" } }] : []);
  };
  const lineAt = (target: editor.IMouseTarget) => {
    const isOnLine = [GUTTER_LINE_NUMBERS, GUTTER_LINE_DECORATIONS, CONTENT_TEXT, CONTENT_EMPTY].includes(target.type);
    const line = isOnLine ? target.position?.lineNumber : undefined;
    // The model's last line is the empty one after the final newline.
    return line === codeEditor.getModel()?.getLineCount() ? undefined : line;
  };
  const selected = () => {
    const selection = codeEditor.getSelection();
    return selection ? linesOfSelection(selection) : undefined;
  };

  codeEditor.onMouseMove(({ target }) => hover(lineAt(target)));
  codeEditor.onMouseLeave(() => hover(undefined));
  codeEditor.onDidChangeModel(() => hover(undefined));
  // Monaco selects the pressed line before it reports the press.
  const noteSelection = () => {
    selectedBefore = selected();
  };
  codeEditor.getContainerDomNode().addEventListener("pointerdown", noteSelection, { capture: true });
  codeEditor.onMouseDown(({ target, event }) => {
    isPressed = event.leftButton && target.type === GUTTER_LINE_NUMBERS && lineAt(target) !== undefined;
  });
  codeEditor.onContextMenu(({ target, event }) => {
    const line = lineAt(target);
    if (line === undefined) return;
    event.preventDefault();
    const isSelected = selectedBefore && selectedBefore.start < line && line <= selectedBefore.end;
    onLines((isSelected && selectedBefore) || { start: line - 1, end: line }, true);
  });
  codeEditor.onMouseUp(() => {
    const lines = selected();
    if (!isPressed || !lines) return;
    isPressed = false;
    const isClick = lines.end - lines.start === 1;
    const range =
      isClick && selectedBefore && selectedBefore.start <= lines.start && lines.end <= selectedBefore.end
        ? selectedBefore
        : lines;
    codeEditor.setPosition({ lineNumber: range.end, column: 1 });
    onLines(range);
  });
}
