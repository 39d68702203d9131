import type { editor } from "monaco-editor/editor";
import { diffLines } from "../../../src/core/diff.ts";
import { nameOf } from "../../../src/core/paths.ts";
import type { DiffDocument, Pane } from "./document.ts";
import type { Monaco } from "./load-monaco.ts";

/** What Monaco's view model has beyond its typings. The tests would notice if an upgrade took it away. */
interface ViewModel extends editor.IDiffEditorViewModel {
  ensureOriginalLineIsVisible(line: number, preference: number, transaction: undefined): void;
  ensureModifiedLineIsVisible(line: number, preference: number, transaction: undefined): void;
}
const FROM_CLOSER_SIDE = 0;

let modelCount = 0;

function textOf(lines: readonly string[]): string {
  return lines.length === 0 ? "" : `${lines.join("\n")}\n`;
}

/** One document in Monaco's terms, with its diff. */
export class Models {
  document: DiffDocument;
  readonly before: editor.ITextModel | null;
  readonly after: editor.ITextModel | null;
  /** Only where there are two panes. */
  readonly viewModel: ViewModel | null;

  constructor(monaco: Monaco, diffEditor: editor.IDiffEditor, document: DiffDocument) {
    // Monaco picks the language from the name in the URI, or else from the first line.
    const create = (lines: readonly string[] | null) => {
      const uri = monaco.Uri.from({
        scheme: "file",
        path: `/${++modelCount}/${nameOf(document.path).replace(/\p{Cs}/gu, "_")}`,
      });
      const model = lines && monaco.editor.createModel(textOf(lines), undefined, uri);
      // It would parse the whole file again at each batch of tokens.
      model?.updateOptions({
        bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false },
      });
      return model;
    };
    this.document = document;
    this.before = create(document.before);
    this.after = create(document.after);
    const [original, modified] = [this.before, this.after];
    this.viewModel = original && modified && (diffEditor.createViewModel({ original, modified }) as ViewModel);
  }

  /** Edits only the lines that differ, so that scrolling, selections and folds stay where they are. */
  update(document: DiffDocument): void {
    const [previous, next] = [this.document.after, document.after];
    this.document = document;
    if (!previous || !next) return;
    const edits = diffLines(previous, next).hunks.map(({ before, after }) => ({
      range: { startLineNumber: before.start + 1, startColumn: 1, endLineNumber: before.end + 1, endColumn: 1 },
      text: textOf(next.slice(after.start, after.end)),
    }));
    if (edits.length > 0) this.after?.applyEdits(edits);
  }

  /** Takes a line, counted from one, out of the folded context. */
  unfold(pane: Pane, line: number): void {
    if (pane === "before") this.viewModel?.ensureOriginalLineIsVisible(line, FROM_CLOSER_SIDE, undefined);
    else this.viewModel?.ensureModifiedLineIsVisible(line, FROM_CLOSER_SIDE, undefined);
  }

  dispose(): void {
    this.viewModel?.dispose();
    this.before?.dispose();
    this.after?.dispose();
  }
}
