import { CircleCheck, Equal, FileQuestionMark, LoaderCircle } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { View } from "../../../src/core/listing.ts";
import { UNKNOWN_LINE } from "../../../src/core/proposal.ts";
import { HunkControls } from "../decide/controls.tsx";
import { FileHistory } from "../history/file-history.tsx";
import { isOnProposal, selectedPath, upstreamFiles, view, viewFiles } from "../state/navigation.ts";
import { isInline } from "../state/preferences.ts";
import { baseline, lastTurn, proposal, settledFiles } from "../state/review.ts";
import { commentCounts, typingIn } from "../threads/comments.ts";
import { FileNotes, LineComments } from "../threads/file-comments.tsx";
import { commentOnLines } from "../threads/start.ts";
import { formatTime } from "../ui/format.ts";
import { Placeholder } from "../ui/placeholder.tsx";
import { paneNamesOf } from "./document.ts";
import { FileHeader } from "./file-header.tsx";
import { Pictures } from "./pictures.tsx";
import {
  ignoresWhitespace,
  type Presented,
  presented,
  requested,
  startPresenting,
  surface,
  surfaces,
} from "./presenter.ts";
import { Sketch } from "./sketch.tsx";
import { Triage } from "./triage.tsx";
import "./diff.css";

function PaneLabels({ shown: { document, view, isSketch } }: { shown: Presented }) {
  if (!document) return null;
  const { before: left, after: right } = paneNamesOf(view);
  if (!document.before || !document.after)
    return <div class="pane-labels">{<span>{document.after ? right : left}</span>}</div>;
  const isSplit = !isInline.value;
  return (
    <div class={isSplit ? "pane-labels" : "pane-labels inline"}>
      <span style={isSplit ? { width: isSketch ? "calc(50% - 15px)" : `${surface.value?.split.value}px` } : undefined}>
        {left}
      </span>
      <span>{right}</span>
    </div>
  );
}

function Remarks({ shown }: { shown: Presented }) {
  const remarks = [...shown.remarks];
  if (shown.view === "upstream") remarks.unshift("This change came from upstream, so it is not in the queue.");
  if (isOnProposal.value && proposal.value?.excerpts.includes(shown.path))
    remarks.push(
      `The patch does not fit any version of this file here, so ${UNKNOWN_LINE} stands for the lines that it lacks.`,
    );
  if (shown.document && ignoresWhitespace.value)
    remarks.push("Changes in leading and trailing whitespace are not marked.");
  if (shown.document && surface.value?.gaveUp.value)
    remarks.push("The changes are too many to match up, so they are marked as one.");
  return remarks.length > 0 ? <p class="remarks">{remarks.join(" ")}</p> : null;
}

function NothingToReview() {
  const at = baseline.value?.checkpointAt;
  const unchanged = upstreamFiles.value.length > 0 ? "Only what came from upstream has changed" : "Nothing has changed";
  if (view.value === "picked" || isOnProposal.value) return <Placeholder icon={Equal} title="No differences" />;
  if (view.value === "reviewed" && settledFiles.value.length > 0) {
    return (
      <Placeholder icon={CircleCheck} tone="good" title="Every file is decided">
        <p>Finish review ends the round, and tells the agent your comments and reverts.</p>
      </Placeholder>
    );
  }
  if (view.value === "turn") {
    const turn = lastTurn.value;
    return (
      <Placeholder icon={Equal} title={turn ? `No changes in turn ${turn.number} yet` : "No turn has changed files"}>
        <p>What the agent changes for each of your messages appears here.</p>
      </Placeholder>
    );
  }
  if (view.value === "head") {
    return (
      <Placeholder icon={Equal} title="No uncommitted changes">
        <p>The files on disk match HEAD.</p>
      </Placeholder>
    );
  }
  return (
    <Placeholder icon={CircleCheck} tone="good" title={at ? "All reviewed" : "No changes yet"}>
      <p>{at && `${unchanged} since your review at ${formatTime(at)}. `}New edits appear here as they happen.</p>
    </Placeholder>
  );
}

const EARLIER_STATES: Partial<Record<View, string>> = { head: "state in HEAD", turn: "state before the turn" };

function Stand({ shown }: { shown: Presented | null }) {
  if (shown?.document || (shown?.pictures && !shown.undrawn)) return null;
  if (shown?.undrawn) {
    const request = () => {
      requested.value = new Set(requested.value).add(shown.path);
    };
    return (
      <Placeholder icon={FileQuestionMark} title={shown.undrawn.title}>
        <p>{shown.undrawn.detail}</p>
        {shown.undrawn.onRequest && (
          <button type="button" onClick={request}>
            Show diff
          </button>
        )}
      </Placeholder>
    );
  }
  if (baseline.value && viewFiles.value.length === 0) return <NothingToReview />;
  if (shown) {
    return (
      <Placeholder icon={Equal} title="No longer changed">
        <p>This file is back to its {EARLIER_STATES[shown.view] ?? "reviewed state"}.</p>
      </Placeholder>
    );
  }
  return (
    <Placeholder
      icon={LoaderCircle}
      tone="busy"
      title={selectedPath.value ? "Loading the diff…" : "Looking for changes…"}
    />
  );
}

export function MainArea() {
  const container = useRef<HTMLDivElement>(null);
  const shown = presented.value;
  const drawing = surface.value;
  useLayoutEffect(() => startPresenting(container.current as HTMLElement, commentOnLines), []);
  // This runs after the comment cards have asked for their room, so that scrolling is restored with them in place.
  useLayoutEffect(() => {
    if (drawing) surfaces.peek()?.show(drawing, shown?.isSketch ? null : (shown?.document ?? null));
  }, [drawing, shown]);
  const hasHeader =
    shown && (shown.isListed || viewFiles.value.length > 0 || commentCounts.value.has(shown.path) || typingIn.value);
  return (
    <main>
      {hasHeader && <FileHeader shown={shown} />}
      {shown && <Triage shown={shown} />}
      {shown && <Remarks shown={shown} />}
      {shown && <FileNotes shown={shown} />}
      {shown && <Pictures shown={shown} />}
      {shown && <PaneLabels shown={shown} />}
      <div class={shown?.pictures && !shown.document && !shown.undrawn ? "stage idle" : "stage"}>
        <div ref={container} />
        {drawing && <HunkControls surface={drawing} />}
        {shown?.isSketch && shown.document && <Sketch document={shown.document} />}
        {shown && drawing && !shown.isSketch && <LineComments shown={shown} surface={drawing} />}
        <Stand shown={shown} />
      </div>
      {shown && <FileHistory path={shown.path} />}
    </main>
  );
}
