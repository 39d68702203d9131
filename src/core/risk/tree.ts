import { cellsOf, clip } from "../cells.ts";
import type { Status } from "../listing.ts";
import { folderOf, nameOf } from "../paths.ts";
import { oneLine, plural, printablePath } from "../text.ts";
import { LEVEL_LABELS, type Level, type Risk } from "./assess.ts";

export type Tone = Level | "added" | "removed" | "dim" | "strong";

export interface TreeFile {
  readonly path: string;
  readonly from?: string;
  readonly status: Status;
  /** `null` where lines were not counted. */
  readonly added: number | null;
  readonly removed: number | null;
  readonly risk: Risk;
}

export interface Totals extends Readonly<Record<Level, number>> {
  readonly files: number;
  readonly added: number;
  readonly removed: number;
}

export interface Canvas {
  /** In terminal cells. No line is wider. */
  readonly width: number;
  /** Must add nothing that takes a cell. */
  readonly paint: (tone: Tone, text: string) => string;
}

export interface TreeOptions extends Canvas {
  readonly expanded: boolean;
  /** Those of the whole change, where `files` holds only a part of it. The last line then counts the others too. */
  readonly totals?: Totals;
}

type Span = readonly [text: string, tone?: Tone];

/** A folder's name ends in a slash, so a file that a folder replaced stays apart from it. */
interface Node {
  readonly children: Map<string, Node>;
  file?: TreeFile;
}

interface Row {
  readonly guide: string;
  readonly name: string;
  readonly file?: TreeFile;
}

const COMPACT_FILES = 8;
const LEVELS = ["high", "medium", "low"] as const;
const STATUS_LETTERS: Record<Status, string> = { added: "A", deleted: "D", modified: "M", renamed: "R" };
/** Cells. Counts are dropped rather than leave names less room than this, and guides rather than half of it. */
const NAME_ROOM = 22;
const REASON_ROOM = 12;
const USUAL_REASON = "credential added".length;

export function riskiestFirst(a: TreeFile, b: TreeFile): number {
  const size = ({ added, removed }: TreeFile) => (added ?? 0) + (removed ?? 0);
  return b.risk.score - a.risk.score || size(b) - size(a) || (a.path < b.path ? -1 : 1);
}

export function totalsOf(files: readonly TreeFile[]): Totals {
  const totals = { files: files.length, high: 0, medium: 0, low: 0, added: 0, removed: 0 };
  for (const { risk, added, removed } of files) {
    totals[risk.level]++;
    totals.added += added ?? 0;
    totals.removed += removed ?? 0;
  }
  return totals;
}

/** `12 files · 1 HIGH · 3 MED · 8 LOW · +410 −96`, or as much of it as fits. */
export function drawTotal(totals: Totals, canvas: Canvas): string {
  return drawSummary([plural(totals.files, "file"), "strong"], totals, canvas);
}

/** One row a file under its folders, the riskiest first. */
export function drawTree(files: readonly TreeFile[], options: TreeOptions): string[] {
  const ranked = files.toSorted(riskiestFirst);
  // A line that stands for one file would take the room of that file.
  const shown = options.expanded || files.length <= COMPACT_FILES + 1 ? ranked : ranked.slice(0, COMPACT_FILES);
  const lines = drawRows(rowsOf(shown), options);

  const rest = { ...(options.totals ?? totalsOf(files)) };
  const drawn = totalsOf(shown);
  for (const key of ["files", "added", "removed", ...LEVELS] as const) rest[key] -= drawn[key];
  if (rest.files > 0) lines.push(drawSummary([`… ${plural(rest.files, "more file")}`, "dim"], rest, options));
  return lines;
}

function drawSummary(title: Span, totals: Totals, canvas: Canvas): string {
  const parts: Span[][] = LEVELS.filter((level) => totals[level] > 0).map((level) => [
    [`${totals[level].toLocaleString("en")} ${LEVEL_LABELS[level]}`, level],
  ]);
  if (totals.added + totals.removed > 0) {
    parts.push([[signed("+", totals.added), "added"], [" "], [signed("−", totals.removed), "removed"]]);
  }
  const spans = [title];
  for (const part of parts) {
    const longer: Span[] = [[" · ", "dim"], ...part];
    if (cellsOf([...spans, ...longer].map(([text]) => text).join("")) > canvas.width) break;
    spans.push(...longer);
  }
  return drawLine(spans, canvas);
}

function signed(sign: string, count: number | null): string {
  return count === null ? "" : sign + count.toLocaleString("en");
}

