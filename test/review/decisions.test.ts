import * as fs from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines } from "../../src/core/diff.ts";
import { splitLines } from "../../src/core/text.ts";
import { withOrigin } from "../support/remote.ts";
import { openReview } from "../support/review.ts";
import { numbered, SEEDED, workspace } from "../support/scratch.ts";

const TEXT = numbered(30);
const edit = (...lines) => lines.reduce((all, line) => all.replace(`line ${line}\n`, `edit ${line}\n`), TEXT);
const hunksOf = async (page, path, view) => diffLines(...(await page.texts(path, view)).map(splitLines)).hunks;

/** Every path under the root, with its permissions and its bytes. */
function stateOf({ root }) {
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  return names.sort().map((name) => {
    const stats = fs.lstatSync(join(root, name));
    const read = stats.isSymbolicLink() ? fs.readlinkSync : fs.readFileSync;
    return [name, stats.mode.toString(8), stats.isDirectory() || read(join(root, name), "hex")];
  });
}

const WAYS_TO_SAVE = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  (text) => Buffer.from(text.replaceAll("\n", "\r")),
  (text) => Buffer.from(text.replaceAll("b\n", "b\r\n")),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text, "latin1"),
];

test("accepting some hunks and reverting the rest settles any file; undo restores its bytes; a replay agrees", async () => {
  const lines = fc.array(fc.constantFrom("a", "b", "", "  c", "café"), { minLength: 1, maxLength: 9 });
  const property = fc.asyncProperty(
    lines,
    lines,
    fc.nat(WAYS_TO_SAVE.length - 1),
    fc.boolean(),
    fc.array(fc.boolean(), { minLength: 40 }),
    async (a, b, way, isOpen, coins) => {
      const saved = (all) => WAYS_TO_SAVE[way](`${["first", ...all].join("\n")}${isOpen ? "." : "\n"}`);
      const place = workspace({ file: saved(a) });
      place.repo.write({ file: saved(b) });
      const start = stateOf(place.repo);
      const page = await openReview(place);
      const tosses = coins[Symbol.iterator]();
      let [steps, accepts] = [0, 0];
      for (; page.paths().length > 0; steps++) {
        const all = await hunksOf(page, "file");
        const hunks = [tosses.next().value ? all[0] : all.at(-1)];
        const isAccepted = tosses.next().value;
        accepts += Number(isAccepted);
        expect(await (isAccepted ? page.accept("file", hunks) : page.revert(page.choice("file", hunks)))).toEqual({
          conflicts: [],
        });
        expect(steps).toBeLessThan(20);
      }
      if (accepts === 0) expect(fs.readFileSync(join(place.repo.root, "file"))).toEqual(saved(a));
      await page.review.close();
      const replayed = await openReview(place, page.log);
      expect([replayed.summary.history, replayed.paths(), replayed.paths("settled")]).toEqual([
        page.summary.history,
        [],
        page.paths("settled"),
      ]);
      while (steps-- > 0) expect(await replayed.undo()).toEqual({ conflicts: [] });
      expect(stateOf(place.repo)).toEqual(start);
      const { reviewed, head } = replayed.files.get("file") ?? {};
      expect(reviewed?.before).toEqual(head?.before);
      await replayed.review.close();
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 60 });
});

test("a revert of every kind of change is exact, and so is its undo from a new log", async () => {
  const odd = ["-dash", 'qu"ote', "new\nline", "日本語", "__proto__"];
  const place = workspace({
    ...Object.fromEntries(odd.map((name) => [name, `${name}\r\n`])),
    ...{
      binary: Buffer.of(0, 1, 255),
      gone: "gone",
      moved: TEXT,
      run: "run",
      "dir/a": "a",
      file: "file",
      private: "1",
    },
  });
  const { repo } = place;
  const at = (path) => join(repo.root, path);
  fs.symlinkSync("binary", at("link"));
  fs.chmodSync(at("private"), 0o600);
  repo.commit();
  const before = stateOf(repo);
  repo.write({ gone: null, moved: null, dir: null, file: null, link: null });
  repo.write({
    ...Object.fromEntries(odd.map((name) => [name, "2"])),
    binary: Buffer.of(0, 2),
    "new/deep/moved": edit(3),
  });
  repo.write({ dir: "now a file", "file/inside": "now a folder", added: "new", private: "2" });
  fs.symlinkSync("/nowhere", at("link"));
  fs.chmodSync(at("run"), 0o755);
  fs.chmodSync(at("added"), 0o640);
  const after = stateOf(repo);
  const page = await openReview(place);
  expect(await page.revert(...page.paths())).toEqual({ conflicts: [] });
  expect([stateOf(repo), page.paths(), page.files.get("gone").decision]).toEqual([before, [], "reverted"]);
  await page.review.close();
  const later = await openReview(place);
  expect(await later.undo()).toEqual({ conflicts: [] });
  expect(stateOf(repo)).toEqual(after);
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is reverted", async () => {
  const place = workspace();
  const file = Buffer.concat([Buffer.from(`${place.repo.root}/caf`), Buffer.of(0xe9)]);
  fs.writeFileSync(file, "1\n");
  place.repo.commit();
  fs.writeFileSync(file, "2\n");
  await (await openReview(place)).revert("caf\udce9");
  expect(fs.readFileSync(file, "utf8")).toBe("1\n");
});

