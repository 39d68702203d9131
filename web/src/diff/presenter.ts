import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { messageOf } from "../../../src/core/errors.ts";
import { afterOf, type View } from "../../../src/core/listing.ts";
import { sameEntry } from "../../../src/core/version.ts";
import { neighbour } from "../files/tree.ts";
import { ask, Disconnected, reportUnlessDisconnected } from "../state/host.ts";
import { isOnProposal, round, selectedPath, view } from "../state/navigation.ts";
import { ignoreWhitespace, isInline, preferences, theme } from "../state/preferences.ts";
import { applyUpdate, files, greetings } from "../state/review.ts";
import { comments } from "../threads/comments.ts";
import { findPlace } from "../threads/places.ts";
import { type DiffDocument, paneOf } from "./document.ts";
import type { DisplayOptions } from "./editors.ts";
import { loadMonaco } from "./load-monaco.ts";
import { type Reading, read } from "./reading.ts";
import type { OnLines, Surface } from "./surface.ts";
import { Surfaces } from "./surfaces.ts";

/** What the main area shows. It follows the selection as soon as the file is ready, and the disk after that. */
export interface Presented extends Reading {
  readonly path: string;
  readonly view: View;
  readonly from?: string;
  /** False once the file no longer differs in this view. */
  readonly isListed: boolean;
  /** Monaco is still starting, so a sketch stands in for it. */
  readonly isSketch?: boolean;
}

export const presented = signal<Presented | null>(null);
export const surfaces = signal<Surfaces | null>(null);
/** The one that shows what is presented. */
export const surface = signal<Surface | null>(null);
/** The large files that the user asked to see. */
export const requested = signal<ReadonlySet<string>>(new Set());

/** Never on a proposal, where a change that is not drawn would have no tick. */
export const ignoresWhitespace = computed(() => ignoreWhitespace.value && !isOnProposal.value);

const selectedFile = computed(() => files.value.get(selectedPath.value ?? ""));
/** What is on screen is out of date when this is. It leaves out what may change without that, such as the counts. */
const wanted = computed(() => {
  const file = selectedFile.value;
  return JSON.stringify([
    file && afterOf(file, view.value),
    file?.[view.value]?.before,
    file?.[view.value]?.from,
    file?.index,
    requested.value.has(file?.path ?? ""),
    greetings.value,
  ]);
});

const FIRST_SCREEN_MS = 300;

/** Does not come while the window is hidden, so nothing counts as seen then. */
function nextFrame(): Promise<unknown> {
  return new Promise(requestAnimationFrame);
}

/** Monaco's start would hold up the first screen. If the host is slow to fill that, it starts meanwhile. */
function firstScreen(): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, FIRST_SCREEN_MS);
    const stop = presented.subscribe((shown) => shown && nextFrame().then(() => [stop(), setTimeout(resolve)]));
  });
}

function displayOptions(mustWrap = false): DisplayOptions {
  const { fullFile, wrap } = preferences.value;
  return {
    inline: isInline.value,
    fullFile,
    wrap: wrap || mustWrap,
    theme: theme.value,
    ignoreWhitespace: ignoresWhitespace.value,
  };
}

export function startPresenting(stage: HTMLElement, onLines: OnLines): void {
  const ready = firstScreen()
    .then(loadMonaco)
    .then((monaco) => {
      const created = new Surfaces(monaco, stage, onLines);
      surfaces.value = created;
      surface.value = created.current;
      return created;
    });
  effect(() => {
    const [current, options] = [surface.value, displayOptions(presented.value?.mustWrap)];
    untracked(() => current?.configure(options));
  });
  effect(() => {
    const [path, shownView, baseline] = [selectedPath.value, view.value, round.value];
    if (path !== null && baseline !== undefined) return untracked(() => follow(path, shownView, baseline, ready));
    presented.value = null;
  });
}

