import { execFile } from "node:child_process";
import { linkSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { openReview } from "../support/review.ts";
import { workspace } from "../support/scratch.ts";

const PATIENT = { timeout: 50_000, interval: 100 };

/** Fills folders with hard links, which cost a fraction of what files do. Returns their paths. */
function fill(repo, folders, count) {
  return folders.flatMap((folder) => {
    mkdirSync(join(repo.root, folder), { recursive: true });
    repo.write({ [`${folder}/0`]: `${folder}\n` });
    const paths = Array.from({ length: count }, (_, index) => `${folder}/${index}`);
    for (const path of paths.slice(1)) linkSync(join(repo.root, paths[0]), join(repo.root, path));
    return paths;
  });
}

function watchedInodes() {
  const infoOn = (descriptor) => {
    try {
      return readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8");
    } catch (error) {
      if (error.code === "ENOENT") return "";
      throw error;
    }
  };
  const info = readdirSync("/proc/self/fdinfo").map(infoOn).join("");
  return Array.from(info.matchAll(/^inotify .* ino:(\w+)/gm), ([, inode]) => BigInt(`0x${inode}`));
}

test.each([
  ["ignored", "*.log\n", ["src/a"]],
  ["untracked", "", ["a.log", "b.log", "src/a"]],
])("while two %s logs are written in turn every 50 ms, source edits still show", async (_, rules, listed) => {
  const place = workspace({ "src/a": "0\n", ".gitignore": rules });
  const page = await openReview(place, [], { watch: true });
  let writes = 0;
  const noise = setInterval(() => place.repo.write({ [++writes % 2 ? "a.log" : "b.log"]: `${writes}\n` }), 50);
  onTestFinished(() => clearInterval(noise));
  for (let edit = 1; edit <= 3; edit++) {
    await expect.poll(() => writes).toBeGreaterThan(3 * edit);
    place.repo.write({ "src/a": "edit\n".repeat(edit) });
    await expect.poll(() => page.files.get("src/a")?.reviewed.lines?.added).toBe(edit);
  }
  expect(page.paths()).toEqual(listed);
});

test.runIf(process.platform === "linux")("40,000 ignored files are neither watched nor scanned", async () => {
  const place = workspace({ "packages/app/src/a": "1\n", ".gitignore": "/target/\nnode_modules/\n" });
  const { repo } = place;
  const tops = ["target", "packages/app/node_modules"];
  const folders = tops.flatMap((top) => Array.from({ length: 100 }, (_, index) => `${top}/${index}`));
  fill(repo, folders, 200);
  const ignored = [...tops, ...folders];
  const statOf = (path) => statSync(join(repo.root, path), { bigint: true });
  // Listing a folder moves an access time that is this old, unless the disk is mounted without any.
  for (const path of ignored) utimesSync(join(repo.root, path), 0, 1000);

  const page = await openReview(place, [], { watch: true });
  await expect.poll(watchedInodes).toContain(statOf("packages/app/src").ino);
  repo.write({ "packages/app/src/a": "2\n", "packages/new/node_modules/x/y": "1\n", "packages/new/src/deep/b": "1\n" });
  await expect.poll(() => page.paths()).toEqual(["packages/app/src/a", "packages/new/src/deep/b"]);
  await expect.poll(watchedInodes).toContain(statOf("packages/new/src/deep").ino);
  await page.review.rescan();
  const watched = new Set(watchedInodes());
  expect([...ignored, "packages/new/node_modules"].filter((path) => watched.has(statOf(path).ino))).toEqual([]);
  expect(ignored.filter((path) => statOf(path).atimeMs > 0n)).toEqual([]);
});

test("20,000 files that appear at once, more than the system keeps events for, are all listed", async () => {
  const place = workspace({ "burst/kept": "1\n" });
  const page = await openReview(place, [], { watch: true });
  place.repo.write({ "burst/kept": "2\n" });
  await expect.poll(() => page.paths()).toEqual(["burst/kept"]);
  const paths = [...fill(place.repo, ["burst"], 19_000), ...fill(place.repo, ["new/deep"], 1000), "burst/kept"];
  await expect.poll(() => page.files.size, PATIENT).toBe(paths.length);
  expect([page.paths(), page.summary.fault, page.problems]).toEqual([paths.sort(), null, []]);
});

test("an agent that commits and rebases in a loop never meets a lock, and a scan never writes the index", async () => {
  const place = workspace({ a: "0\n", touched: "0\n" });
  const { repo } = place;
  repo.git("branch", "base");
  const page = await openReview(place, [], { watch: true });
  const script = `for round in $(seq 15); do
    echo $round > a; echo $round > new-$round; git add -A; git commit -qm $round
    git rebase -q --force-rebase HEAD~1; git checkout -q base; git checkout -q main
  done`;
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const agent = promisify(execFile)("sh", ["-ec", script], { cwd: repo.root, env });
  const scanWhileItRuns = async () => {
    while (agent.child.exitCode === null) await page.review.rescan();
  };
  const [{ stderr }] = await Promise.all([agent, scanWhileItRuns()]);
  expect(stderr).toBe("");

  // A plain `git status` would now rewrite the index, to record this file's new time.
  utimesSync(join(repo.root, "touched"), 1000, 1000);
  const index = () => [readFileSync(join(repo.root, ".git/index")), statSync(join(repo.root, ".git/index")).ino];
  const before = index();
  await page.review.rescan();
  expect([page.paths().length, page.paths("head"), page.problems]).toEqual([16, [], []]);
  await page.finish();
  await page.review.close();
  expect(index()).toEqual(before);
  repo.git("status");
  expect(index()).not.toEqual(before);
});
