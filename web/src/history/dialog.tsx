import { signal, useSignal } from "@preact/signals";
import { messageOf } from "../../../src/core/errors.ts";
import type { Point, ResultOf } from "../../../src/core/protocol.ts";
import { plural } from "../../../src/core/text.ts";
import { ask, reportUnlessDisconnected } from "../state/host.ts";
import { history, workspace } from "../state/review.ts";
import { isPanelOpen } from "../threads/panel.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatTime } from "../ui/format.ts";
import { compare, showChangesOf } from "./compare.ts";
import "./history.css";

const isOpen = signal(false);
const revisions = signal<ResultOf<{ type: "revisions" }>>([]);
const DISK: Point = { kind: "disk" };
const HEAD: Point = { kind: "revision", name: "HEAD" };
const OTHER: Point = { kind: "revision", name: "" };

export function showHistory(): void {
  isOpen.value = true;
  ask({ type: "revisions" }).then((found) => {
    revisions.value = found;
  }, reportUnlessDisconnected);
}

function close(): void {
  isOpen.value = false;
}

function choices(): [label: string, point: Point][] {
  const { rounds, turns } = history.value;
  const edges = (kind: "round" | "turn", id: string, number: number) =>
    (["before", "after"] as const).map((edge): [string, Point] => [
      `${edge === "before" ? "Before" : "After"} ${kind} ${number}`,
      { kind, id, edge },
    ]);
  const commits: [string, Point][] = workspace.value?.isPlain
    ? [["First capture", HEAD]]
    : [
        ["HEAD", HEAD],
        ["A commit or branch…", OTHER],
      ];
  return [
    ["The disk", DISK],
    ...commits,
    ...rounds.flatMap(({ id }, index) => edges("round", id, index + 1)).reverse(),
    ...turns.flatMap(({ id, number }) => edges("turn", id, number)).reverse(),
  ];
}

function PointField({ name, initial }: { name: string; initial: Point }) {
  const chosen = useSignal(JSON.stringify(initial));
  return (
    <div>
      <label for={`point-${name}`}>{name}</label>
      <select
        id={`point-${name}`}
        name={name}
        value={chosen.value}
        onChange={({ currentTarget }) => {
          chosen.value = currentTarget.value;
        }}
      >
        {choices().map(([label, point]) => (
          <option key={JSON.stringify(point)} value={JSON.stringify(point)}>
            {label}
          </option>
        ))}
      </select>
      {chosen.value === JSON.stringify(OTHER) && (
        <input
          type="text"
          name={`${name} revision`}
          aria-label={`${name} revision`}
          list="revisions"
          placeholder="main, v1.2, HEAD~3"
          spellcheck={false}
          required
        />
      )}
    </div>
  );
}

function Picker() {
  const problem = useSignal("");
  const run = (showing: Promise<void>) =>
    showing.then(close, (error) => {
      problem.value = messageOf(error);
    });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const pointOf = (name: string): Point => {
      const typed = form.get(`${name} revision`);
      return typed === null ? JSON.parse(String(form.get(name))) : { kind: "revision", name: String(typed).trim() };
    };
    void run(compare(pointOf("From"), pointOf("To")));
  };
  const { rounds, turns } = history.value;
  const past = [
    ...rounds.map(({ id, at, comments }, index) => ({
      kind: "round" as const,
      id,
      at,
      title: `Round ${index + 1}`,
      comments,
      detail: plural(comments, "comment"),
    })),
    ...turns.map(({ id, at, number, files }) => ({
      kind: "turn" as const,
      id,
      at,
      title: `Turn ${number}`,
      comments: 0,
      detail: plural(files, "file"),
    })),
  ].sort((a, b) => b.at - a.at);
  return (
    <div class="history">
      <h3>Rounds and turns</h3>
      {past.length === 0 && <p class="muted">Each finished review, and each turn that changes files, appears here.</p>}
      <ul>
        {past.map(({ kind, id, at, title, comments, detail }) => (
          <li key={id}>
            <button
              type="button"
              class={`quiet ${kind}`}
              onClick={() => {
                if (comments > 0) isPanelOpen.value = true;
                void run(showChangesOf(kind, id, title));
              }}
            >
              <b>{title}</b> <span class="spacer">{detail}</span> <time>{formatTime(at)}</time>
            </button>
          </li>
        ))}
      </ul>
      <h3>Compare any two</h3>
      <form onSubmit={submit}>
        <PointField name="From" initial={HEAD} />
        <PointField name="To" initial={DISK} />
        <datalist id="revisions">
          {revisions.value.map(({ name, subject }) => (
            <option key={name} value={name} label={subject} />
          ))}
        </datalist>
        <footer>
          <span class="spacer problem" role="alert">
            {problem.value}
          </span>
          <button type="submit" class="strong">
            Compare
          </button>
        </footer>
      </form>
    </div>
  );
}

export function HistoryDialog() {
  return isOpen.value ? (
    <Dialog title="History" onClose={close}>
      <Picker />
    </Dialog>
  ) : null;
}
