import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "../../src/core/merge.ts";
import { foreignStretches } from "../../src/core/upstream.ts";
import { SEEDED } from "../support/scratch.ts";

const lines = fc.array(fc.constantFrom(..."abcde"), { maxLength: 12 });
const check = (...parts) => fc.assert(fc.property(...parts), { ...SEEDED, numRuns: 500 });

test.each([
  ["abc", "Abc", "abC", "AbC", true],
  ["abc", "Abc", "aBc", "ABc", true],
  ["abcde", "aXcdE", "aYcde", "aYcdE", false],
  ["ab", "aXb", "aYb", "aYb", false],
  ["abc", "aXbc", "aBc", "aBc", false],
  ["abcd", "ad", "abXd", "abXd", false],
])("%s to %s, applied to %s, gives %s", (before, after, onto, result, whole) => {
  expect(mergeLines([...before], [...after], [...onto])).toEqual({ result: [...result], whole });
});

test("a change applied to its start or to its end gives its end, and no change leaves the target alone", () =>
  check(lines, lines, (a, b) => {
    for (const merged of [mergeLines(a, b, a), mergeLines(a, b, b), mergeLines(a, a, b)]) {
      expect(merged).toEqual({ result: b, whole: true });
    }
  }));

test("changes in separate places all arrive", () =>
  check(fc.array(fc.tuple(fc.boolean(), fc.nat(2), fc.nat(2))), (blocks) => {
    const text = (isChanged) =>
      blocks.flatMap(([side, ...lengths], block) => {
        const state = Number(isChanged(side));
        return [`anchor ${block}`, ...Array.from({ length: lengths[state] }, (_, line) => `${block} ${state} ${line}`)];
      });
    const merged = mergeLines(
      text(() => false),
      text((side) => side),
      text((side) => !side),
    );
    expect(merged).toEqual({ result: text(() => true), whole: true });
  }));

test("in any history, no stretch from upstream holds a local commit, and every plain foreign commit is in one", () =>
  check(
    fc.array(fc.tuple(fc.boolean(), fc.uniqueArray(fc.nat(3), { minLength: 1, maxLength: 2 })), { minLength: 1 }),
    (commits) => {
      const all = new Map(
        commits.map(([, backs], at) => [`c${at}`, backs.map((back) => (at > back ? `c${at - 1 - back}` : "base"))]),
      );
      const reach = (commit, found = new Set()) => {
        if (all.has(commit) && !found.has(commit))
          for (const parent of all.get(commit)) reach(parent, found.add(commit));
        return found;
      };
      const tip = `c${commits.length - 1}`;
      const graph = new Map([...all].filter(([commit]) => reach(tip).has(commit)));
      const local = new Set([...graph.keys()].filter((commit) => commits[commit.slice(1)][0]));
      const covered = foreignStretches(graph, [tip], local).flatMap(({ from, to }) => [
        ...reach(to).difference(reach(from)),
      ]);
      expect(covered.filter((commit) => local.has(commit))).toEqual([]);
      const plain = [...graph].filter(([commit, parents]) => !local.has(commit) && parents.length === 1);
      expect(plain.filter(([commit]) => !covered.includes(commit))).toEqual([]);
    },
  ));
