import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nameOfWorkspace } from "../../src/workspace/names.ts";
import { openReview } from "../support/review.ts";
import { numbered, workspace } from "../support/scratch.ts";

/** Its commit has the same id on every machine. */
function fixedWorkspace() {
  const place = workspace({ edited: numbered(30), gone: "x\n" });
  const person = "Review Loop <review-loop@example.invalid> 0 +0000";
  const commit = `tree ${place.repo.git("write-tree")}\nauthor ${person}\ncommitter ${person}\n\nBase\n`;
  place.repo.write({ "../commit": commit });
  place.repo.git("reset", "-q", place.repo.git("hash-object", "-w", "-t", "commit", "../commit"));
  return place;
}

// The fixtures are what users have in their sessions. They are never regenerated.
test("a stored version-2 log opens whole", async () => {
  const { key, log } = JSON.parse(readFileSync(join(import.meta.dirname, "../fixtures/log-v2.json"), "utf8"));
  const place = fixedWorkspace();
  mkdirSync(place.state);
  writeFileSync(join(place.state, "key"), key, "base64");
  place.repo.write({ edited: "other\n", added: "new\n", gone: null });
  const page = await openReview(place, log);
  expect([page.paths(), page.summary.notices]).toEqual([["edited"], []]);
  expect((await page.read("edited", "reviewed")).text).toBe(numbered(32));
  expect(page.summary.threads).toMatchObject([{ number: 3, text: "Unsent", anchor: { lines: { quote: "line 2" } } }]);
  await page.ask({ type: "insert-feedback" });
  expect(page.delivered).toEqual([expect.stringContaining("#1 edited:31 (current)\n> line 31\nSent")]);
});

test("so do stored turns, decisions, threads and proposals, with their state folder", async () => {
  const { state, log } = JSON.parse(readFileSync(join(import.meta.dirname, "../fixtures/decisions-v2.json"), "utf8"));
  const place = fixedWorkspace();
  const { repo } = place;
  for (const [name, data] of Object.entries(state))
    repo.write({ [`../state/${name.replace("WORKSPACE", nameOfWorkspace(repo.root))}`]: Buffer.from(data, "base64") });
  repo.write({ edited: numbered(32), added: "new\n" });
  const page = await openReview(place, log);
  const { notices, conversations, proposal, ticks } = page.summary;
  expect([notices, page.paths(), page.paths("turn")]).toEqual([[], ["edited"], ["added", "edited", "unwanted"]]);
  expect(conversations).toMatchObject([{ isResolved: true, messages: [{ text: "Why?" }, { text: "Because" }] }]);
  expect([proposal, ticks.files]).toMatchObject([{ title: "Title", round: 2 }, [{ path: "gone", isKept: false }]]);
  expect(await page.texts("proposed", "revised")).toEqual(["1\n", "2\n"]);
  await page.undo();
  expect(repo.read("unwanted")).toBe("overwritten\n");
});
