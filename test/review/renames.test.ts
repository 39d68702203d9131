import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { versionsToMark } from "../../src/core/listing.ts";
import { openReview } from "../support/review.ts";
import { numbered, workspace } from "../support/scratch.ts";

const TEXT = numbered(200);
const renames = (page, view = "reviewed") => page.paths(view).map((path) => [page.files.get(path)[view].from, path]);

test("git mv, and a plain move with an edit, each give one file that shows only the edit", async () => {
  const place = workspace({ a: TEXT, b: numbered(9, "row"), c: "unrelated\n" });
  const page = await openReview(place);
  place.repo.git("mv", "b", "moved");
  await page.change({ a: null, "new/a": `top\n${TEXT}`, c: null, d: "other\n" });
  for (const view of ["reviewed", "head"]) {
    expect(renames(page, view)).toEqual([
      [undefined, "c"],
      [undefined, "d"],
      ["b", "moved"],
      ["a", "new/a"],
    ]);
  }
  expect(page.files.get("new/a").reviewed.lines).toEqual({ added: 1, removed: 0 });
  expect(await page.finish()).toMatchObject({ files: 4, stillPending: 0 });
  await page.change({ "new/a": "rewritten\n" });
  expect([page.paths(), page.paths("head")]).toEqual([["new/a"], ["a", "c", "d", "moved", "new/a"]]);
});

test("a moved folder pairs each file with its own, identical, empty and edited ones too", async () => {
  const names = Array.from({ length: 300 }, (_, index) => `f${index}`);
  const content = (name, index) => ["", "same\n", `licence\n${numbered(5, name)}`][index % 3];
  const place = workspace(Object.fromEntries(names.map((name, index) => [`old/${name}`, content(name, index)])));
  const edited = (name, index) => content(name, index).replace(" 5\n", " five\n");
  place.repo.write({
    old: null,
    ...Object.fromEntries(names.map((name, index) => [`new/${name}`, edited(name, index)])),
  });
  const page = await openReview(place);
  await expect.poll(() => renames(page)).toEqual(names.toSorted().map((name) => [`old/${name}`, `new/${name}`]));
});

test.each([
  ["committed", { a: TEXT }],
  ["new", {}],
])(
  "comments follow a %s file as it moves, also while the window is closed, and come back with it",
  async (_, files) => {
    const place = workspace(files);
    const text = TEXT.replace("line 9\n", "nine\n");
    const page = await openReview(place);
    await page.change({ a: text });
    await page.comment("a", 9, "Line");
    await page.ask({ type: "draft", draft: { id: randomUUID(), anchor: { path: "a" }, text: "Note" } });
    await page.change({ a: null, b: text });
    expect(page.summary.moves).toEqual([{ from: "a", to: "b" }]);
    await page.change({ a: text, b: null });
    expect(page.summary.moves).toEqual([]);
    await page.review.close();
    place.repo.write({ a: null, c: `top\n${text}` });
    const later = await openReview(place, page.log);
    await later.finish();
    expect(later.delivered[0].match(/^#.*/gm)).toEqual(["#1 c:10 (current)", "#2 c (whole file)"]);
  },
);

test("a file that was seen only under its old name stays pending with what happened since", async () => {
  const page = await openReview(workspace({ a: TEXT }));
  await page.change({ a: `seen\n${TEXT}` });
  const [seen] = page.known();
  await page.ask({ type: "shown", baseline: page.summary.baseline.id, file: seen });
  await page.change({ a: null, b: `seen\nunseen\n${TEXT}` });
  await page.finish(versionsToMark(page.files.get("b"), new Map([["a", seen.entry]])));
  expect([renames(page), await page.texts("b")]).toEqual([[["a", "b"]], [`seen\n${TEXT}`, `seen\nunseen\n${TEXT}`]]);
});
