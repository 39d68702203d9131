import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { proposedFiles } from "../../src/pi/proposal.ts";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

const file = (text) => ({ bytes: Buffer.from(text), mode: "file" });
const decide = (page, verdict, ticks = []) =>
  page.ask({ type: "verdict", proposal: page.summary.proposal.id, verdict, ticks });

test("a verdict takes along no comment on another file", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  place.repo.write({ b: "2\n" });
  const page = await openReview(place);
  await page.ask({ type: "draft", draft: await page.draftOn("b", 1, "Half a thought") });
  await page.review.propose(new Map([["a", file("2\n")]]));
  await decide(page, "reject");
  expect(page.delivered).toEqual(["I rejected your proposal. Nothing was written. Do not make these changes."]);
  expect(page.summary.drafts).toMatchObject([{ text: "Half a thought" }]);
});

test("ticks that would leave a file where a folder goes are refused, and nothing is written", async () => {
  const place = workspace({ a: "1\n" });
  const page = await openReview(place);
  await page.review.propose(new Map(Object.entries({ a: null, "a/b": file("other\n") })));
  await expect(decide(page, "approve", [{ path: "a", isKept: false, hunks: [] }])).rejects.toThrow(
    "both a file and a folder",
  );
  expect(place.repo.git("status", "--short")).toBe("");
});

test("an absolute path may reach the workspace through a symlink, but one inside it is not followed", async () => {
  const { repo, folder } = workspace({});
  mkdirSync(join(repo.root, "sub"));
  symlinkSync(repo.root, join(folder, "alias"));
  symlinkSync("sub", join(repo.root, "link"));
  const files = ["alias/a", "project/link/b"].map((path) => ({ path: join(folder, path), content: "" }));
  expect([...(await proposedFiles({ files }, repo.root, repo.root)).keys()]).toEqual(["a", "link/b"]);
});
