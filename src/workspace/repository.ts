import { createHash, type Hash } from "node:crypto";
import { resolve } from "node:path";
import { CommitReader } from "./commit-reader.ts";
import { Git, GitError } from "./git.ts";
import { GitPipe } from "./git-pipe.ts";
import { decodePath, encodePath } from "./names.ts";
import { mapPaced } from "./pace.ts";

/** Whether the disk can be believed about a file's mode. */
export interface DiskSupport {
  readonly executableBit: boolean;
  readonly symlinks: boolean;
}

/** The user's repository, read through the git program and never written. */
export class Repository {
  readonly root: string;
  readonly gitDir: string;
  /** What linked worktrees share. */
  readonly commonDir: string;
  readonly git: Git;
  readonly commits: CommitReader;
  readonly #algorithm: string;
  readonly #ignores: GitPipe;

  /** Finds the repository that holds `folder`. */
  static async open(folder: string): Promise<Repository> {
    const questions = ["--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format"];
    try {
      const answers = await new Git(folder).run(["rev-parse", ...questions]);
      const [root = "", gitDir = "", commonDir = "", algorithm = ""] = answers.toString().split("\n");
      return new Repository(root, gitDir, resolve(folder, commonDir), algorithm);
    } catch (cause) {
      if (!(cause instanceof GitError && cause.message.includes("not a git repository"))) throw cause;
      throw new Error(`${folder} is not in a git repository. Run git init there, or start in one.`, { cause });
    }
  }

  private constructor(root: string, gitDir: string, commonDir: string, algorithm: string) {
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.#algorithm = algorithm;
    // Named outright, so that git does not move on to an outer repository if this one is deleted.
    this.git = new Git(root, [`--git-dir=${gitDir}`, `--work-tree=${root}`]);
    this.commits = new CommitReader(this.git, algorithm);
    this.#ignores = new GitPipe(this.git, ["check-ignore", "--no-index", "--stdin", "-z", "-v", "--non-matching"]);
  }

  /** The path to give the file system. */
  locate(path: string): Buffer {
    return encodePath(path === "" ? this.root : `${this.root}/${path}`);
  }

  /** A hash that yields a blob id once it has been fed `size` bytes. */
  blobHash(size: number): Hash {
    return createHash(this.#algorithm).update(`blob ${size}\0`);
  }

  blobId(bytes: Buffer): string {
    return this.blobHash(bytes.length).update(bytes).digest("hex");
  }

  /** Answers for `core.filemode`, `core.symlinks` and `core.sparsecheckout`; `undefined` where one is not set. */
  async #coreFlags(): Promise<(key: string) => boolean | undefined> {
    const query = ["config", "--type=bool", "--get-regexp", "^core\\.(filemode|symlinks|sparsecheckout)$"];
    const output = await this.git.run(query).catch((error) => {
      if (error instanceof GitError && error.status === 1) return "";
      throw error;
    });
    const lines = output.toString().split("\n");
    return (key) => lines.findLast((line) => line.startsWith(`core.${key} `))?.endsWith("true");
  }

  async diskSupport(): Promise<DiskSupport> {
    const flag = await this.#coreFlags();
    return { executableBit: flag("filemode") ?? true, symlinks: flag("symlinks") ?? true };
  }

  /**
   * The tracked files that `git status` does not look at: those marked assume-unchanged or skip-worktree.
   * A sparse checkout uses the second mark for the files that it leaves out, and takes it off those that are there.
   */
  async uncheckedPaths(): Promise<string[]> {
    const marked = (await this.#coreFlags())("sparsecheckout") ? /\0h ([^\0]+)(?=\0)/g : /\0[hsS] ([^\0]+)(?=\0)/g;
    const paths: string[] = [];
    let unfinished = "\0";
    await this.git.stream(["ls-files", "-v", "-z"], (chunk) => {
      const records = unfinished + chunk.toString("latin1");
      for (const [, path = ""] of records.matchAll(marked)) paths.push(decodePath(Buffer.from(path, "latin1")));
      unfinished = records.slice(records.lastIndexOf("\0"));
    });
    return paths;
  }

  /** Those of `paths` that no ignore rule matches. Git refuses a path behind a symlink; then all count as kept. */
  async notIgnored(paths: readonly string[]): Promise<string[]> {
    const isIgnored = (path: string) =>
      this.#ignores.ask(encodePath(`./${path}\0`), async (answers) => {
        const fields: Buffer[] = [];
        while (fields.length < 4) fields.push(await answers.until(0));
        return /^[^!]/.test(String(fields[2]));
      });
    try {
      const ignored = await mapPaced(paths, isIgnored);
      return paths.filter((_, index) => !ignored[index]);
    } catch (error) {
      if (error instanceof GitError) return [...paths];
      throw error;
    }
  }

  /** Git reads the rules once per process. */
  forgetIgnoreRules(): void {
    this.#ignores.restart();
  }

  /** The ids that git would commit for these files. The list ends early at a file that git cannot read. */
  async cleanIds(paths: readonly string[]): Promise<string[]> {
    const quote = (path: string) => `"${path.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\n")}"\n`;
    const input = encodePath(paths.map(quote).join(""));
    const output = await this.git.run(["hash-object", "--stdin-paths"], input).catch((error) => {
      if (error instanceof GitError) return error.stdout;
      throw error;
    });
    return output.toString().split("\n").slice(0, -1);
  }

  close(): void {
    this.commits.close();
    this.#ignores.close();
  }
}
