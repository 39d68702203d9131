import { LIMITS } from "../core/limits.ts";
import { folderOf, within } from "../core/paths.ts";
import type { PathAttributes } from "./attributes.ts";
import { GitError } from "./git.ts";
import { type History, readHistory } from "./history.ts";
import { encodePath } from "./names.ts";
import { mapPaced } from "./pace.ts";
import { type CaptureLimit, capturedObjects, openCapture } from "./plain-folder.ts";
import { Repositories } from "./repositories.ts";
import { type Depth, type GitSetup, Repository } from "./repository.ts";
import type { StateFolder } from "./state-folder.ts";
import { type InnerState, type Survey, survey } from "./survey.ts";

const HISTORIES = new Map<string, Promise<History>>();

/** The folder under review. It takes each question about a file to the repository that the file is in. */
export class Workspace {
  readonly root: string;
  readonly top: Repository;
  readonly commits: Repositories;
  /** It is in no repository, and `top` is a private one whose HEAD is its first capture. */
  readonly isPlain: boolean;
  #inner: ReadonlyMap<string, InnerState> = new Map();

  /** The repository that holds `folder`, or else the folder itself, which is captured if it has not been yet.
   * With `null` for a limit, it is not: that is for those who read only the files that they name. */
  static async open(
    folder: string,
    state: StateFolder,
    limit: CaptureLimit | null = LIMITS.capture,
  ): Promise<Workspace> {
    // Git runs LFS's filter to compare a file, and that keeps a copy. Without a state folder, it keeps it as usual.
    const [scratch] = await Promise.allSettled([state.scratchName("lfs")]);
    const options = scratch.status === "fulfilled" ? ["-c", `lfs.storage=${scratch.value}`] : [];
    // After a `git init`, the review still has its baseline in the folder's capture.
    const setup = { options, env: capturedObjects(state) };
    const found = await Repository.open(folder, setup);
    const top = found ?? (await openCapture(folder, state, limit));
    return new Workspace(top, setup, found === null);
  }

  private constructor(top: Repository, setup: GitSetup, isPlain: boolean) {
    this.root = top.root;
    this.top = top;
    this.isPlain = isPlain;
    this.commits = new Repositories(top, setup);
  }

  /** The path to give the file system. */
  locate(path: string): Buffer {
    return encodePath(path === "" ? this.root : `${this.root}/${path}`);
  }

  async survey(depth: Depth): Promise<Survey> {
    const found = await survey(this.commits, depth);
    this.#inner = found.inner;
    return found;
  }

  /** As the last survey found them. */
  get repositories(): Repository[] {
    return [this.top, ...[...this.#inner.values()].flatMap((state) => ("head" in state ? state.repository : []))];
  }

  innerAt(folder: string): InnerState | undefined {
    return this.#inner.get(folder);
  }

  /** The innermost repository around `path`, and the path as that knows it. */
  ownerOf(path: string): { repository: Repository; path: string } {
    for (let folder = folderOf(path); this.#inner.size > 0 && folder !== ""; folder = folderOf(folder)) {
      const state = this.#inner.get(folder);
      if (state && "head" in state) return { repository: state.repository, path: within(folder, path) };
    }
    return { repository: this.top, path };
  }

  /** Read once in a process. A commit or two more would change no score. */
  history(): Promise<History> {
    const history = HISTORIES.get(this.top.gitDir) ?? readHistory(this.top.git, "HEAD");
    HISTORIES.set(this.top.gitDir, history);
    history.catch(() => HISTORIES.delete(this.top.gitDir));
    return history;
  }

  blobId(path: string, bytes: Buffer): string {
    return this.ownerOf(path).repository.blobId(bytes);
  }

  attributesOf(path: string): Promise<PathAttributes> {
    const owner = this.ownerOf(path);
    return owner.repository.attributes.of(owner.path);
  }

  /** Those of `paths` that no ignore rule matches. Git refuses a path behind a symlink; then all count as kept. */
  async notIgnored(paths: readonly string[]): Promise<string[]> {
    try {
      const ignored = await mapPaced(paths, (path) => {
        const owner = this.ownerOf(path);
        return owner.repository.isIgnored(owner.path);
      });
      return paths.filter((_, index) => !ignored[index]);
    } catch (error) {
      if (error instanceof GitError) return [...paths];
      throw error;
    }
  }

  /** The ids that git would commit for these files, as far as it can read them. */
  async cleanIds(paths: readonly string[]): Promise<Map<string, string | undefined>> {
    const ids = new Map<string, string | undefined>();
    for (const [repository, own] of Map.groupBy(paths, (path) => this.ownerOf(path).repository)) {
      const found = await repository.cleanIds(own.map((path) => this.ownerOf(path).path));
      for (const [index, path] of own.entries()) ids.set(path, found[index]);
    }
    return ids;
  }

  close(): void {
    this.commits.close();
  }
}
