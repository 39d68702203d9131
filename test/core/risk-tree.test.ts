import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cellsOf } from "../../src/core/cells.ts";
import { drawTotal, drawTree, totalsOf } from "../../src/core/risk/tree.ts";
import { printablePath } from "../../src/core/text.ts";
import { SEEDED } from "../support/scratch.ts";

function file(path, score = 0, reason = "small change", added = 1, removed = 0, more = {}) {
  const level = score >= 65 ? "high" : score >= 35 ? "medium" : "low";
  return { path, status: "modified", added, removed, risk: { score, level, reasons: [reason] }, ...more };
}

const plain = (_, text) => text;
const coloured = (_, text) => `\x1b[31m${text}\x1b[39m`;
const draw = (files, width, more = {}) => drawTree(files, { width, expanded: false, paint: plain, ...more });

const CHANGE = [
  file("docs/設計.md", 1, "small change", 3, 0, { status: "renamed", from: "docs/plan.md" }),
  file("app/src/ui/logo.png", 0, "no lines changed", null, null, { status: "added" }),
  file("app/src/auth/login.ts", 79, "touches auth", 24, 3),
  file("app/src/auth/middleware/session-cookie.ts", 44, "touches auth", 1200, 10),
];

test("the tree is aligned, has the riskiest first, and gives a chain of folders one row", () => {
  expect(draw(CHANGE, 100)).toEqual([
    "app/src/",
    "├─ auth/",
    "│  ├─ login.ts                      HIGH  M    +24  −3  touches auth",
    "│  └─ middleware/session-cookie.ts  MED   M +1,200 −10  touches auth",
    "└─ ui/logo.png                      LOW   A             no lines changed",
    "docs/設計.md                        LOW   R     +3      small change · from plan.md",
  ]);
});

test("as room runs out a long name is cut first, then the reason and the counts go", () => {
  expect([60, 48, 32, 18].map((width) => draw(CHANGE, width)[3])).toEqual([
    "│  └─ session…ookie.ts  MED   M +1,200 −10  touches auth",
    "│  └─ mid…/session-cookie.ts  MED   M +1,200 −10",
    "│  └─ m…/session-cookie.ts  MED",
    "│sessi…ie.ts  MED",
  ]);
});

test("the compact tree keeps the eight riskiest files and counts the rest, and the expanded one keeps all", () => {
  const files = Array.from({ length: 50 }, (_, score) => file(`${score}.ts`, score));
  const lines = draw(files, 80);
  expect(lines.slice(0, 8).map((line) => Number.parseInt(line, 10))).toEqual([49, 48, 47, 46, 45, 44, 43, 42]);
  expect(lines.slice(8)).toEqual(["… 42 more files · 7 MED · 35 LOW · +42 −0"]);
  expect(draw(files, 80, { expanded: true })).toHaveLength(50);
  expect(draw(files.slice(-20), 80, { totals: totalsOf(files) })).toEqual(lines);
});

test("the total drops whole parts from its end", () => {
  expect([80, 30, 7].map((width) => drawTotal(totalsOf(CHANGE), { width, paint: plain }))).toEqual([
    "4 files · 1 HIGH · 1 MED · 2 LOW · +1,227 −13",
    "4 files · 1 HIGH · 1 MED",
    "4 files",
  ]);
});

test("levels and counts are painted in their tones", () => {
  const [line] = draw([file("a.ts", 70, "touches auth", 2, 1)], 80, { paint: (tone, text) => `<${tone} ${text}>` });
  expect(line).toBe("<strong a.ts>  <high HIGH>  <dim M> <added +2> <removed −1>  touches auth");
});

test("a file and the folder that replaced it are both drawn, and control characters are spelled out", () => {
  expect(draw([file("a"), file("a/\x1b[2J\n")], 80).map((line) => line.split(" ")[0])).toEqual([
    "a",
    '"a/\\x1b[2J\\x0a"',
  ]);
});

test("no character is counted narrower than pi counts it, alone or after another", () => {
  const narrower = [];
  for (let point = 0x20; point < 0x20000; point++) {
    for (const before of ["", "क"]) {
      const text = printablePath(before + String.fromCodePoint(point));
      if (cellsOf(text) < visibleWidth(text)) narrower.push(point);
    }
  }
  expect(narrower).toEqual([]);
});

const awkward = [
  "漢",
  "👩‍👩‍👧",
  "🇯",
  "🇵",
  "❤",
  "\ufe0f",
  "\u200d",
  "\u0301",
  "🏽",
  "क्षि",
  "ำ",
  "ﾞ",
  "\u103a",
  "\u0600",
  "\t",
  "1",
  "\u20e3",
];
const unit = fc.oneof(fc.constantFrom(...awkward, "name", " "), fc.string({ unit: "binary", maxLength: 1 }));
const name = fc.string({ unit, minLength: 1, maxLength: 12 });
const path = fc
  .array(fc.oneof(fc.constantFrom("a", "b"), name), { minLength: 1, maxLength: 6 })
  .map((names) => names.join("/"));
const count = fc.option(fc.nat(2_000_000));
const anyFile = fc.tuple(path, fc.nat(100), name, count, count, fc.record({ from: path }, { requiredKeys: [] }));

test("no line is wider than the terminal, whatever the names", () =>
  fc.assert(
    fc.property(
      fc.array(anyFile, { maxLength: 12, size: "max" }),
      fc.nat(120),
      fc.boolean(),
      (parts, wide, expanded) => {
        const files = parts.map((part) => file(...part));
        for (const width of [1 + (wide % 12), 13 + wide]) {
          const options = { width, expanded, paint: expanded ? plain : coloured };
          const lines = [...drawTree(files, options), drawTotal(totalsOf(files), options)];
          expect(lines.filter((line) => visibleWidth(line) > width || line.includes("\n"))).toEqual([]);
        }
      },
    ),
    { ...SEEDED, numRuns: 300 },
  ));
