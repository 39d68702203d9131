import { imageTypeOf } from "../../../src/core/file-kinds.ts";
import { LIMITS } from "../../../src/core/limits.ts";
import { afterOf, type IndexMark, type ListedFile, type View } from "../../../src/core/listing.ts";
import type { Content, TextContent } from "../../../src/core/protocol.ts";
import { plural, splitLines } from "../../../src/core/text.ts";
import { type Entry, hasBytes, sameContent, sameEntry, type Version } from "../../../src/core/version.ts";
import { contentOf } from "../state/content.ts";
import { formatSize } from "../ui/format.ts";
import type { DiffDocument, Pane } from "./document.ts";

/** Why a file is not drawn. */
export interface Undrawn {
  readonly title: string;
  readonly detail: string;
  /** It is only large, and the user may ask for it. */
  readonly onRequest?: boolean;
  /** There is more to see than this, so the file does not count as opened. */
  readonly unseen?: boolean;
}

export interface Picture {
  readonly url: string;
  readonly size: number;
}

/** One file of one view, ready to show: as a document, or with the reason that there is none. */
export interface Reading {
  readonly before: Entry;
  readonly after: Entry;
  readonly document: DiffDocument | null;
  readonly undrawn?: Undrawn;
  /** A browser cannot draw its longest line in one piece. */
  readonly mustWrap?: boolean;
  /** An SVG has both these and a document. */
  readonly pictures?: Readonly<Record<Pane, Picture | null>>;
  /** Changes that lines cannot show. */
  readonly remarks: readonly string[];
}

const MODE_NAMES: Record<Version["mode"], string> = {
  file: "regular file",
  executable: "executable file",
  symlink: "symbolic link",
  repository: "repository",
  opaque: "unreadable",
};

const INDEX_REMARKS: Record<IndexMark, string> = {
  conflicted: "This file has a merge conflict that is not marked as resolved.",
  staged: "What is staged is neither HEAD nor the disk, so a commit would take something else. See git diff --cached.",
};

export async function read(file: ListedFile, view: View, large: boolean): Promise<Reading> {
  const { path } = file;
  const { before = null, from = path } = file[view] ?? {};
  const after = afterOf(file, view);
  const imageType = imageTypeOf(path);
  // An image costs little to draw, whatever its size.
  const isWhole = large || (imageType !== undefined && !imageType.includes("svg"));
  const load = (at: string, entry: Entry) => (hasBytes(entry) ? contentOf(at, entry.id, isWhole) : null);
  const [old, now] = await Promise.all([load(from, before), load(path, after)]);
  const remarks = [
    ...(file.index && view !== "upstream" ? [INDEX_REMARKS[file.index]] : []),
    ...modeRemarks(before, after),
  ];
  const pictures = { before: pictureOf(from, before, old), after: pictureOf(path, after, now) };
  const hasPicture = (now ? pictures.after : pictures.before) !== null;
  const reading = { before, after, document: null, remarks, pictures: hasPicture ? pictures : undefined };
  if (hasPicture && (now ?? old)?.kind === "binary") {
    if (before && !pictures.before) remarks.push("The earlier version cannot be shown.");
    return reading;
  }
  const undrawn = whyUndrawn(file, before, after, old, now);
  if (undrawn) return { ...reading, undrawn };

  const linesOf = (content: Content | null) => (content?.kind === "text" ? splitLines(content.text) : null);
  // A file that is caught empty in the middle of a save is another document, so that its folds and place come back.
  const key = JSON.stringify([
    view,
    path,
    old?.kind === "text" && before?.id,
    now && now.kind === "text" && now.size > 0,
  ]);
  const document = {
    key,
    path,
    isUnchanged: view === "open",
    before: view === "open" ? null : linesOf(old),
    after: linesOf(now),
  };
  const longest = Math.max(longestOf(document.before), longestOf(document.after));
  const mustWrap = longest > LIMITS.lineAtOnce;
  if (mustWrap && !large) {
    const detail = `${formatSizes(sizesOf(old, now))}, with a line of ${plural(longest, "character")}.`;
    return { ...reading, undrawn: { title: "Very long lines", detail, onRequest: true, unseen: true } };
  }

  if (before && old?.kind !== "text") remarks.push("The earlier version cannot be shown, so the whole file is.");
  if (old?.kind === "text" && now?.kind === "text" && before && after)
    remarks.push(...textRemarks(old, now, before, after));
  else if ([old, now].some((content) => content?.kind === "text" && content.text === ""))
    remarks.push("The file is empty.");
  if (from !== path && sameEntry(before, after)) remarks.push("Renamed, and otherwise unchanged.");
  const encoding = [now, old].find((content) => content?.kind === "text")?.encoding;
  if (encoding !== "UTF-8") remarks.push(`Read as ${encoding}.`);
  return { ...reading, document, mustWrap };
}

