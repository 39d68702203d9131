import * as fc from "fast-check";
import { expect, test } from "vitest";
import { carry } from "../../src/core/carry.ts";
import { baseAt, compare, rebase } from "../../src/core/snapshot.ts";
import { SEEDED } from "../support/scratch.ts";

const PATHS = ["a", "b", "c/d", "__proto__"];
const entry = fc.option(fc.record({ id: fc.constantFrom("1", "2", "3"), mode: fc.constantFrom("file", "executable") }));
const table = fc.array(fc.tuple(fc.constantFrom(...PATHS), entry)).map((pairs) => new Map(pairs));
const snapshot = fc.record({ base: fc.constantFrom(null, "x", "y").map((commit) => baseAt(commit)), files: table });
const selection = fc.subarray(PATHS);
const history = fc.record({ x: table, y: table }).map((trees) => {
  const at = ({ commit }, path) => trees[commit]?.get(path) ?? null;
  return {
    entries: async (commit, paths) => paths.map((path) => at(commit, path)),
    differingPaths: async (a, b) => PATHS.filter((path) => JSON.stringify(at(a, path)) !== JSON.stringify(at(b, path))),
    whole: ({ base, files }) => PATHS.map((path) => JSON.stringify(files.has(path) ? files.get(path) : at(base, path))),
  };
});
const check = (...parts) => fc.assert(fc.asyncProperty(...parts), { ...SEEDED, numRuns: 300 });

test("comparing lists exactly the paths that differ", () =>
  check(history, snapshot, snapshot, async (commits, a, b) => {
    const differing = PATHS.filter((_, index) => commits.whole(a)[index] !== commits.whole(b)[index]);
    expect((await compare(a, b, commits)).map(({ path }) => path).sort()).toEqual(differing.sort());
  }));

test("rebasing keeps the content, in a table with nothing to spare", () =>
  check(history, snapshot, async (commits, from) => {
    const moved = await rebase(from, baseAt("y"), commits);
    expect(commits.whole(moved)).toEqual(commits.whole(from));
    expect(moved.files.size).toBe((await compare({ base: baseAt("y"), files: new Map() }, from, commits)).length);
  }));

test("carrying onto the start takes the selected files, and carrying back undoes it", () =>
  check(history, snapshot, snapshot, selection, async (commits, from, to, paths) => {
    const there = await carry(from, to, paths, from, commits);
    const expected = PATHS.map((path, index) => commits.whole(paths.includes(path) ? to : from)[index]);
    expect(commits.whole(there.snapshot)).toEqual(expected);
    expect(commits.whole((await carry(to, from, paths, there.snapshot, commits)).snapshot)).toEqual(
      commits.whole(from),
    );
  }));

test("a changed file that the target has in a third state is a conflict, and nothing else is", () =>
  check(history, snapshot, snapshot, snapshot, selection, async (commits, from, to, onto, paths) => {
    const states = (index) => new Set([from, to, onto].map((one) => commits.whole(one)[index])).size;
    const conflicts = PATHS.filter((path, index) => paths.includes(path) && states(index) === 3);
    expect((await carry(from, to, paths, onto, commits)).conflicts).toEqual(conflicts);
  }));
