import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { cannotWrite } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { ENTRY_PREFIX, type LogEntry } from "../review/host.ts";
import { nameOfWorkspace } from "../workspace/names.ts";
import { StateFolder } from "../workspace/state-folder.ts";
import { CWD, STATE } from "./places.ts";

const About = v.object({
  version: v.literal(1),
  root: v.string(),
  /** The port that was asked for, or 0. */
  port: v.number(),
  /** Whether a window may be opened. */
  open: v.boolean(),
});
type About = v.InferOutput<typeof About>;

const Server = v.object({ pid: v.number(), port: v.number(), secret: v.string(), proposal: v.string() });
export type Server = v.InferOutput<typeof Server>;

const Line = v.pipe(v.string(), v.parseJson(), v.object({ type: v.string(), data: v.unknown() }));

export interface Where {
  readonly dir?: string;
}

function sessionsIn({ dir }: Where): string {
  return dir === undefined ? join(STATE.path, "reviews") : resolve(CWD, dir);
}

/** The folder of one review, with its log. Commands and its server may append at the same time. */
export class Session {
  readonly id: string;
  readonly dir: string;
  readonly folder: StateFolder;
  readonly #log: string;

  static fresh(where: Where): Session {
    return new Session(`${new Date().toISOString().slice(0, 10)}-${randomBytes(3).toString("hex")}`, where);
  }

  static find(id: string, where: Where): Session {
    const session = new Session(id, where);
    if (session.#exists) return session;
    throw new Error(`There is no review "${oneLine(id)}" in ${session.dir}. Give the --dir that it was opened with.`);
  }

  static async all(where: Where): Promise<Session[]> {
    const ids = await new StateFolder(sessionsIn(where)).list("");
    return ids.map((id) => new Session(id, where)).filter((session) => session.#exists);
  }

  /** The one log of a workspace's live review. */
  static live(root: string, where: Where): Session {
    return new Session(`live-${nameOfWorkspace(root)}`, where);
  }

  static async removeLive(where: Where): Promise<void> {
    const folder = new StateFolder(sessionsIn(where));
    for (const id of await folder.list("")) if (/^live-[0-9a-f]{32}$/.test(id)) await folder.remove(id);
  }

  constructor(id: string, where: Where) {
    this.id = id;
    this.dir = sessionsIn(where);
    this.folder = new StateFolder(join(this.dir, id));
    this.#log = join(this.folder.path, "log.jsonl");
  }

  get #exists(): boolean {
    return /^\d{4}-\d\d-\d\d-[0-9a-f]{6}$/.test(this.id) && existsSync(join(this.folder.path, "review.json"));
  }

  async about(): Promise<About> {
    const about = await this.folder.readJson("review.json", About);
    if (!about) throw new Error(`The review ${this.id} has been deleted.`);
    return about;
  }

  async save(about: Omit<About, "version">): Promise<void> {
    // It may be inside the workspace.
    await this.folder.write(".gitignore", "*\n", false);
    await this.folder.write("review.json", JSON.stringify({ version: 1, ...about }));
  }

  /** Notes that the agent has been given the verdict on this proposal. */
  markReported(proposal: string): Promise<void> {
    return this.folder.write("reported.json", JSON.stringify(proposal), false);
  }

  async wasReported(proposal: string): Promise<boolean> {
    return (await this.folder.readJson("reported.json", v.string())) === proposal;
  }

  /** The one that was started last, which may be dead. */
  server(): Promise<Server | null> {
    return this.folder.readJson("server.json", v.fallback(v.nullable(Server), null));
  }

  claim(server: Omit<Server, "pid">): Promise<void> {
    return this.folder.write("server.json", JSON.stringify({ pid: process.pid, ...server }));
  }

  /** The log's size and the time of its last entry. */
  get logStats(): { size: number; mtimeMs: number } {
    return statSync(this.#log, { throwIfNoEntry: false }) ?? { size: 0, mtimeMs: 0 };
  }

  #text(): string {
    return this.logStats.size === 0 ? "" : readFileSync(this.#log, "utf8");
  }

  /** A line without its end is still being written. */
  readonly readLog = (): LogEntry[] =>
    this.#text()
      .split("\n")
      .slice(0, -1)
      .filter((line) => line !== "")
      .map((line) => v.parse(v.fallback(Line, { type: `${ENTRY_PREFIX}damaged`, data: null }), line));

  /** The line break in front ends whatever a killed process has left unfinished. */
  readonly append = (entry: LogEntry): void => {
    try {
      appendFileSync(this.#log, `\n${JSON.stringify(entry)}\n`, { mode: 0o600, flush: true });
    } catch (cause) {
      throw cannotWrite(this.#log, cause);
    }
  };
}