test.each(["true", "input"])(
  "under autocrlf=%s, hunks and files go back with the line ends that they had",
  async (setting) => {
    const crlf = (text) => text.replaceAll("\n", "\r\n");
    const place = workspace();
    place.repo.git("config", "core.autocrlf", setting);
    place.repo
      .write({ a: crlf(TEXT) })
      .commit()
      .write({ a: crlf(edit(3, 20)) });
    const page = await openReview(place);
    await page.revert(page.choice("a", (await hunksOf(page, "a")).slice(1)));
    expect(place.repo.read("a")).toBe(crlf(edit(3)));
    await page.revert("a");
    expect([place.repo.read("a"), page.paths()]).toEqual([crlf(TEXT), []]);
  },
);

test("a file that changed since it was shown is a conflict, for a revert and an undo, and nothing is written", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  const { repo } = place;
  repo.write({ a: "2\n", b: "2\n" });
  const page = await openReview(place);
  repo.write({ b: "3\n" });
  expect([await page.revert("a", "b"), repo.read("a")]).toEqual([{ conflicts: ["b"] }, "2\n"]);
  await page.review.rescan();
  await page.revert("a", "b");
  repo.write({ a: "4\n" });
  expect([await page.undo(), repo.read("b")]).toEqual([{ conflicts: ["a"] }, "1\n"]);
});

test("a write that fails puts back the others, and none goes through a symlink", async () => {
  const place = workspace({ a: "1\n", "z/b": "1\n", ".gitignore": "" });
  const { repo } = place;
  repo.write({ a: "2\n", z: null, "../outside/keep": "", added: "new\n" });
  fs.symlinkSync("../outside", join(repo.root, "z"));
  const before = stateOf(repo);
  const page = await openReview(place);
  await expect(page.revert("a", "added", "z/b")).rejects.toThrow(
    "Cannot write z/b (z is a symlink). Nothing was changed.",
  );
  expect([stateOf(repo), fs.readdirSync(join(place.folder, "outside"))]).toEqual([before, ["keep"]]);
  expect((await openReview(place)).summary.history.actions).toEqual([]);
  for (const path of ["../outside/x", ".git/config", "unlisted"]) {
    await expect(page.revert({ ...page.choice("a"), path })).rejects.toThrow(/outside the workspace|not part of/);
  }
});

test("nothing is overwritten unless it can be stored first", async () => {
  const place = workspace({ a: "1\n", huge: "1\n" });
  place.repo.write({ a: "2\n", huge: Buffer.alloc(17 * 2 ** 20), "../state/undo.git/objects": "a file in its place" });
  const page = await openReview(place);
  await expect(page.revert("huge")).rejects.toThrow("too large");
  await expect(page.revert("a")).rejects.toThrow(/Cannot write to .*state/);
  expect(place.repo.read("a")).toBe("2\n");
});

test("an accepted file shows only later edits, in a later sitting too, and the round goes on", async () => {
  const place = workspace({ a: TEXT, b: TEXT });
  place.repo.write({ a: edit(3), b: null, moved: edit(3, 20) });
  const page = await openReview(place);
  const { id } = page.summary.baseline;
  await page.accept("a");
  await page.accept("moved", (await hunksOf(page, "moved")).slice(0, 1));
  expect([page.paths(), page.files.get("a").decision, page.summary.baseline]).toMatchObject([
    ["moved"],
    "accepted",
    { id, checkpointAt: null },
  ]);
  place.repo.write({ a: edit(3, 9) }).commit();
  const later = await openReview(place, page.log);
  expect([await later.texts("a"), await later.texts("moved")]).toEqual([
    [edit(3), edit(3, 9)],
    [edit(3), edit(3, 20)],
  ]);
  expect([later.files.get("moved").reviewed.from, later.summary.history.rounds]).toEqual(["b", []]);
});

test("reverting reviewed work in vs HEAD does not bring it back as pending, and its undo does not either", async () => {
  const page = await openReview(workspace({ a: TEXT }));
  await page.change({ a: edit(3) });
  await page.finish();
  await page.change({ a: edit(3, 20) });
  await page.revert(page.choice("a", (await hunksOf(page, "a", "head")).slice(0, 1), "head"));
  expect(await page.texts("a")).toEqual([TEXT, edit(20)]);
  await page.undo();
  expect(await page.texts("a")).toEqual([edit(3), edit(3, 20)]);
});

