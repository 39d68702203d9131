import { randomUUID } from "node:crypto";
import { existsSync, lstatSync } from "node:fs";
import { mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Git, GitError } from "./git.ts";
import { decodeRecords, encodePath, nameOfWorkspace } from "./names.ts";
import { eachPaced } from "./pace.ts";
import { Repository } from "./repository.ts";
import type { StateFolder } from "./state-folder.ts";

// A folder that is in no repository gets a private one in the state folder, with its first capture as HEAD. All folders
// are worktrees of one bare repository, so a checkpoint still finds its commit after its folder has moved.
const CAPTURES = "folders.git";

const SKIPPED = [
  ...["node_modules/", "bower_components/", "vendor/", "Pods/", ".venv/", "venv/", "__pycache__/", "*.pyc"],
  ...["dist/", "build/", "out/", "target/", "obj/", "coverage/", ".next/", ".nuxt/", ".svelte-kit/", ".turbo/"],
  ...[".cache/", ".gradle/", ".terraform/", ".tox/", ".mypy_cache/", ".pytest_cache/", ".ruff_cache/"],
  ...[".hg/", ".svn/", ".jj/", ".DS_Store", "/.pi/agent/"],
];

const SHARED_FILES = {
  config: [
    "[core]\nrepositoryformatversion = 0\nlogAllRefUpdates = false\nfsmonitor = false\nsplitIndex = false",
    // What `git init` would find on the platform's usual disk.
    `precomposeUnicode = true\nignoreCase = ${process.platform !== "linux"}\nfileMode = ${process.platform !== "win32"}\n`,
  ].join("\n"),
  "info/exclude": `${SKIPPED.join("\n")}\n`,
  // Captured bytes are exact, whatever the folder's own attributes and the user's settings say.
  "info/attributes": "* -text -eol -filter -ident -working-tree-encoding\n",
  HEAD: "ref: refs/heads/none\n",
};

export interface CaptureLimit {
  readonly files: number;
  readonly bytes: number;
}

export class TooLarge extends Error {
  constructor(what: string, { files, bytes }: CaptureLimit) {
    super(`${what} more than ${files.toLocaleString("en")} files or ${bytes / 2 ** 20} MiB.`);
  }
}

/** The environment in which git can read the captures. */
export function capturedObjects(state: StateFolder): NodeJS.ProcessEnv {
  const objects = join(state.path, CAPTURES, "objects");
  return existsSync(objects) ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) } : {};
}

export async function openCapture(folder: string, state: StateFolder, limit: CaptureLimit | null): Promise<Repository> {
  const root = await realpath(folder);
  const name = `${CAPTURES}/worktrees/${limit ? nameOfWorkspace(root) : "none"}`;
  const place = (gitDir: string) => [`--git-dir=${gitDir}`, `--work-tree=${root}`];
  if ((await state.read(`${name}/HEAD`)) === null) {
    for (const inside of ["objects", "refs", "worktrees"]) await state.makeFolder(`${CAPTURES}/${inside}`);
    for (const [file, text] of Object.entries(SHARED_FILES)) await state.write(`${CAPTURES}/${file}`, text);
    // The state folder may be inside the one under review.
    await state.write(".gitignore", "*\n");
    // As deep in the state folder as its final place, so that one relative path leads from both to what is shared.
    const staged = join(await state.scratchName(randomUUID()), "capture");
    try {
      await mkdir(staged, { recursive: true });
      await writeFile(join(staged, "commondir"), `../../../${CAPTURES}\n`);
      await writeFile(join(staged, "HEAD"), SHARED_FILES.HEAD);
      const commit = limit && (await capture(new Git(root, place(staged)), root, limit));
      if (commit) await writeFile(join(staged, "HEAD"), `${commit}\n`, { flush: true });
      await rename(staged, join(state.path, name));
    } catch (error) {
      // Another process was faster, and its capture is the first.
      if (!existsSync(join(state.path, name, "HEAD"))) throw error;
    } finally {
      await rm(join(staged, ".."), { recursive: true, force: true });
    }
  }
  return (await Repository.open(root, { options: place(join(state.path, name)) })) as Repository;
}

/** Gives the commit of everything that is not skipped. */
async function capture(git: Git, root: string, limit: CaptureLimit): Promise<string> {
  const tooLarge = () => new TooLarge(`${root} is in no git repository, and has`, limit);
  const paths: string[] = [];
  await git.records(["ls-files", "-z", "--others", "--exclude-standard"], (records) => {
    if (paths.push(...decodeRecords(records)) > limit.files) throw tooLarge();
  });
  let bytes = 0;
  await eachPaced(paths, (path) => {
    bytes += lstatSync(encodePath(`${root}/${path}`), { throwIfNoEntry: false })?.size ?? 0;
    if (bytes > limit.bytes) throw tooLarge();
  });
  // Counting every file as big puts them all into one pack. What git cannot read is left out, and so shows as new.
  const inOnePack = ["-c", "core.bigFileThreshold=0", "-c", "core.compression=1", "-c", "core.hooksPath=/dev/null"];
  await git.run([...inOnePack, "add", "--all", "--ignore-errors"]).catch((error) => {
    if (!(error instanceof GitError && error.status === 1)) throw error;
  });
  const [tree = ""] = await git.lines(["write-tree"]);
  const person = "Review Loop <> 0 +0000";
  const commit = Buffer.from(`tree ${tree}\nauthor ${person}\ncommitter ${person}\n\nFirst capture\n`);
  const [id = ""] = await git.lines(["hash-object", "-w", "-t", "commit", "--stdin"], commit);
  return id;
}
