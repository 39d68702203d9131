import * as fc from "fast-check";
import { expect, test } from "vitest";
import { follow, quoteOf } from "../../src/core/anchor.ts";
import { diffLines } from "../../src/core/diff.ts";
import { SEEDED } from "../support/scratch.ts";

const lines = fc.array(fc.constantFrom(..."abcdef"), { maxLength: 30, size: "max" });
const check = (...parts) => fc.assert(fc.property(...parts), { ...SEEDED, numRuns: 1000 });

test("applying the hunks of a diff gives the new lines", () =>
  check(lines, lines, (before, after) => {
    const result = [...before];
    for (const hunk of diffLines(before, after).hunks.reverse()) {
      result.splice(
        hunk.before.start,
        hunk.before.end - hunk.before.start,
        ...after.slice(hunk.after.start, hunk.after.end),
      );
    }
    expect(result).toEqual(after);
  }));

test("a rewrite is diffed exactly, and a diff past its budget says so", () => {
  const many = Array.from({ length: 5000 }, (_, index) => `line ${index}`);
  expect(
    diffLines(
      many,
      many.map((line) => `${line};`),
    ).minimal,
  ).toBe(true);
  expect(diffLines(many, many.toReversed()).minimal).toBe(false);
});

test("a comment stays on its lines whatever happens around them", () =>
  check(lines, lines, lines, lines, (above, below, newAbove, newBelow) => {
    const range = { start: above.length, end: above.length + 2 };
    const place = follow(range, [...above, "X", "Y", ...below], [...newAbove, "X", "Y", ...newBelow]);
    expect(place).toEqual({ start: newAbove.length, end: newAbove.length + 2, outdated: false });
  }));

test("a line that is not outdated is the same line, and every place is inside the file", () =>
  check(lines, lines, fc.nat(), (before, after, pick) => {
    fc.pre(before.length > 0 && after.length > 0);
    const start = pick % before.length;
    const place = follow({ start, end: start + 1 }, before, after);
    expect(after[place.start]).toEqual(place.outdated ? expect.any(String) : before[start]);
  }));

test("rewritten lines are outdated, and lines inserted among them widen the comment", () => {
  expect(follow({ start: 1, end: 3 }, [..."abcd"], [..."aXcd"])).toEqual({ start: 1, end: 2, outdated: true });
  expect(follow({ start: 1, end: 3 }, [..."abcd"], [..."abXcd"])).toEqual({ start: 1, end: 4, outdated: false });
});

test("a long quote keeps its first lines and its last", () => {
  expect(quoteOf([..."abcdefghi"], { start: 0, end: 9 })).toBe("a\nb\nc\nd\n…\ni");
});