/** In an `img` element, an SVG runs no script and loads nothing. */
function pictureOf(path: string, entry: Entry, content: Content | null): Picture | null {
  const type = imageTypeOf(path);
  if (type === undefined || entry?.mode === "symlink") return null;
  if (content?.kind === "binary") return { url: `data:${type};base64,${content.base64}`, size: content.size };
  if (content?.kind !== "text" || !type.includes("svg")) return null;
  return { url: `data:${type};charset=utf-8,${encodeURIComponent(content.text)}`, size: content.size };
}

function sizesOf(...contents: (Content | null)[]): number[] {
  return contents.flatMap((content) => (content && content.kind !== "missing" ? content.size : []));
}

function formatSizes(sizes: readonly number[]): string {
  return sizes.map(formatSize).join(" → ");
}

function whyUndrawn(
  file: ListedFile,
  before: Entry,
  after: Entry,
  old: Content | null,
  now: Content | null,
): Undrawn | undefined {
  if ((after ?? before)?.mode === "opaque")
    return { title: "Not shown", detail: file.problem ?? "Its content is not at hand." };
  if (after?.mode === "repository" || (after === null && before?.mode === "repository")) {
    const commit = (entry: Entry) => (entry?.mode === "repository" ? entry.id.slice(0, 12) : "none");
    const files = after ? "Its changed files are listed under its name." : "Its files went with it.";
    return { title: "Submodule or nested repository", detail: `Commit ${commit(before)} → ${commit(after)}. ${files}` };
  }
  const sizes = sizesOf(old, now);
  if (now?.kind === "missing" || sizes.length === 0) {
    return { title: "Not shown", detail: "That version of the file is no longer available.", unseen: true };
  }
  if (sizes.some((size) => size > LIMITS.content)) {
    return { title: "Too large to draw", detail: `${formatSizes(sizes)}. The limit is ${formatSize(LIMITS.content)}.` };
  }
  if ((now ?? old)?.kind === "binary") return { title: "Binary file", detail: formatSizes(sizes) };
  if (old?.kind === "large" || now?.kind === "large")
    return { title: "Large file", detail: formatSizes(sizes), onRequest: true, unseen: true };
  return undefined;
}

function longestOf(lines: readonly string[] | null): number {
  return lines?.reduce((most, line) => Math.max(most, line.length), 0) ?? 0;
}

function modeRemarks(before: Entry, after: Entry): string[] {
  if (before && after && before.mode !== after.mode)
    return [`Mode: ${MODE_NAMES[before.mode]} → ${MODE_NAMES[after.mode]}.`];
  const mode = (after ?? before)?.mode;
  if (mode === "symlink") return ["A symbolic link. Its target is shown as text, and not followed."];
  return mode === "executable" && before === null ? ["The file is executable."] : [];
}

function textRemarks(old: TextContent, now: TextContent, before: Version, after: Version): string[] {
  const endsLine = ({ text }: TextContent) => text === "" || text.endsWith("\n");
  // Where git converts line ends, the committed form and the one on disk differ without anyone changing them.
  const isConverted = after.cleanId !== undefined && before.cleanId === undefined;
  const endsDiffer = old.lineEnds && now.lineEnds && old.lineEnds !== now.lineEnds && !isConverted;
  const remarks = [
    endsDiffer && `Line endings: ${old.lineEnds} → ${now.lineEnds}.`,
    old.encoding !== now.encoding && `Encoding: ${old.encoding} → ${now.encoding}.`,
    old.bom !== now.bom && `Byte order mark ${now.bom ? "added" : "removed"}.`,
    endsLine(old) !== endsLine(now) && `Final newline ${endsLine(now) ? "added" : "removed"}.`,
  ].filter((remark) => typeof remark === "string");
  const isUnexplained = remarks.length === 0 && old.text === now.text && !sameContent(before, after);
  return isUnexplained
    ? ["The text is the same, but its bytes differ, for instance in which lines end in CRLF."]
    : remarks;
}
