import { type Action, actionsIn, type Written } from "../../core/action.ts";
import type { ReviewState } from "../../core/events.ts";
import type { Change } from "../../core/snapshot.ts";
import { authorshipOf, type FileStory, type Touch } from "../../core/turn.ts";
import { type Entry, sameEntry } from "../../core/version.ts";
import type { Annotations } from "../views/file-list.ts";
import { wasIgnored } from "./recorder.ts";
import type { TurnStatus } from "./view.ts";

/** What turns and the user have done to each file, as of one moment. */
export class Story {
  readonly actions: readonly Action[];
  /** For each file that was accepted or reverted in this round, the change that was. */
  readonly settled = new Map<string, Change & { readonly kind: "accepted" | "reverted" }>();
  readonly #state: ReviewState;
  readonly #turns: TurnStatus;
  readonly #since: number;
  readonly #leftPending: ReadonlySet<string>;
  readonly #actionIds = new Map<string, string[]>();
  readonly #accepted = new Map<string, Change[]>();
  readonly #writes = new Map<string, Touch[]>();

  /** The round began at `since`, or with the log if that is 0. */
  constructor(state: ReviewState, journal: readonly Written[], turns: TurnStatus, since: number) {
    this.#state = state;
    this.#turns = turns;
    this.#since = since;
    this.#leftPending = new Set(state.rounds.at(-1)?.leftPending);
    this.actions = actionsIn(state, journal);
    const add = <T>(map: Map<string, T[]>, path: string, item: T) => map.set(path, [...(map.get(path) ?? []), item]);
    const cancelled = new Set(journal.flatMap(({ id, undoes }) => (undoes ? [id, undoes] : [])));
    for (const { at, files } of journal.filter(({ id }) => !cancelled.has(id)))
      for (const file of files) add(this.#writes, file.path, { ...file, at });
    for (const { id, at, kind, isUndone, changes } of this.actions) {
      for (const { path, before, after } of changes) {
        add(this.#actionIds, path, id);
        if (isUndone || at < (since || (state.start?.createdAt ?? 0))) continue;
        const earlier = this.settled.get(path);
        if (kind === "accept") {
          add(this.#accepted, path, { path, before, after });
          this.settled.set(path, {
            kind: "accepted",
            path,
            before: earlier?.kind === "accepted" ? earlier.before : before,
            after,
          });
        } else if (kind === "revert" && earlier?.kind !== "accepted") {
          this.settled.set(path, { kind: "reverted", path, before: after, after: earlier ? earlier.after : before });
        }
      }
    }
  }

  /** `turnStart` is the file as it was when the running turn began. Whatever differs from that is the turn's. */
  of(path: string, disk: Entry, turnStart: Entry): FileStory {
    const { running } = this.#turns;
    const touches = [...(this.#state.touches.get(path) ?? []), ...(this.#writes.get(path) ?? [])].sort(
      (a, b) => a.at - b.at,
    );
    if (running && !sameEntry(turnStart, disk)) {
      const at = Number.POSITIVE_INFINITY;
      const ignored = wasIgnored(running, path) || undefined;
      touches.push({
        path,
        before: turnStart,
        after: disk,
        at,
        turn: { ...running, endedAt: at },
        wasIgnored: ignored,
      });
    }
    const { start } = this.#state;
    const isInRound = ({ turn }: Touch) =>
      turn !== undefined &&
      (turn.startedAt > (this.#since || (start?.createdAt ?? 0)) ||
        (this.#since === 0 && turn.committed.commit === start?.head));
    return {
      touches: touches.map((touch) => ({ ...touch, isInRound: isInRound(touch) })),
      since: this.#since,
      wasCurrent: !this.#leftPending.has(path),
      accepted: this.#accepted.get(path) ?? [],
    };
  }

  readonly annotate = (path: string, reviewed: Entry, disk: Entry, turnStart: Entry): Annotations => ({
    // Where turns are not captured, nothing can be said of who changed what.
    by: this.#turns.isCaptured ? authorshipOf(this.of(path, disk, turnStart), reviewed, disk) : undefined,
    actions: this.#actionIds.get(path),
    decision: this.settled.get(path)?.kind,
  });
}