/** Keeps one file on screen until the returned function is called. Each version is drawn whole before the next. */
function follow(path: string, view: View, baseline: string, ready: Promise<Surfaces>): () => void {
  let isCurrent = true;
  let isBusy = false;
  let done: string | undefined;

  const present = async () => {
    const file = selectedFile.peek();
    if (!file?.[view]) {
      const entry = file?.disk ?? null;
      presented.value = { path, view, before: entry, after: entry, document: null, remarks: [], isListed: false };
      return;
    }
    const reading = await read(file, view, requested.peek().has(path));
    const shown = { ...reading, path, view, from: file[view].from, isListed: true };
    const isSketchable = reading.document && !isInline.peek() && !preferences.peek().fullFile;
    if (isCurrent && isSketchable && !surface.peek()) presented.value = { ...shown, isSketch: true };
    const anchors = comments.peek().flatMap(({ anchor }) => (anchor?.path === path && anchor.lines) || []);
    await Promise.all(anchors.map((lines) => findPlace(path, lines, reading[paneOf(lines.side)])));
    const { document, mustWrap } = reading;
    const prepared = document && isCurrent && (await (await ready).prepare(document, displayOptions(mustWrap)));
    if (!isCurrent) return;
    batch(() => {
      if (prepared) surface.value = prepared;
      presented.value = shown;
    });
    await nextFrame();
    await surface.peek()?.settled();
    if (!isCurrent || reading.undrawn?.unseen || round.peek() !== baseline) return;
    // Once this frame is painted.
    setTimeout(() => drawNeighbours(ready, () => isCurrent).catch(reportUnlessDisconnected), PREPARE_AFTER_MS);
    const coversPending = sameEntry(reading.before, file.reviewed?.before ?? null);
    if (
      ["upstream", "settled", "open", "proposal", "revised"].includes(view) ||
      !coversPending ||
      !sameEntry(reading.after, file.disk)
    )
      return;
    const seen = { path, entry: reading.after };
    applyUpdate({ opened: [seen] });
    ask({ type: "shown", baseline, file: seen }).catch(reportUnlessDisconnected);
  };
  const fail = (error: unknown) => {
    if (!isCurrent || (error instanceof Disconnected && presented.peek()?.path === path)) return;
    const undrawn = { title: "This file could not be loaded", detail: messageOf(error), unseen: true };
    const file = selectedFile.peek();
    const [before, after] = [file?.[view]?.before ?? null, file ? afterOf(file, view) : null];
    presented.value = { path, view, before, after, document: null, undrawn, remarks: [], isListed: true };
  };
  const catchUp = async () => {
    if (isBusy) return;
    isBusy = true;
    while (isCurrent && done !== wanted.peek()) {
      done = wanted.peek();
      await present().catch(fail);
    }
    isBusy = false;
  };

  const unsubscribe = wanted.subscribe(() => queueMicrotask(catchUp));
  return () => {
    isCurrent = false;
    unsubscribe();
  };
}

/** Larger files are not drawn ahead: that would stall the one in sight, or keep the one diff worker busy. */
const PREPARED_CHANGES = 2000;
const PREPARED_BYTES = 256 * 1024;
const PREPARE_AFTER_MS = 30;

async function drawNeighbours(ready: Promise<Surfaces>, isWanted: () => boolean): Promise<void> {
  const documents: DiffDocument[] = [];
  for (const { file, view } of [neighbour(1) ?? [], neighbour(-1) ?? []].flat()) {
    const lines = file[view]?.lines;
    if (!isWanted() || !lines || lines.added + lines.removed > PREPARED_CHANGES || file.size > PREPARED_BYTES) continue;
    const { document } = await read(file, view, false);
    if (document) documents.push(document);
  }
  for (const document of documents) {
    if (isWanted()) await (await ready).drawAhead(document, documents, displayOptions());
    await nextFrame();
  }
}

export function focusDiff(): void {
  if (!surface.value?.focus() && document.activeElement instanceof HTMLElement) document.activeElement.blur();
}
