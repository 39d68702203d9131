import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Leaves out the user's git settings, and a repository that a git hook may have named. */
const GIT_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
};

/** A real git repository for the demo, a test or the benchmark. */
export class ScratchRepository {
  readonly root: string;

  constructor(root: string, initOptions: string[] = []) {
    this.root = root;
    mkdirSync(root, { recursive: true });
    this.git("init", "-q", "-b", "main", ...initOptions);
    this.git("config", "user.name", "Review Loop");
    this.git("config", "user.email", "review-loop@example.invalid");
    this.git("config", "gc.auto", "0");
  }

  git(...args: string[]): string {
    return this.output(...args).trim();
  }

  output(...args: string[]): string {
    return execFileSync("git", args, {
      cwd: this.root,
      env: GIT_ENV,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    });
  }

  /** `null` deletes. */
  write(files: Record<string, string | Buffer | null>): this {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.root, path);
      if (content === null) rmSync(file, { recursive: true });
      else {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
      }
    }
    return this;
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), "utf8");
  }

  commit(message = "Commit everything"): this {
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this;
  }
}
