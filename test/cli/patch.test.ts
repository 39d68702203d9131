import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { fromPatch } from "../../src/cli/patch/read.ts";
import { writePatch } from "../../src/cli/patch/write.ts";
import { UNKNOWN_LINE } from "../../src/core/proposal.ts";
import { Intake } from "../../src/review/proposal/intake.ts";
import { ChangeReader } from "../../src/review/views/change-reader.ts";
import { StateFolder } from "../../src/workspace/state-folder.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { numbered, SEEDED, workspace } from "../support/scratch.ts";

const OLD = numbered(40);
const NEW = OLD.replace("line 5", "édit 5").replace("line 30\n", "");
const MOVED = numbered(20, "moved");

/** Reads patches in `place`. `files` has both versions of each file, and `again` is the patch written from those. */
async function readerIn({ repo, state }) {
  const folder = new StateFolder(state);
  const opened = await Workspace.open(repo.root, folder, null);
  onTestFinished(() => opened.close());
  const { blobs, turnStore } = new ChangeReader(opened, folder);
  return async (patch, from = "") => {
    const { changes, excerpts } = await fromPatch(Buffer.from(patch), from, new Intake(opened, turnStore), folder);
    const textOf = async (path, entry) => entry && String(await blobs.bytes(path, entry.id, "stored"));
    const files = {};
    for (const { path, before, after } of changes)
      files[path] = [await textOf(path, before), await textOf(path, after)];
    return { files, changes, excerpts, again: async () => (await writePatch(changes, excerpts, blobs, folder)).patch };
  };
}

function apply({ repo, folder }, patch, ...options) {
  writeFileSync(join(folder, "again.patch"), patch);
  repo.git("apply", ...options, "../again.patch");
}

/** Staged, so that `git diff --cached` has all of it. */
function everyKind() {
  const place = workspace({ "src/a b.txt": OLD, "was.txt": MOVED, gone: "bye", "run.sh": "x\n", "p.bin": "\0one" });
  const { root } = place.repo.write({
    "src/a b.txt": NEW,
    "was.txt": null,
    "ünï/now.txt": `${MOVED}more\n`,
    gone: null,
    empty: "",
    "p.bin": "\0two",
  });
  chmodSync(join(root, "run.sh"), 0o755);
  symlinkSync("run.sh", join(root, "link"));
  place.repo.git("add", "-A");
  return place;
}
const EVERY_KIND = {
  "src/a b.txt": [OLD, NEW],
  "was.txt": [MOVED, null],
  "ünï/now.txt": [null, `${MOVED}more\n`],
  gone: ["bye", null],
  empty: [null, ""],
  "run.sh": ["x\n", "x\n"],
  "p.bin": ["\0one", "\0two"],
  link: [null, "run.sh"],
};

