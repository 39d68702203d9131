import { randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "../../core/limits.ts";
import { isWorkspacePath } from "../../core/paths.ts";
import { compare, type Snapshot } from "../../core/snapshot.ts";
import type { Turn, TurnStart } from "../../core/turn.ts";
import { type Entry, hasBytes } from "../../core/version.ts";
import { pathFrom } from "../../workspace/names.ts";
import { mapPaced } from "../../workspace/pace.ts";
import { type CaptureLimit, TooLarge } from "../../workspace/plain-folder.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { Host } from "../host.ts";
import { encodeEntry } from "../log/entries.ts";
import { Key } from "../log/key.ts";
import { ChangeReader } from "../views/change-reader.ts";
import { replayUpstream } from "../views/upstream.ts";
import { storeTurnSnapshot } from "./snapshots.ts";

export interface RunningTurn extends TurnStart {
  readonly before: Snapshot;
  /** Files, and folders with a slash, that git ignored then. */
  readonly ignored: ReadonlySet<string>;
}

/** This workspace is not one to snapshot unasked. */
export class CaptureRefused extends Error {}

export function wasIgnored({ ignored }: RunningTurn, path: string): boolean {
  return ignored.has(path) || [...path.matchAll(/\//g)].some(({ index }) => ignored.has(path.slice(0, index + 1)));
}

/** Snapshots the workspace around each turn, so that it sees edits by any tool. Use one method at a time. */
export class TurnRecorder {
  readonly #cwd: string;
  readonly #folder: StateFolder;
  readonly #host: Host;
  readonly #kept = new Set<string>();
  #reader: ChangeReader | undefined;

  constructor(cwd: string, folder: StateFolder, host: Host) {
    this.#cwd = cwd;
    this.#folder = folder;
    this.#host = host;
  }

  async reader(limit: CaptureLimit = LIMITS.capture): Promise<ChangeReader> {
    // The agent may have run `git init`, or deleted the repository.
    const known = this.#reader?.workspace;
    if (known && known.isPlain === existsSync(join(known.root, ".git"))) this.close();
    this.#reader ??= new ChangeReader(await Workspace.open(this.#cwd, this.#folder, limit), this.#folder);
    return this.#reader;
  }

  /** Throws `CaptureRefused` in a home directory, and past the limit. */
  async begin(number: number): Promise<RunningTurn> {
    const startedAt = Date.now();
    // `review-loop clean --stored` may have run since.
    if (this.#kept.size > 0 && !(await this.#reader?.turnStore.get([...this.#kept][0] as string))) this.#kept.clear();
    const { reader, survey, snapshot: before } = await this.#capture();
    await this.#keep(reader, before.files);
    return {
      id: randomUUID(),
      number,
      startedAt,
      committed: survey.position.committed,
      before,
      ignored: new Set(survey.ignored),
    };
  }

  async #capture(earlier?: Snapshot) {
    const limit = LIMITS.automaticCapture;
    try {
      refuseHome(this.#cwd);
      const reader = await this.reader(limit);
      const { workspace, scanner } = reader;
      refuseHome(workspace.root);
      const survey = await workspace.survey({ listsIndex: true, listsIgnored: !earlier });
      const tooLarge = () => new TooLarge(`What is uncommitted in ${workspace.root} is`, limit);
      if (survey.paths.size > limit.files) throw tooLarge();
      const snapshot = await reader.snapshot(survey, earlier);
      const sizes = Array.from(snapshot.files.keys(), (path) => scanner.captureOf(path)?.size ?? 0);
      if (sizes.reduce((sum, size) => (size > LIMITS.content ? sum : sum + size), 0) > limit.bytes) throw tooLarge();
      return { reader, survey, snapshot };
    } catch (error) {
      throw error instanceof TooLarge ? new CaptureRefused(error.message) : error;
    }
  }

  isInIgnoredFolder(running: RunningTurn): boolean {
    return wasIgnored(
      running,
      `${pathFrom(this.#reader?.workspace.root ?? this.#cwd, realpathSync.native(this.#cwd))}/`,
    );
  }

  /** Logs the turn, unless it changed nothing. */
  async end(running: RunningTurn): Promise<Turn | null> {
    const { before, ignored: _, ...start } = running;
    const { reader, survey, snapshot: after } = await this.#capture(before);
    const { workspace, blobs } = reader;
    if (!(await workspace.commits.holding("", before.base.commit)))
      throw new Error("The commit that it began on is gone.");
    const { reviewed: from } = await replayUpstream(before, [], survey.position, { workspace, blobs });
    const changes = (await compare(from, after, workspace.commits)).map((change) =>
      wasIgnored(running, change.path) ? { ...change, wasIgnored: true as const } : change,
    );
    const madeCommits = !isDeepStrictEqual(start.committed, survey.position.committed);
    if (changes.length === 0 && !madeCommits) return null;
    const changed = (snapshot: Snapshot) =>
      changes.map(({ path }) => [path, snapshot.files.get(path) ?? null] as const);
    await this.#keep(reader, [...changed(from), ...changed(after)]);
    const snapshot = await storeTurnSnapshot(after, reader.turnStore);
    const turn = { ...start, endedAt: Date.now(), madeCommits, changes, snapshot };
    const key = async () => (await Key.find(this.#folder)) ?? Key.create(this.#folder);
    this.#host.append(await encodeEntry({ event: { type: "turn", turn } }, key));
    return turn;
  }

  /** Those of these absolute paths that no diff shows: ignored files, and files outside the workspace. */
  async unseen(files: Iterable<string>): Promise<string[]> {
    const { workspace, scanner } = await this.reader();
    const found = await mapPaced(files, async (file) => {
      const real = existsSync(file) ? realpathSync.native(file) : file;
      const path = pathFrom(workspace.root, real);
      if (!isWorkspacePath(path)) return real;
      const [committed] = await workspace.commits.entries(scanner.disk.base, [path]);
      const isListed = committed || scanner.captureOf(path) || (await workspace.notIgnored([path])).length > 0;
      return isListed ? [] : path;
    });
    return [...new Set(found.flat())].sort();
  }

  async #keep({ blobs, turnStore }: ChangeReader, files: Iterable<readonly [string, Entry]>): Promise<void> {
    await mapPaced(files, async ([path, entry]) => {
      if (!hasBytes(entry) || this.#kept.has(entry.id)) return;
      const bytes = await blobs.bytes(path, entry.id);
      if (bytes) await turnStore.put(entry.id, bytes);
      if (bytes) this.#kept.add(entry.id);
    });
  }

  close(): void {
    this.#reader?.workspace.close();
    this.#reader = undefined;
  }
}

function refuseHome(folder: string): void {
  const way = existsSync(homedir()) ? relative(realpathSync.native(folder), realpathSync.native(homedir())) : "..";
  // From another drive, the way is absolute.
  const isAtOrAboveHome = !isAbsolute(way) && way.split(sep)[0] !== "..";
  if (isAtOrAboveHome) throw new CaptureRefused(`${folder} is your home directory, or holds it.`);
}
