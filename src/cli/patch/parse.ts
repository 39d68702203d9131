import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Version } from "../../core/version.ts";
import { modeOfDigits } from "../../workspace/git-format.ts";

/** One file's part of a patch. */
export interface FilePatch {
  /** What it may be called, the likeliest first. Only git's names start from the repository's root. */
  readonly names: readonly string[];
  readonly isGit: boolean;
  /** The file that it is renamed or copied from. */
  readonly source?: { readonly path: string; readonly isCopy: boolean };
  readonly isCreate: boolean;
  readonly isDelete: boolean;
  readonly modes: readonly [before?: Version["mode"], after?: Version["mode"]];
  /** The blob ids, which may be abbreviated. */
  readonly ids: readonly [before?: string, after?: string];
  /** Their lines are bytes, one in each character. */
  readonly hunks: StructuredPatchHunk[];
  /** For a binary file, git's data for it, which is empty without `--binary`. */
  readonly binary?: string;
}

const NOTHING = "/dev/null";
/** `diff -N` dates a file that is not there to the epoch, in the local time. */
const EPOCH = /^(1970-01-01|1969-12-31) /;

const INCOMPLETE: [RegExp, string][] = [
  [/^diff --(cc|combined) /m, "That is the combined diff of a merge. Give a diff against one parent."],
  [/^Only in .+: /m, "The diff only names some files, without their lines. Make it with diff -ruN."],
  [/^Submodule .+ \w+\.\.+\w+/m, "The diff only describes a submodule's change. Make it with --submodule=short."],
];
const COLOUR = "\x1b\\[[\\d;]*m";
const IN_COLOUR = new RegExp(`^${COLOUR}(diff|---) `, "m");
/** Git starts a colour only at the start of a line, or right after another. */
const OWN_COLOUR = new RegExp(`^${COLOUR}[+-].*(?<!${COLOUR})\x1b\\[[\\d;]+m`, "m");

function withoutColour(text: string): string {
  if (OWN_COLOUR.test(text)) throw new Error("The diff is in colour, and so are its files. Make it with --no-color.");
  return stripVTControlCharacters(text);
}

export function parse(input: Buffer): FilePatch[] {
  if (input.length > LIMITS.patch) throw new Error(`The patch is larger than ${LIMITS.patch / 2 ** 20} MiB.`);
  // Windows PowerShell writes UTF-16.
  const bytes = input.toString("hex", 0, 2) === "fffe" ? Buffer.from(input.toString("utf16le")) : input;
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  let text = bytes.toString(encoding).replace(/^(\ufeff|\xef\xbb\xbf)/, "");
  if (text.trim() === "") throw new Error("The diff is empty.");
  if (IN_COLOUR.test(text)) text = withoutColour(text);
  if (/^\+\+\+ [^\n]*\r\n@@|^diff --git [^\n]*\r\n/m.test(text)) text = text.replaceAll("\r\n", "\n");
  // The mail around each commit of `git format-patch` may have lines that look like a diff's.
  text = text.replace(/^From [0-9a-f]{40,64} .*?(?=^diff --git )/gms, "").replace(/^-- ?\n\d+\.\d+.*$/gm, "");
  for (const [pattern, cause] of INCOMPLETE) if (pattern.test(text)) throw new Error(cause);

  const files = text.split(/(?<=^|\n)(?=diff --git )/).flatMap((section) => {
    try {
      const parts = parsePatch(section).map((part) => ({
        ...part,
        hunks: part.hunks.map((hunk) => inBytes(hunk, encoding)),
      }));
      return parts.flatMap((part) => (part.isGit ? fromGit(part, section) : fromDiff(part)));
    } catch (cause) {
      const where = /^diff --git .*/.exec(section)?.[0];
      throw new Error(`The patch is damaged${where ? ` after "${where}"` : ""}: ${messageOf(cause).slice(0, 200)}`, {
        cause,
      });
    }
  });
  // `diff -r` names binary files outside any file's part.
  const binaries = /^diff --git /m.test(text) ? [] : [...text.matchAll(/^Binary files (.+) and (.+) differ$/gm)];
  files.push(...binaries.map(([, before = "", after = ""]) => ({ ...plainFile(before, after), binary: "" })));
  if (files.length === 0) throw new Error("The input is not a unified diff, as git diff or diff -u prints it.");
  if (encoding === "utf8") return files;
  // One file's lines are not UTF-8, but the names may be.
  const named = (name: string) => {
    const raw = Buffer.from(name, "latin1");
    return isUtf8(raw) && raw.toString("latin1") === name ? String(raw) : name;
  };
  return files.map(({ names, source, ...rest }) => ({
    ...rest,
    names: names.map(named),
    source: source && { ...source, path: named(source.path) },
  }));
}