/** Keeps the order of `files`: a folder stands where its first file does. */
function rowsOf(files: readonly TreeFile[]): Row[] {
  const root: Node = { children: new Map() };
  for (const file of files) {
    let node = root;
    for (const name of file.path.match(/[^/]+\/?/g) ?? []) {
      const child = node.children.get(name) ?? { children: new Map() };
      node.children.set(name, child);
      node = child;
    }
    node.file = file;
  }

  const rows: Row[] = [];
  const visit = (parent: Node, indent: string) => {
    let left = parent.children.size;
    for (let [name, node] of parent.children) {
      while (node.children.size === 1) {
        const [[childName, child]] = [...node.children] as [[string, Node]];
        name += childName;
        node = child;
      }
      const [branch, below] = parent === root ? ["", ""] : --left > 0 ? ["├─ ", "│  "] : ["└─ ", "   "];
      rows.push({ guide: indent + branch, name: printablePath(name), file: node.file });
      visit(node, indent + below);
    }
  };
  visit(root, "");
  return rows;
}

function drawRows(rows: readonly Row[], canvas: Canvas): string[] {
  const { width } = canvas;
  const widest = (cells: (row: Row) => number) => rows.reduce((most, row) => Math.max(most, cells(row)), 0);
  const countsOf = ({ file }: Row) => [signed("+", file?.added || null), signed("−", file?.removed || null)] as const;
  const names = widest((row) => row.guide.length + cellsOf(row.name));
  const added = widest((row) => countsOf(row)[0].length);
  const removed = widest((row) => countsOf(row)[1].length);

  // Columns give way in this order: the reason, the status with the counts, the guides, the name, the level.
  const levelCells = "  HIGH".length;
  const detailCells = "  M".length + (added && added + 1) + (removed && removed + 1);
  const detailed = width - levelCells - detailCells >= Math.min(names, NAME_ROOM);
  const spare = width - levelCells - (detailed ? detailCells : 0);
  // One long name does not take every row's reason away.
  const besideReasons = spare - 2 - USUAL_REASON;
  const nameRoom = Math.max(0, Math.min(names, detailed && besideReasons >= NAME_ROOM ? besideReasons : spare));
  const reasonRoom = detailed ? width - nameRoom - levelCells - detailCells - 2 : 0;

  return rows.map((row) => {
    const { file } = row;
    const room = file ? nameRoom : width;
    const guide = row.guide.slice(0, Math.max(0, nameRoom - Math.min(cellsOf(row.name), NAME_ROOM / 2)));
    const name = clipName(row.name, room - guide.length);
    if (!file) return drawLine([[guide + name, "dim"]], canvas);

    const { level } = file.risk;
    const folderEnd = name.lastIndexOf("/") + 1;
    const spans: Span[] = [
      [guide + name.slice(0, folderEnd), "dim"],
      [name.slice(folderEnd), level === "high" ? "strong" : undefined],
      [" ".repeat(room && Math.max(0, room - guide.length - cellsOf(name)) + 2)],
      [LEVEL_LABELS[level], level],
    ];
    if (!detailed) return drawLine(spans, canvas);

    const [plus, minus] = countsOf(row);
    spans.push([" ".repeat(levelCells - LEVEL_LABELS[level].length)], [STATUS_LETTERS[file.status], "dim"]);
    if (added) spans.push([" ".repeat(1 + added - plus.length)], [plus, "added"]);
    if (removed) spans.push([" ".repeat(1 + removed - minus.length)], [minus, "removed"]);
    if (reasonRoom >= REASON_ROOM) spans.push(["  "], [noteOf(file), level === "low" ? "dim" : undefined]);
    return drawLine(spans, canvas);
  });
}

/** Folders are cut before the file's name is, and that keeps its extension. */
function clipName(name: string, room: number): string {
  const own = name.slice(name.lastIndexOf("/", name.length - 2) + 1);
  return cellsOf(own) + 2 <= room ? clip(name, room, cellsOf(own) + 1) : clip(own, room, Math.floor(room / 2));
}

function noteOf({ path, from, risk }: TreeFile): string {
  const reason = oneLine(risk.reasons[0] ?? "");
  if (from === undefined) return reason;
  return `${reason} · from ${printablePath(folderOf(from) === folderOf(path) ? nameOf(from) : from)}`;
}

/** Every line passes through here, so no slip in the layout can make one too wide. */
function drawLine(spans: readonly Span[], { width, paint }: Canvas): string {
  let line = "";
  let room = width;
  for (const [text, tone] of spans) {
    const fitted = clip(text, room);
    room -= cellsOf(fitted);
    line += tone && fitted ? paint(tone, fitted) : fitted;
    if (fitted !== text) break;
  }
  return line.trimEnd();
}
