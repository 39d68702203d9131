import type { Written } from "../../core/action.ts";
import { carry } from "../../core/carry.ts";
import type { Checkpoint } from "../../core/events.ts";
import type { Command, Decided } from "../../core/protocol.ts";
import { type Change, compare, lookUp, rebase, type Snapshot, sideOf } from "../../core/snapshot.ts";
import { flip } from "../../core/splice.ts";
import { sameEntry } from "../../core/version.ts";
import { mapPaced, paced } from "../../workspace/pace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { FileState } from "../../workspace/writer.ts";
import type { Host } from "../host.ts";
import type { LiveViews } from "../views/live.ts";
import { fileMerger } from "../views/merge-file.ts";
import { applyHunks } from "./hunks.ts";
import { markReviewed } from "./mark.ts";
import type { Rounds } from "./rounds.ts";
import { noHunks, sidesOf, stateOf } from "./sides.ts";
import { withSuggestion } from "./suggestion.ts";
import { type Cause, type Outcome, type Wish, writeUndoably } from "./writes.ts";

export interface DecisionContext {
  readonly workspace: Workspace;
  readonly views: LiveViews;
  readonly rounds: Rounds;
  readonly host: Host;
}

const DONE: Decided = { conflicts: [] };

/** Accept, revert and undo. Each acts on the versions that its command names. Run one at a time. */
export class Decisions {
  readonly #context: DecisionContext;

  constructor(context: DecisionContext) {
    this.#context = context;
  }

  async accept({ files, part, ...seen }: Command & { type: "accept" }): Promise<Decided> {
    const { workspace, views, rounds } = this.#context;
    const { baseline, list, blobs, scanner } = views;
    const { commits } = workspace;
    rounds.checkCurrent(seen);
    let snapshot = await markReviewed(baseline, files, scanner.disk.base, { list, blobs, commits });
    const paths = files.map(({ path }) => path);
    if (part?.hunks) {
      // Hunks of a renamed file go to its old name. The move itself stays pending.
      const path = part.from ?? part.path;
      if (!sameEntry((await lookUp(snapshot, [path], commits))(path), part.before)) return { conflicts: [part.path] };
      const { before, after } = await sidesOf(workspace, blobs, part);
      if (!before || !after) throw noHunks();
      const bytes = await paced(() => applyHunks(before.bytes, after.bytes, part.hunks ?? []));
      // Where git converts, the same bytes as on disk are the same version as on disk.
      const version = bytes.equals(after.bytes) ? part.after : null;
      const entry = { id: blobs.add(path, bytes), ...version, mode: before.mode };
      snapshot = { ...snapshot, files: new Map(snapshot.files).set(path, entry) };
      paths.push(path);
    }
    const changes = await compare(baseline.reviewed, snapshot, commits, paths);
    if (changes.length > 0) await this.#moveBaseline(snapshot, { kind: "accept", changes });
    return DONE;
  }

  async revert({ files }: Command & { type: "revert" }): Promise<Decided> {
    const { views } = this.#context;
    if (views.baseline.lost) throw new Error("The baseline is gone. Choose Start from HEAD first.");
    const stale = files.filter(({ path, after }) => !sameEntry(views.list.get(path)?.disk ?? null, after));
    if (stale.length > 0) return { conflicts: stale.map(({ path }) => path) };
    const wishes = await mapPaced(files, async (choice): Promise<Wish[]> => {
      const { path, from, after: expected, hunks } = choice;
      const { before, after } = await sidesOf(this.#context.workspace, views.blobs, choice, hunks !== undefined);
      if (!hunks) {
        if (from === undefined) return [{ path, expected, wanted: before }];
        return [
          { path, expected, wanted: null },
          { path: from, expected: null, wanted: before, movedFrom: path },
        ];
      }
      if (!before || !after) throw noHunks();
      const bytes = await paced(() => applyHunks(after.bytes, before.bytes, hunks.map(flip)));
      let growth = 0;
      const lines = hunks.map(({ before, after }) => {
        const start = after.start + growth;
        growth += before.end - before.start - (after.end - after.start);
        return { start, end: start + before.end - before.start };
      });
      return [{ path, expected, wanted: { bytes, mode: after.mode }, lines }];
    });
    const outcome = await this.#write(wishes.flat());
    if ("conflicts" in outcome) return outcome;
    // What goes back towards the reviewed version must leave that alone. A merge could put the change in another place.
    const reviewed = await lookUp(
      views.baseline.reviewed,
      wishes.flat().map(({ path }) => path),
      this.#context.workspace.commits,
    );
    const isBack = new Set(
      files.flatMap(({ path, from = path, before }) => (sameEntry(reviewed(from), before) ? [path, from] : [])),
    );
    await this.#carryWrite(wishes.flat(), outcome.written, isBack);
    return DONE;
  }

  async applySuggestion({ id, path, shown }: Command & { type: "apply-suggestion" }): Promise<Decided> {
    const { views } = this.#context;
    const thread = views.log.state.unsent.get(id) ?? views.log.state.sent.get(id);
    if (!thread) throw new Error("That comment is gone.");
    const present = (await stateOf(views.blobs, path, shown, "working")) as FileState;
    const bytes = await withSuggestion(thread, path, shown, present.bytes, views.blobs);
    if (bytes === null) return { conflicts: [path] };
    const outcome = await this.writeAsReviewed([{ path, expected: shown, wanted: { bytes, mode: shown.mode } }], {
      suggestion: id,
    });
    return "conflicts" in outcome ? outcome : DONE;
  }

  async writeAsReviewed(wishes: readonly Wish[], cause: Cause): Promise<Outcome> {
    const outcome = await this.#write(wishes, cause);
    if ("written" in outcome && this.#context.views.isLive) await this.#carryWrite(wishes, outcome.written);
    return outcome;
  }

  /** What the user has written through the review is not news to them, so it does not come back as pending. */
  async #carryWrite(wishes: readonly Wish[], { id, files }: Written, except = new Set<string>()): Promise<void> {
    const { views } = this.#context;
    const shown = new Map(wishes.map(({ path, expected }) => [path, expected]));
    const { snapshot, changes } = await this.#ontoReviewed(
      files.flatMap(({ path, after }) => (except.has(path) ? [] : { path, before: shown.get(path) ?? null, after })),
    );
    if (changes.length > 0 && !views.baseline.lost)
      await this.#moveBaseline(snapshot, { kind: "revert", target: id, changes });
    await views.afterAction([...shown.keys()]);
  }

