import type { Hash } from "node:crypto";
import { access, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { unlessAbsent } from "../core/errors.ts";
import { splitLines } from "../core/text.ts";
import { Attributes } from "./attributes.ts";
import { CommitReader } from "./commit-reader.ts";
import { despiteFailure, Git, GitError } from "./git.ts";
import { blobHash } from "./git-format.ts";
import { GitPipe } from "./git-pipe.ts";
import { encodePath, quotePath } from "./names.ts";
import { type IndexFacts, readIndex, readStatus, type Status } from "./status.ts";

/** Whether the disk can be believed about a file's mode. */
export interface DiskSupport {
  readonly executableBit: boolean;
  readonly symlinks: boolean;
  readonly ignoresCase: boolean;
}

/** What git is in the middle of. */
export interface Operation {
  /** The commits of a merge that is not committed yet. */
  readonly merging: readonly string[];
  readonly rebasing: boolean;
}

/** How closely to look. */
export interface Depth {
  /** Listing the index takes time, and finds what `git status` is told to skip. */
  readonly listsIndex: boolean;
  readonly listsIgnored?: boolean;
}

/** What every git of one workspace runs with. */
export interface GitSetup {
  readonly options: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
}

/** One of the user's repositories, read through the git program and never written. Its paths start at its own root. */
export class Repository {
  readonly root: string;
  readonly gitDir: string;
  /** What linked worktrees share. */
  readonly commonDir: string;
  readonly git: Git;
  readonly commits: CommitReader;
  readonly attributes: Attributes;
  readonly #algorithm: string;
  readonly #ignores: GitPipe;
  #support: Promise<DiskSupport> | undefined;
  #index: (IndexFacts & { readonly stamp: string }) | undefined;

  /** Finds the repository that holds `folder`, if there is one. */
  static async open(folder: string, setup: GitSetup): Promise<Repository | null> {
    const questions = ["--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format"];
    try {
      const answers = await new Git(folder, setup.options).lines(["rev-parse", ...questions]);
      const [root = "", gitDir = "", commonDir = "", algorithm = ""] = answers;
      return new Repository(root, gitDir, resolve(folder, commonDir), algorithm, setup);
    } catch (error) {
      if (error instanceof GitError && error.message.includes("not a git repository (or any")) return null;
      throw error;
    }
  }

  private constructor(root: string, gitDir: string, commonDir: string, algorithm: string, setup: GitSetup) {
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.#algorithm = algorithm;
    // Named outright, so that git does not move on to an outer repository if this one is deleted.
    this.git = new Git(root, [...setup.options, `--git-dir=${gitDir}`, `--work-tree=${root}`], setup.env);
    this.commits = new CommitReader(this.git, algorithm);
    this.attributes = new Attributes(this.git, commonDir);
    this.#ignores = new GitPipe(this.git, ["check-ignore", "--no-index", "--stdin", "-z", "-v", "--non-matching"]);
  }

  blobHash(size: number): Hash {
    return blobHash(this.#algorithm, size);
  }

  blobId(bytes: Buffer): string {
    return this.blobHash(bytes.length).update(bytes).digest("hex");
  }

  /** Answers for the `core` settings about the disk; `undefined` where one is not set. */
  async #coreFlags(): Promise<(key: string) => boolean | undefined> {
    const query = ["config", "--type=bool", "--get-regexp", "^core\\.(filemode|symlinks|ignorecase|sparsecheckout)$"];
    const lines = await despiteFailure(this.git.run(query));
    return (key) => lines.findLast((line) => line.startsWith(`core.${key} `))?.endsWith("true");
  }

  async convertsOnlyInput(): Promise<boolean> {
    return (await despiteFailure(this.git.run(["config", "--get", "core.autocrlf"])))[0] === "input";
  }

  diskSupport(): Promise<DiskSupport> {
    this.#support ??= this.#coreFlags().then(
      (flag) => ({
        executableBit: flag("filemode") ?? true,
        symlinks: flag("symlinks") ?? true,
        ignoresCase: flag("ignorecase") ?? false,
      }),
      (error) => {
        this.#support = undefined;
        throw error;
      },
    );
    return this.#support;
  }

  /** Once the index has been listed, it also names the files that git is told to skip, and every submodule. */
  async status({ listsIndex, listsIgnored }: Depth): Promise<Status> {
    const [status] = await Promise.all([
      readStatus(this.git, listsIndex || this.#index !== undefined, listsIgnored),
      listsIndex && this.#listIndex(),
    ]);
    for (const path of this.#index?.unchecked ?? []) status.paths.add(path);
    for (const path of this.#index?.submodules ?? []) status.repositories.add(path);
    return status;
  }

  async #listIndex(): Promise<void> {
    const stats = await unlessAbsent(stat(join(this.gitDir, "index")));
    const stamp = `${stats?.ino} ${stats?.ctimeMs}`;
    if (stamp === this.#index?.stamp) return;
    this.#index = { stamp, ...(await readIndex(this.git, (await this.#coreFlags())("sparsecheckout") ?? false)) };
  }

  async operation(): Promise<Operation> {
    const exists = async (name: string) => (await unlessAbsent(access(join(this.gitDir, name)))) !== null;
    const [merging, ...rebases] = await Promise.all([
      unlessAbsent(readFile(join(this.gitDir, "MERGE_HEAD"), "utf8")),
      exists("rebase-merge"),
      exists("rebase-apply"),
    ]);
    return { merging: splitLines(merging ?? ""), rebasing: rebases.includes(true) };
  }

  /** Throws a `GitError` for a path behind a symlink. */
  isIgnored(path: string): Promise<boolean> {
    return this.#ignores.ask(encodePath(`./${path}\0`), async (answers) =>
      /^[^!]/.test((await answers.fields(4))[2] ?? ""),
    );
  }

  /** Git reads ignore rules and settings once per process. */
  forgetRules(): void {
    this.#ignores.restart();
    this.attributes.forgetSettings();
  }

  /** The ids that git would commit for these files. The list ends early at a file that git cannot read. */
  cleanIds(paths: readonly string[]): Promise<string[]> {
    const lines = paths.map((path) => `${quotePath(path)}\n`);
    return despiteFailure(this.git.run(["hash-object", "--stdin-paths"], encodePath(lines.join(""))));
  }

  close(): void {
    this.commits.close();
    this.attributes.close();
    this.#ignores.close();
  }
}
