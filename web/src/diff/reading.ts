import { LIMITS } from "../../../src/core/limits.ts";
import type { ListedFile, View } from "../../../src/core/listing.ts";
import type { Content, TextContent } from "../../../src/core/protocol.ts";
import { splitLines } from "../../../src/core/text.ts";
import { type Entry, hasBytes, sameContent, type Version } from "../../../src/core/version.ts";
import { contentOf } from "../state/content.ts";
import { formatSize } from "../ui/format.ts";
import type { DiffDocument } from "./document.ts";

/** Why a file is not drawn. */
export interface Undrawn {
  readonly title: string;
  readonly detail: string;
  /** It is only large, and the user may ask for it. */
  readonly onRequest?: boolean;
  /** There is more to see than this, so the file does not count as opened. */
  readonly unseen?: boolean;
}

/** One file of one view, ready to show: as a document, or with the reason that there is none. */
export interface Reading {
  readonly before: Entry;
  readonly after: Entry;
  readonly document: DiffDocument | null;
  readonly undrawn?: Undrawn;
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

export async function read(file: ListedFile, view: View, large: boolean): Promise<Reading> {
  const { path, disk: after } = file;
  const before = file[view]?.before ?? null;
  const load = (entry: Entry) => (hasBytes(entry) ? contentOf(path, entry.id, large) : null);
  const [old, now] = await Promise.all([load(before), load(after)]);
  const remarks = modeRemarks(before, after);
  const undrawn = whyUndrawn(file, before, old, now);
  if (undrawn) return { before, after, document: null, undrawn, remarks };

  if (before && old?.kind !== "text") remarks.push("The earlier version cannot be shown, so the whole file is.");
  if (old?.kind === "text" && now?.kind === "text" && before && after)
    remarks.push(...textRemarks(old, now, before, after));
  else if ([old, now].some((content) => content?.kind === "text" && content.text === ""))
    remarks.push("The file is empty.");
  const encoding = [now, old].find((content) => content?.kind === "text")?.encoding;
  if (encoding !== "UTF-8") remarks.push(`Read as ${encoding}.`);

  const linesOf = (content: Content | null) => (content?.kind === "text" ? splitLines(content.text) : null);
  const key = JSON.stringify([view, path, old?.kind === "text" && before?.id, now !== null]);
  return { before, after, document: { key, path, before: linesOf(old), after: linesOf(now) }, remarks };
}

function whyUndrawn(file: ListedFile, before: Entry, old: Content | null, now: Content | null): Undrawn | undefined {
  const after = file.disk;
  if (after?.mode === "opaque") return { title: "Not shown", detail: file.problem ?? "It cannot be read." };
  if (after?.mode === "repository" || (after === null && before?.mode === "repository")) {
    const commit = (entry: Entry) => (entry?.mode === "repository" ? entry.id.slice(0, 12) : "none");
    return { title: "Submodule or nested repository", detail: `Commit ${commit(before)} → ${commit(after)}` };
  }
  const sized = [old, now].filter((content) => content !== null && content.kind !== "missing");
  const sizes = sized.map(({ size }) => formatSize(size)).join(" → ");
  if (now?.kind === "missing" || sized.length === 0) {
    return { title: "Not shown", detail: "That version of the file is no longer available.", unseen: true };
  }
  if (sized.some(({ size }) => size > LIMITS.content)) {
    return { title: "Too large to draw", detail: `${sizes}. The limit is ${formatSize(LIMITS.content)}.` };
  }
  if ((now ?? old)?.kind === "binary") return { title: "Binary file", detail: sizes };
  if (sized.some(({ kind }) => kind === "large"))
    return { title: "Large file", detail: sizes, onRequest: true, unseen: true };
  return undefined;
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