  async undo(id: string): Promise<Decided> {
    const { views } = this.#context;
    await views.journal.load();
    const action = views.actions().find((one) => one.id === id);
    if (!action || action.isUndone) throw new Error("That is undone already.");
    if (!views.log.state.checkpoints.has(id)) return this.#undoWrite(id);
    const checkpoint = views.log.state.checkpoints.get(id) as Checkpoint;
    const { commits } = this.#context.workspace;
    const earlier = views.log.state.baselineBefore(checkpoint);
    const moved = views.log.state.snapshotAt(checkpoint);
    if (action.kind !== "accept" && (await compare(moved, views.baseline.snapshot, commits)).length === 0) {
      // Back to the old commit too, so that what came from upstream is set aside again.
      await this.#context.rounds.checkpoint(earlier.snapshot, { kind: "undo", target: id, branch: earlier.branch });
      return DONE;
    }
    const forward = action.kind === "accept" ? action.changes : await compare(earlier.snapshot, moved, commits);
    const { snapshot, conflicts, changes } = await this.#ontoReviewed(forward.map(reversed));
    if (conflicts.length > 0) return { conflicts };
    await this.#moveBaseline(snapshot, { kind: "undo", target: id, changes });
    return DONE;
  }

  async #undoWrite(id: string): Promise<Decided> {
    const { views } = this.#context;
    const files = views.journal.entries.find((entry) => entry.id === id)?.files ?? [];
    const wishes = await mapPaced(files, async ({ path, before, after, permissions }) => {
      const state = await stateOf(views.blobs, path, before, "stored");
      return { path, expected: after, wanted: state && { ...state, permissions } };
    });
    const outcome = await this.#write(wishes, { undoes: id });
    if ("conflicts" in outcome) return outcome;
    const carried = [...views.log.state.checkpoints.values()].find(({ target }) => target === id)?.changes ?? [];
    const { snapshot, changes } = await this.#ontoReviewed(carried.map(reversed));
    if (changes.length > 0) await this.#moveBaseline(snapshot, { kind: "undo", target: id, changes });
    await views.afterAction(files.map(({ path }) => path));
    return DONE;
  }

  #write(wishes: readonly Wish[], cause: Cause = {}) {
    const { workspace, views, host } = this.#context;
    if (new Set(wishes.map(({ path }) => path)).size < wishes.length) throw new Error("A file is named twice.");
    return writeUndoably(wishes, cause, workspace, views, host);
  }

  async #ontoReviewed(wanted: readonly Change[]) {
    const {
      workspace: { commits },
      views: { baseline, blobs },
    } = this.#context;
    const paths = wanted.map(({ path }) => path);
    const carried = await carry(
      sideOf(wanted, "before"),
      sideOf(wanted, "after"),
      paths,
      baseline.reviewed,
      commits,
      fileMerger(blobs),
    );
    return { ...carried, changes: await compare(baseline.reviewed, carried.snapshot, commits, paths) };
  }

  async #moveBaseline(
    snapshot: Snapshot,
    details: Pick<Checkpoint, "kind" | "target"> & { changes: Change[] },
  ): Promise<void> {
    const { workspace, views, rounds } = this.#context;
    // Undo needs the versions that are replaced, and one that was merged here is nowhere else.
    await mapPaced(details.changes, ({ before }) => before && views.blobs.keepIfMade(before.id));
    views.forgetOpened(details.changes.map(({ path }) => path));
    const moved = await rebase(snapshot, views.scanner.disk.base, workspace.commits);
    await rounds.checkpoint(moved, { ...details, branch: views.baseline.branch });
  }
}

function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}