test.each([
  ["as git prints it", []],
  ["without the binary's data", ["--no-binary"]],
  ["without prefixes", ["--no-prefix"]],
  ["with mnemonic prefixes", ["--src-prefix=c/", "--dst-prefix=i/"]],
  ["in colour", ["--color=always"]],
  ["without context", ["-U0"]],
  ["after a diffstat", ["--stat", "-p"]],
  ["saved with CRLF", [], (text) => text.replaceAll("\n", "\r\n")],
  ["saved with a byte order mark", [], (text) => `\ufeff${text}`],
  ["saved by PowerShell", [], (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["with its last line break trimmed", [], (text) => text.trimEnd()],
  ["in a Markdown fence", [], (text) => `Here it is:\n\n\`\`\`diff\n${text}\`\`\`\n`],
])("a git diff %s gives whole files, and a patch that git applies", async (_, options, save = (text) => text) => {
  const place = everyKind();
  const { repo } = place;
  const flags = options[0] === "--no-binary" ? [] : ["--binary", ...options];
  const { files, again } = await (await readerIn(place))(save(repo.output("diff", "--cached", "-M", ...flags)));
  expect(files).toEqual(EVERY_KIND);
  const tree = repo.git("write-tree");
  repo.git("reset", "-q", "--hard");
  apply(place, await again(), "--index");
  expect(repo.git("write-tree")).toBe(tree);
});

test.each([
  ["not applied yet", "HEAD"],
  ["already applied", "."],
])("in a copy that lacks its blobs, a patch that is %s is read against the disk", async (_, version) => {
  const { repo } = everyKind();
  const patch = repo.output("diff", "--cached", "-M", "--binary");
  if (version === "HEAD") repo.git("reset", "-q", "--hard");
  const copy = workspace(null);
  cpSync(repo.root, copy.repo.root, { recursive: true, verbatimSymlinks: true, filter: (at) => !at.endsWith(".git") });
  expect(await (await readerIn(copy))(patch)).toMatchObject({ files: EVERY_KIND, excerpts: [] });
});

test("a format-patch series is one change, whatever its messages say", async () => {
  const place = workspace({ a: OLD });
  const { repo } = place;
  repo.write({ a: NEW, brief: "1\n" }).commit("First\n\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-no\n+diff");
  repo.write({ a: null, b: `${NEW}- \n`, brief: null }).commit("Second");
  const patch = repo.output("format-patch", "--stdout", "-M", "-2");
  const expected = { a: [OLD, null], b: [null, `${NEW}- \n`] };
  expect((await (await readerIn(place))(patch)).files).toEqual(expected);
  expect((await (await readerIn(workspace({ a: OLD })))(patch)).files).toEqual(expected);
});

test("diff -u and diff -ruN name the files that are here, from the current folder", async () => {
  const place = workspace({ "sub/a": OLD, "sub/gone": "bye\n" });
  const { repo, folder } = place;
  repo.write({ "../old/a": OLD, "../old/gone": "bye\n", "../new/a": NEW, "../new/added": "hi\n", "sub/a.new": NEW });
  const diff = (cwd, ...args) => spawnSync("diff", args, { cwd }).stdout;
  const read = await readerIn(place);
  expect((await read(diff(join(repo.root, "sub"), "-u", "a", "a.new"), "sub")).files).toEqual({ "sub/a": [OLD, NEW] });
  expect((await read(diff(folder, "-ruN", "old", "new"), "sub")).files).toEqual({
    "sub/a": [OLD, NEW],
    "sub/added": [null, "hi\n"],
    "sub/gone": ["bye\n", null],
  });
});

test("a patch of a CRLF file in Latin-1 keeps its bytes", async () => {
  const bytes = (text) => Buffer.from(text.replaceAll("\n", "\r\n"), "latin1");
  const place = workspace({ a: bytes(OLD) });
  const repo = place.repo.write({ a: bytes(NEW) });
  const { again } = await (await readerIn(place))(spawnSync("git", ["diff"], { cwd: repo.root }).stdout);
  repo.git("checkout", "a");
  apply(place, await again());
  expect(readFileSync(join(repo.root, "a"))).toEqual(bytes(NEW));
});

test("a patch whose base is not here shows its hunks at their lines, and fits the real file again", async () => {
  const place = workspace({ a: OLD });
  const { files, excerpts, again } = await (await readerIn(workspace({ a: "other\n" })))(
    place.repo.write({ a: NEW }).output("diff"),
  );
  const lines = files.a[1].split("\n");
  expect([excerpts, lines[0], lines[4], lines[15], lines[29]]).toEqual([
    ["a"],
    UNKNOWN_LINE,
    "édit 5",
    UNKNOWN_LINE,
    "line 31",
  ]);
  place.repo.git("checkout", "a");
  apply(place, await again());
  expect(place.repo.read("a")).toBe(NEW);
});

test("any two texts come back from their patch, applied or not", async () => {
  const place = workspace({});
  const read = await readerIn(place);
  const line = fc.constantFrom("a\n", "b\n", "\n", "-- \n", "++ b/x\n", "@@ -1 +1 @@\n", "c\r\n", "é\n", "\\ x\n");
  const text = fc
    .tuple(fc.array(line, { maxLength: 12 }), fc.constantFrom("", "end"))
    .map((parts) => parts.flat().join(""));
  const property = fc.asyncProperty(text, text, fc.boolean(), async (before, after, isApplied) => {
    fc.pre(before !== after);
    place.repo.write({ "../a/f": before, "../b/f": after, f: isApplied ? after : before });
    const { stdout } = spawnSync("git", ["diff", "--no-index", "--no-prefix", "a/f", "b/f"], { cwd: place.folder });
    expect((await read(stdout)).files).toEqual({ f: [before, after] });
  });
  await fc.assert(property, { ...SEEDED, numRuns: 150 });
});

const hunk = (name) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-1\n+2\n`;

test.each([
  ["prose", "Looks good to me\n", /not a unified diff/],
  ["blank lines", "\n\n", /is empty/],
  ["a diff that changes nothing", hunk("a").replace("+2", "+1"), /is empty/],
  ["a path with ..", hunk("../a"), /outside the workspace/],
  ["an absolute path", hunk("x").replace(/[ab]\/x/g, "/elsewhere/x"), /outside the workspace/],
  ["a path in .git", hunk(".git/config"), /in \.git/],
  ["a rename from outside", "diff --git a/../x b/y\nrename from ../x\nrename to y\n", /outside the workspace/],
  ["a hunk that is cut short", "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n-1\n", /damaged/],
  ["a hunk without numbers", "--- a/a\n+++ b/a\n@@\n-1\n+2\n", /damaged|not a unified diff/],
  ["a diff that ends after a header", "diff --git a/a b/a\nindex 1234567..89abcde 100644\n", /hunks are missing/],
  ["diff -r without -N", `Only in new: b\n${hunk("a")}`, /diff -ruN/],
  ["a submodule's log", `${hunk("a")}Submodule lib 1234567..89abcde:\n  > More\n`, /submodule=short/],
  ["colour over colour", `\x1b[1m${hunk("a").replace("+2", "\x1b[32m+2\x1b[31m\x1b[m")}`, /--no-color/],
  ["a merge's combined diff", "diff --cc a\n", /combined diff/],
])("%s is refused with its cause", async (_, patch, cause) => {
  await expect((await readerIn(workspace({ a: "1\n" })))(patch)).rejects.toThrow(cause);
});