function inBytes(hunk: StructuredPatchHunk, encoding: BufferEncoding): StructuredPatchHunk {
  if (Number.isNaN(hunk.oldStart)) throw new Error("a hunk has no line numbers.");
  return { ...hunk, lines: hunk.lines.map((line) => Buffer.from(line || " ", encoding).toString("latin1")) };
}

function plainFile(before: string, after: string): FilePatch {
  const [isCreate, isDelete] = [before === NOTHING, after === NOTHING];
  return { names: namesOf(before, after), isGit: false, isCreate, isDelete, modes: [], ids: [], hunks: [] };
}

function namesOf(before: string, after: string): string[] {
  const [a = "", b = ""] = [before, after].map((name) => name.replace(/^(\.\/)+/, ""));
  if (a === b) return [a];
  const rest = (name: string) => name.slice(name.indexOf("/") + 1);
  if (/^[^/]+\//.test(a) && /^[^/]+\//.test(b) && rest(a) === rest(b))
    return /^[a-z12]\//.test(b) ? [rest(b)] : [rest(b), b, a];
  const names = [b.replace(/^b\//, ""), a.replace(/^a\//, "")].filter((name) => name !== NOTHING);
  // `x.new` is a copy of `x`.
  return names[1] && names[0]?.startsWith(names[1]) ? names.reverse() : names;
}

function fromDiff({ oldFileName, newFileName, oldHeader, newHeader, hunks }: StructuredPatch): FilePatch | [] {
  if (hunks.length === 0) return [];
  if (oldFileName === undefined || newFileName === undefined)
    throw new Error("a hunk has no --- and +++ lines before it.");
  const file = plainFile(oldFileName, newFileName);
  const isAbsent = (date = "", side: "oldLines" | "newLines") =>
    EPOCH.test(date) && hunks.every((hunk) => hunk[side] === 0);
  return {
    ...file,
    isCreate: file.isCreate || isAbsent(oldHeader, "oldLines"),
    isDelete: file.isDelete || isAbsent(newHeader, "newLines"),
    hunks,
  };
}

function fromGit(part: StructuredPatch, section: string): FilePatch {
  const { hunks, isRename, isCopy = false, isCreate = false, isDelete = false } = part;
  const [head = ""] = section.split(/^(?=--- |GIT binary patch)/m);
  const [, before, after, mode] = /^index (\w+)\.\.(\w+)(?: (\d+))?/m.exec(head) ?? [];
  const modeOf = (digits = mode) => (digits === undefined ? undefined : modeOfDigits(digits));
  const binary =
    /^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:.+\n)+\n?)+/m.exec(section)?.[0] ??
    (part.isBinary ? "" : undefined);
  const modes = [modeOf(part.oldMode), modeOf(part.newMode)] as const;
  const file = { isGit: true, isCreate, isDelete, modes, ids: [before, after] as const, hunks, binary };
  const isEmptyFile = /^(e69de29|473a0f4)/.test(after ?? "");
  const needsLines =
    before === undefined ? !(isRename || isCopy || isCreate || part.newMode) : !(isCreate && isEmptyFile);
  if (needsLines && !isDelete && hunks.length === 0 && binary === undefined) throw new Error("its hunks are missing.");
  if (isRename || isCopy) {
    // From the head alone, the names come with a/ and b/ whatever the patch has.
    const [{ oldFileName = "", newFileName = "" } = {}] = parsePatch(head);
    return { ...file, names: [newFileName.slice(2)], source: { path: oldFileName.slice(2), isCopy } };
  }
  // Where one side is /dev/null or there are no hunks, only the first line tells whether names have a prefix.
  const both = /^diff --git (.*)/.exec(head)?.[1] ?? "";
  const middle = (both.length - 1) / 2;
  const isHalved = both[middle] === " " && (isCreate || isDelete || hunks.length === 0);
  const [{ oldFileName = "", newFileName = "" } = {}] = isHalved
    ? parsePatch(`--- ${both.slice(0, middle)}\n+++ ${both.slice(middle + 1)}`)
    : [part];
  return { ...file, names: namesOf(oldFileName, newFileName) };
}
