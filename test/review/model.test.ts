import * as fs from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openReview } from "../support/review.ts";
import { numbered, SEEDED, workspace } from "../support/scratch.ts";

// REVIEW_LOOP_LONG=1 runs 10,000 steps in each mode.
const RUNS = process.env.REVIEW_LOOP_LONG ? 200 : 3;
const STEPS = 50;

// Some are a file at one time and a folder at another.
const path = fc.constantFrom("a", "b.txt", "d", "d/e", "d/f", "d/g/h", "constructor", "-é x", "x.log");
const text = fc.array(fc.constantFrom("x\n", "é", "y\r\n", numbered(20), numbered(9, "row")), { maxLength: 3 });
const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant("write"), path, text) },
  {
    weight: 7,
    arbitrary: fc.tuple(fc.constantFrom("sameSize", "remove", "rename", "chmod", "mkdir", "stage", "link"), path, path),
  },
  {
    weight: 5,
    arbitrary: fc.tuple(fc.constantFrom("commit", "commitAll", "amend", "stash", "pop", "checkout", "restore")),
  },
  { weight: 2, arbitrary: fc.tuple(fc.constant("finish")) },
);

/** A plain copy of the folder: each path's mode and bytes. */
function copyOf(root, folder = "", copy = new Map()) {
  for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
    const [path, file] = [folder + entry.name, join(root, folder, entry.name)];
    if (path === ".git") continue;
    if (entry.isDirectory()) copyOf(root, `${path}/`, copy);
    else if (entry.isSymbolicLink()) copy.set(path, `symlink ${fs.readlinkSync(file)}`);
    else copy.set(path, `${fs.statSync(file).mode & 0o100 ? "executable" : "file"} ${fs.readFileSync(file, "utf8")}`);
  }
  // Nothing ever tracks it, so it is always ignored.
  for (const path of copy.keys()) if (/^x\.log(\/|$)/.test(path)) copy.delete(path);
  return copy;
}

function actions(repo) {
  const at = (path) => join(repo.root, path);
  const isFile = (path) =>
    copyOf(repo.root)
      .get(path)
      ?.match(/^(file|executable)/);
  const makeRoom = (path) => {
    for (let up = dirname(path); up !== "."; up = dirname(up)) if (copyOf(repo.root).has(up)) fs.rmSync(at(up));
    fs.rmSync(at(path), { recursive: true, force: true });
    fs.mkdirSync(dirname(at(path)), { recursive: true });
  };
  // Git may refuse any of these, or stop halfway, and the review must be right about that too.
  const git = (...args) => {
    try {
      repo.git(...args);
    } catch (error) {
      if (!error.status) throw error;
    }
  };
  return {
    write(path, parts) {
      if (!isFile(path)) makeRoom(path);
      fs.writeFileSync(at(path), parts.join(""));
    },
    sameSize(path) {
      if (!isFile(path)) return;
      const { atime, mtime } = fs.statSync(at(path));
      fs.writeFileSync(
        at(path),
        repo.read(path).replace(/[a-z]/, (letter) => (letter === "q" ? "z" : "q")),
      );
      fs.utimesSync(at(path), atime, mtime);
    },
    remove: makeRoom,
    rename(from, to) {
      const exists = [...copyOf(repo.root).keys()].some((path) => `${path}/`.startsWith(`${from}/`));
      if (!exists || `${from}/`.startsWith(`${to}/`) || to.startsWith(`${from}/`)) return;
      makeRoom(to);
      fs.renameSync(at(from), at(to));
    },
    link(path, target) {
      makeRoom(path);
      fs.symlinkSync(target, at(path));
    },
    chmod: (path) => isFile(path) && fs.chmodSync(at(path), fs.statSync(at(path)).mode ^ 0o111),
    mkdir(path) {
      makeRoom(path);
      fs.mkdirSync(at(path));
    },
    stage: (path) => git("add", "--", path),
    commit: () => git("commit", "-qm", "Staged"),
    commitAll: () => repo.commit(),
    amend: () => git("commit", "-qa", "--amend", "--allow-empty", "-m", "Amended"),
    stash: () => git("stash", "-q", "-u"),
    pop: () => git("stash", "pop", "-q"),
    checkout: () => git("checkout", "-q", "-m", repo.git("branch", "--show-current") === "main" ? "other" : "main"),
    restore: () => git("checkout", "-q", "HEAD", "--", "."),
  };
}

/** HEAD's files, as git itself tells them. */
function committed(repo, blobs) {
  const modes = { 100644: "file", 100755: "executable", 120000: "symlink" };
  const records = repo.git("ls-tree", "-rz", "HEAD").split("\0").filter(Boolean);
  return new Map(
    records.map((record) => {
      const [, mode, id, path] = record.match(/^(\d+) blob (\w+)\t(.*)/);
      if (!blobs.has(id)) blobs.set(id, repo.output("cat-file", "blob", id));
      return [path, `${modes[mode]} ${blobs.get(id)}`];
    }),
  );
}

function differences(before, after) {
  const shown = (state) => state?.replaceAll("\r\n", "\n") ?? null;
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  return paths.sort().map((path) => [path, shown(before.get(path)), shown(after.get(path))]);
}

/** A view in the oracle's terms: a rename is a deletion and an addition. */
async function viewOf(page, view) {
  const rows = [];
  for (const file of [...page.files.values()].filter((file) => file[view])) {
    const { before, from } = file[view];
    const textOf = async (path, entry) =>
      entry && `${entry.mode} ${(await page.ask({ type: "read", path, blob: entry.id, large: true })).text}`;
    const [old, now] = [await textOf(from ?? file.path, before), await textOf(file.path, file.disk)];
    if (from) rows.push([from, old, null], [file.path, null, now]);
    else if (!(file.index && old === now && before?.id === file.disk?.id)) rows.push([file.path, old, now]);
  }
  return rows.sort(([a], [b]) => (a < b ? -1 : 1));
}

test.each([false, true])(
  "after every step of a random run, both views equal the oracle (watcher: %s)",
  { timeout: RUNS * 30_000 },
  async (watch) => {
    const runs = await fc.sample(fc.array(step, { minLength: STEPS, maxLength: STEPS }), {
      seed: SEEDED.seed + Number(watch),
      numRuns: RUNS,
    });
    for (const [run, steps] of runs.entries()) {
      const place = workspace({ a: numbered(20), "d/e": "x\n", "d/g/h": numbered(9, "row"), ".gitignore": "*.log\n" });
      const { repo } = place;
      repo.git("branch", "other");
      const page = await openReview(place, [], { watch });
      const act = actions(repo);
      const blobs = new Map();
      let reviewed = copyOf(repo.root);
      for (const [index, [name, ...args]] of steps.entries()) {
        if (name === "finish") {
          await page.finish();
          reviewed = copyOf(repo.root);
        } else act[name](...args);
        if (!watch) await page.review.rescan();
        const disk = copyOf(repo.root);
        const expected = [differences(reviewed, disk), differences(committed(repo, blobs), disk)];
        const views = async () => [await viewOf(page, "reviewed"), await viewOf(page, "head")];
        const story = `run ${run}: ${JSON.stringify(steps.slice(0, index + 1))}`;
        if (watch) await expect.poll(views, { message: story, interval: 10 }).toEqual(expected);
        else expect(await views(), story).toEqual(expected);
      }
      expect(page.problems).toEqual([]);
      await page.review.close();
    }
  },
);
