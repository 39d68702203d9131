import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openReview } from "../support/review.ts";
import { numbered, workspace } from "../support/scratch.ts";

// Both hold on any disk. They are hard where it ignores case, as on macOS and Windows; TMPDIR can name such a disk.

const TEXT = numbered(9);
const namesIn = ({ root }) => readdirSync(join(root, "src"));

test.each([
  ["git", (repo) => repo.git("mv", "src/Foo.ts", "src/foo.ts")],
  ["hand", ({ root }) => renameSync(join(root, "src/Foo.ts"), join(root, "src/foo.ts"))],
])(
  "a file that is renamed by %s in case alone, and edited, is one rename that a revert takes back",
  async (_, move) => {
    const place = workspace({ "src/Foo.ts": TEXT });
    const { repo } = place;
    move(repo);
    repo.write({ "src/foo.ts": `${TEXT}more\n` });
    const page = await openReview(place);
    await expect.poll(() => page.paths()).toEqual(["src/foo.ts"]);
    expect(page.files.get("src/foo.ts").reviewed.from).toBe("src/Foo.ts");
    await page.revert("src/foo.ts");
    expect([namesIn(repo), repo.read("src/Foo.ts")]).toEqual([["Foo.ts"], TEXT]);
  },
);

test("a proposal renames a file in case alone", async () => {
  const place = workspace({ "src/Foo.ts": TEXT });
  const page = await openReview(place);
  const file = { bytes: Buffer.from(TEXT), mode: "file" };
  await page.review.propose(new Map(Object.entries({ "src/Foo.ts": null, "src/foo.ts": file })));
  await page.ask({ type: "verdict", proposal: page.summary.proposal.id, verdict: "approve", ticks: [] });
  expect([namesIn(place.repo), place.repo.read("src/foo.ts")]).toEqual([["foo.ts"], TEXT]);
});
