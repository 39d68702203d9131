import { join } from "node:path";
import { LIMITS } from "../core/limits.ts";
import { isWorkspacePath } from "../core/paths.ts";
import type { Preferences } from "../core/preferences.ts";
import type { Command, FileVersion, Update } from "../core/protocol.ts";
import { printablePath } from "../core/text.ts";
import type { Draft } from "../core/thread.ts";
import { hasBytes } from "../core/version.ts";
import { searchFiles } from "../workspace/file-search.ts";
import { listRevisions } from "../workspace/revisions.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Decisions } from "./decide/decisions.ts";
import { planRevert } from "./decide/revert-plan.ts";
import type { Rounds } from "./decide/rounds.ts";
import type { Host } from "./host.ts";
import type { Proposals } from "./proposal/proposals.ts";
import type { Comments } from "./threads/comments.ts";
import { discuss } from "./threads/discussion.ts";
import type { Leftovers } from "./threads/leftovers.ts";
import type { LiveViews } from "./views/live.ts";
import type { Opened } from "./views/opened.ts";
import { resolvePoint } from "./views/points.ts";

export interface Parts {
  readonly workspace: Workspace;
  readonly views: LiveViews;
  readonly comments: Comments;
  readonly rounds: Rounds;
  readonly decisions: Decisions;
  readonly proposals: Proposals;
  readonly leftovers: Leftovers;
  readonly host: Host;
  readonly opened: Opened;
  /** Runs work in the review's one queue. */
  readonly enqueue: <T>(work: () => Promise<T>) => Promise<T>;
  /** The same for work that may change the comments. */
  readonly mutate: <T>(work: () => Promise<T>) => Promise<T>;
  readonly publish: (update: Update) => void;
  readonly publishComments: () => void;
  /** For the pages that connect from now on. */
  readonly prefer: (changes: Partial<Preferences>) => void;
  readonly close: () => void;
}

/** These rest on a baseline and on the whole disk, which a review of one proposal does not have. */
const LIVE_ONLY: readonly Command["type"][] = [
  "finish",
  "accept",
  "revert",
  "plan-revert",
  "apply-suggestion",
  "annotate",
  "compare",
  "continue",
  "restart-from-head",
  "include-commits",
];

/** Takes each command to the part of the review that does it. A command may name only paths that were listed. */
export class Commands {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async run(command: Command): Promise<unknown> {
    const { workspace, views, comments, rounds, decisions, proposals, host, enqueue, mutate } = this.#parts;
    if (!views.isLive && LIVE_ONLY.includes(command.type)) throw new Error("This review has only a verdict to give.");
    switch (command.type) {
      case "hello":
        return;
      case "read":
        this.#checkListed(command.path);
        return views.blobs.content(
          command.path,
          command.blob,
          command.large ? LIMITS.content : LIMITS.drawnAtOnce,
          true,
        );
      case "shown":
        return this.#shown(command.baseline, command.file);
      case "draft":
        this.#putDraft(command.draft);
        return comments.stored();
      case "discard-draft":
        comments.discardDraft(command.id);
        this.#parts.publishComments();
        return comments.stored();
      case "save-comment":
        this.#putDraft(command.draft);
        return mutate(() => comments.save(command.draft));
      case "delete-comment":
        return mutate(() => comments.delete(command.id));
      case "finish":
        return mutate(() => rounds.finish(command));
      case "accept":
        this.#checkListed(command.part?.path, command.part?.from);
        return mutate(() => decisions.accept(command));
      case "tick":
        return enqueue(async () => this.#parts.publish({ summary: { ticks: await proposals.tick(command) } }));
      case "verdict":
        return mutate(() => proposals.decide(command));
      case "discuss":
        return mutate(() => discuss(comments, views, host, command.ids));
      case "resolve":
        return mutate(async () => {
          await views.log.append({ event: { type: "thread", id: command.id, isResolved: command.isResolved } });
          await views.refresh([]);
        });
      case "apply-suggestion":
        this.#checkListed(command.path);
        return mutate(() => decisions.applySuggestion(command));
      case "search":
        return searchFiles(workspace, command.words);
      case "annotate":
        return enqueue(() => this.#annotate(command.paths));
      case "plan-revert":
        return enqueue(() => planRevert(workspace, views));
      case "revert":
        for (const { path, from } of command.files) this.#checkListed(path, from);
        return mutate(() => decisions.revert(command));
      case "undo":
        return mutate(() => decisions.undo(command.id));
      case "compare":
        return enqueue(() => this.#compare(command));
      case "revisions":
        return workspace.isPlain ? [] : listRevisions(workspace.top.git);
      case "open-in-editor":
        this.#checkListed(command.path);
        return (await import("../workspace/editor.ts")).openInEditor(join(workspace.root, command.path), command.line);
      case "insert-feedback":
        return this.#deliver(views.log.state.lastFeedback);
      case "continue":
        return mutate(() => this.#parts.leftovers.take());
      case "restart-from-head":
        return mutate(() => rounds.restartFrom(command.head));
      case "include-commits":
        return mutate(() => rounds.includeCommits());
      case "prefer":
        return this.#parts.prefer(command.preferences);
      case "close":
        return this.#parts.close();
    }
  }

  #checkListed(...paths: (string | undefined)[]): void {
    this.#parts.views.list.checkListed(paths);
  }

  async #shown(baseline: string, file: FileVersion): Promise<void> {
    this.#checkListed(file.path);
    if (baseline !== this.#parts.views.baseline.id) return;
    this.#parts.publish({ opened: [file] });
    const { path, entry } = file;
    await this.#parts.opened.add(
      file,
      hasBytes(entry) ? this.#parts.views.blobs.bytes(path, entry.id) : Promise.resolve(null),
    );
  }

  #putDraft(draft: Draft): void {
    this.#parts.comments.putDraft(draft);
    this.#parts.publish({ summary: { drafts: [...this.#parts.comments.drafts.values()] } });
  }

  async #annotate(paths: readonly string[]): Promise<void> {
    const { annotated, list } = this.#parts.views;
    const inside = paths.filter(isWorkspacePath);
    for (const path of inside) annotated.add(path);
    await this.#parts.views.refresh(inside);
    const missing = paths.find((path) => !list.get(path)?.disk);
    if (missing === undefined) return;
    annotated.delete(missing);
    throw new Error(`${printablePath(missing)} is outside the workspace, ignored by git, or gone.`);
  }

  async #compare({ points, title }: Command & { type: "compare" }): Promise<void> {
    const [from, to] = await Promise.all(
      (points ?? []).map((point) => resolvePoint(point, this.#parts.workspace, this.#parts.views)),
    );
    await this.#parts.views.pick(from && to && { from: from.snapshot, to: to.snapshot });
    if (!from || !to) return this.#parts.publish({ summary: { comparison: null } });
    const { checkpoints, sent } = this.#parts.views.log.state;
    const ids =
      (points?.[1].kind === "round" && points[1].edge === "after" && checkpoints.get(points[1].id)?.threads) || [];
    const threads = ids.flatMap((id) => sent.get(id) ?? []);
    this.#parts.publish({
      summary: {
        comparison: { title: title ?? `${from.label} → ${to.label}`, before: from.label, after: to.label, threads },
      },
    });
  }

  #deliver(feedback: string): void {
    if (!feedback) throw new Error("No review here has had comments yet.");
    this.#parts.host.enableReplies();
    this.#parts.host.deliver(feedback);
  }
}
