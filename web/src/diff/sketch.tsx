import { diffLines, lengthOf } from "../../../src/core/diff.ts";
import { plural } from "../../../src/core/text.ts";
import { CONTEXT_LINES, type DiffDocument, PANES, type Pane } from "./document.ts";
import "./sketch.css";

/** More than a screen holds. */
const ROWS = 80;

/** A line's index in each pane that has one, or a number of folded lines. */
type Row = (Partial<Record<Pane, number>> & { readonly isChange?: true }) | number;

function* rowsOf(before: readonly string[], after: readonly string[]): Generator<Row> {
  const at = { before: 0, after: 0 };
  function* unchanged(count: number, shownFirst: number, shownLast: number): Generator<Row> {
    const folded = count - shownFirst - shownLast;
    for (let line = 0; line < count; line++) {
      if (line === shownFirst && folded >= CONTEXT_LINES) {
        yield folded;
        line += folded - 1;
      } else yield { before: at.before + line, after: at.after + line };
    }
  }
  for (const [index, hunk] of diffLines(before, after).hunks.entries()) {
    yield* unchanged(hunk.before.start - at.before, index === 0 ? 0 : CONTEXT_LINES, CONTEXT_LINES);
    for (let line = 0; line < Math.max(lengthOf(hunk.before), lengthOf(hunk.after)); line++) {
      const lineIn = (pane: Pane) => (line < lengthOf(hunk[pane]) ? hunk[pane].start + line : undefined);
      yield { before: lineIn("before"), after: lineIn("after"), isChange: true };
    }
    [at.before, at.after] = [hunk.before.end, hunk.after.end];
  }
  yield* unchanged(before.length - at.before, CONTEXT_LINES, 0);
}

/** The first screen of a diff as plain text, where Monaco will draw it. Monaco takes half a second or more to start. */
export function Sketch({ document }: { document: DiffDocument }) {
  const rows: Row[] = [];
  for (const row of rowsOf(document.before ?? [], document.after ?? [])) if (rows.push(row) === ROWS) break;
  const draw = (row: Row, pane: Pane) => {
    if (typeof row === "number") return <div class="fold">{plural(row, "hidden line")}</div>;
    const line = row[pane];
    if (line === undefined) return <div />;
    return (
      <div data-line={line + 1}>
        <span class={row.isChange && !document.isUnchanged ? "change" : ""}>
          {document[pane]?.[line]?.slice(0, 400)}
        </span>
      </div>
    );
  };
  return (
    <div class="sketch">
      {PANES.filter((pane) => document[pane]).map((pane) => (
        <div key={pane} class={pane}>
          {rows.map((row) => draw(row, pane))}
        </div>
      ))}
    </div>
  );
}
