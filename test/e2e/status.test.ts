import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../scripts/harness/paths.ts";
import { openReview } from "../support/review.ts";
import { numbered, workspace } from "../support/scratch.ts";

function run({ repo, folder }, args, project = PROJECT) {
  const env = { ...process.env, PI_CODING_AGENT_DIR: join(folder, "agent") };
  return spawnSync(process.execPath, [join(project, "src/cli/bin.mjs"), ...args], {
    cwd: repo.root,
    env,
    encoding: "utf8",
  });
}

test("status prints the tree, or JSON, for the working tree against HEAD, also from under node_modules", () => {
  const place = workspace({ "README.md": "One\n", "src/old.ts": numbered(9) });
  place.repo.write({
    "README.md": "Two\n",
    "src/old.ts": null,
    "src/new.ts": numbered(9),
    "src/payments/charge.ts": numbered(600, "charge +="),
    "\x1b[2J.bin": Buffer.alloc(4),
    "../agent/review-loop.json": '{ "risk": { "weights": { "churn": 7 } } }',
  });
  const installed = join(place.folder, "node_modules/pi-review-loop");
  for (const name of ["src", "package.json"]) cpSync(join(PROJECT, name), join(installed, name), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), join(installed, "node_modules"));

  const json = run(place, ["status", "--json"], installed);
  expect([json.status, json.stderr]).toEqual([
    0,
    expect.stringMatching(/^review-loop: .*review-loop.json: risk.weights.churn.*\n$/),
  ]);
  const { files } = JSON.parse(json.stdout);
  expect(files[0]).toEqual({
    path: "src/payments/charge.ts",
    status: "added",
    added: 600,
    removed: 0,
    risk: { score: 100, level: "high", reasons: ["touches payments", "no matching test", "600 lines changed"] },
  });
  expect(files.find(({ status }) => status === "renamed")).toMatchObject({ path: "src/new.ts", from: "src/old.ts" });
  const { stdout } = run(place, ["status"]);
  expect(stdout).toMatch(/charge\.ts.*HIGH|HIGH.*charge\.ts/);
  expect(stdout).toMatch(/^4 files · 1 HIGH · 3 LOW · \+601 −1\n$/m);
  expect(stdout).not.toContain("\x1b");
});

test("in a plain folder, status compares with the first capture and writes nothing there", () => {
  const place = workspace({ a: "1\n" });
  rmSync(join(place.repo.root, ".git"), { recursive: true });
  expect(run(place, ["status"]).stdout).toBe("No changes since this folder's first capture.\n");
  place.repo.write({ a: "2\n" });
  expect(JSON.parse(run(place, ["status", "--json"]).stdout).files).toMatchObject([{ path: "a", status: "modified" }]);
  expect(readdirSync(place.repo.root)).toEqual(["a"]);
});

test("a plain folder's checkpoint still applies after the folder has moved", async () => {
  const place = workspace({ a: "1\n", b: "1\n" });
  rmSync(join(place.repo.root, ".git"), { recursive: true });
  const page = await openReview(place);
  await page.change({ a: "2\n" });
  await page.finish();
  await page.review.close();
  renameSync(place.repo.write({ b: "2\n" }).root, join(place.folder, "moved"));
  const moved = await openReview(place, page.log, { folder: join(place.folder, "moved") });
  expect([moved.paths(), await moved.texts("b")]).toEqual([["b"], ["1\n", "2\n"]]);
});