test("after a pull, a revert leaves upstream's change, and the next feedback alone tells of it", async () => {
  const { origin, ...place } = withOrigin({ a: TEXT, b: "1\n" });
  const page = await openReview(place);
  place.repo.write({ a: edit(20, 25), b: "2\n", added: "new\n" }).commit();
  origin.write({ a: edit(2) }).commit();
  place.repo.git("pull", "--rebase");
  await page.review.rescan();
  await page.revert(page.choice("a", (await hunksOf(page, "a")).slice(1)));
  await page.revert("a", "added");
  await page.revert("b");
  await page.undo();
  expect(place.repo.read("a")).toBe(edit(2));
  for (const _ of [1, 2]) await page.finish();
  expect(page.delivered).toEqual([
    "I reverted these changes on purpose. Do not put them back.\n- a:25 (the change at these lines)\n- a (the changes in it)\n- added (removed again)",
  ]);
});

test("undoing a finish brings back its files and its comments, after a restart and after later accepts", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  const page = await openReview(place);
  await page.change({ a: "2\n" });
  await page.comment("a", 1, "Why?");
  await page.finish();
  await page.change({ b: "2\n" });
  await page.accept("b");
  await page.review.close();
  const later = await openReview(place, page.log);
  await later.ask({ type: "undo", id: later.summary.history.rounds[0].id });
  expect([later.paths(), later.summary.threads, later.summary.history.rounds]).toMatchObject([
    ["a"],
    [{ number: 1, text: "Why?" }],
    [],
  ]);
  await later.undo();
  expect(later.paths()).toEqual(["a", "b"]);
});

test("any two of rounds, revisions, actions and the disk compare, and a bad revision is named", async () => {
  const place = workspace({ a: "0\n" });
  const page = await openReview(place);
  await page.change({ a: "1\n", b: "1\n" });
  await page.accept("b");
  await page.comment("a", 1, "First");
  await page.finish();
  place.repo.commit().git("branch", "old", "HEAD~1");
  await page.change({ a: "2\n" });
  await page.finish();
  await page.change({ a: "3\n" });
  const { rounds, actions } = page.summary.history;
  const edges = (kind, { id }) => ["before", "after"].map((edge) => ({ kind, id, edge }));
  const shown = async (...points) => {
    await page.ask({ type: "compare", points });
    return Promise.all(page.paths("picked").map(async (path) => [path, ...(await page.texts(path, "picked"))]));
  };
  expect(await shown(...edges("round", rounds[0]))).toEqual([
    ["a", "0\n", "1\n"],
    ["b", null, "1\n"],
  ]);
  expect(page.summary.comparison.threads).toMatchObject([{ text: "First" }]);
  expect(await shown(...edges("round", rounds[1]))).toEqual([["a", "1\n", "2\n"]]);
  expect(await shown(...edges("action", actions[0]))).toEqual([["b", null, "1\n"]]);
  expect(await shown({ kind: "disk" }, { kind: "revision", name: "old" })).toEqual([
    ["a", "3\n", "0\n"],
    ["b", "1\n", null],
  ]);
  expect(await shown(edges("round", rounds[1])[1], { kind: "disk" })).toEqual([["a", "2\n", "3\n"]]);
  await expect(shown({ kind: "revision", name: "--output=x" }, { kind: "disk" })).rejects.toThrow(
    '"--output=x" is not a commit',
  );
});

test("reverting a hunk among repeated lines leaves the reviewed version alone", async () => {
  const page = await openReview(workspace({ a: "a\n\nb\n" }));
  await page.change({ a: "top\na\n\n\nb\n" });
  await page.revert(page.choice("a", [{ before: { start: 2, end: 2 }, after: { start: 3, end: 4 } }]));
  expect(await page.texts("a")).toEqual(["a\n\nb\n", "top\na\n\nb\n"]);
});

test("a file that the user reverts and brings back is still theirs, and a rename goes back with its permissions", async () => {
  const place = workspace({ a: TEXT, ".gitattributes": "* text=auto\n", lf: "1\n" });
  place.repo.write({ a: null, b: TEXT, mine: "mine\n", lf: "2\r\n" });
  fs.chmodSync(join(place.repo.root, "b"), 0o600);
  const page = await openReview(place);
  await page.revert("b", "lf");
  expect([fs.statSync(join(place.repo.root, "a")).mode & 0o777, place.repo.read("lf")]).toEqual([0o600, "1\n"]);
  await page.revert("mine");
  await page.undo();
  expect(await page.ask({ type: "plan-revert" })).toMatchObject([{ choice: { path: "mine" }, whose: "mixed" }]);
});
