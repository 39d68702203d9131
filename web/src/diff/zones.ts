import type { editor } from "monaco-editor/editor";
import type { Place } from "../../../src/core/anchor.ts";
import type { Pane } from "./document.ts";
import type { CodeEditor, Editors } from "./editors.ts";

interface Card {
  readonly element: HTMLElement;
  readonly pane: Pane;
  readonly place: Place;
}

const MIN_WIDTH_PX = 380;
const MAX_WIDTH_PX = 760;
const OVERVIEW_PX = 40;
/** Zones on one line are ordered by this. It puts ours after the deleted lines of the inline view. */
const ORDINAL = 20_000;
const OFF_SCREEN_PX = -1_000_000;

/**
 * Leaves a gap in the editor for each comment card, and keeps the card over it. The cards are not inside the editor,
 * where they would lose the focus when scrolled away and be hidden from screen readers.
 */
export class Zones {
  readonly #editors: Editors;
  readonly #container: HTMLElement;
  readonly #cards = new Map<string, Card>();
  readonly #resizes = new ResizeObserver(() => this.draw());
  #erasers: (() => void)[] = [];
  #isDrawQueued = false;

  constructor(editors: Editors, container: HTMLElement) {
    this.#editors = editors;
    this.#container = container;
    for (const codeEditor of editors.all) codeEditor.onDidLayoutChange(() => this.#queueDraw());
    editors.diff.onDidUpdateDiff(() => this.#queueDraw());
  }

  /** Returns what takes the card away again. */
  add(id: string, card: Card): () => void {
    const { element } = card;
    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener("wheel", (event) => this.#scrollBy(event), { signal, passive: true });
    element.addEventListener("keyup", ({ key }) => key === "Tab" && this.reveal(id), { signal });
    this.#cards.set(id, card);
    this.#resizes.observe(element);
    this.#queueDraw();
    return () => {
      listening.abort();
      this.#resizes.unobserve(element);
      this.#cards.delete(id);
      this.#queueDraw();
    };
  }

  /** Scrolls as little as brings a card, and the line above it, into view. */
  reveal(id: string): void {
    requestAnimationFrame(() => {
      const card = this.#cards.get(id);
      if (!card) return;
      const { host, line } = this.#spotFor(card);
      const top = host.getTopForLineNumber(line);
      const bottom =
        host.getTopForLineNumber(line + 1, true) +
        card.element.offsetHeight +
        2 * host.getLineHeightForPosition({ lineNumber: 1, column: 1 });
      host.setScrollTop(Math.min(top, Math.max(host.getScrollTop(), bottom - host.getLayoutInfo().height)));
    });
  }

  #scrollBy({ target, deltaY }: WheelEvent): void {
    const scrollsItself = target instanceof HTMLElement && target.scrollHeight > target.clientHeight + 1;
    const { main } = this.#editors;
    if (!scrollsItself) main.setScrollTop(main.getScrollTop() + deltaY);
  }

  #queueDraw(): void {
    if (this.#isDrawQueued) return;
    this.#isDrawQueued = true;
    queueMicrotask(() => this.#isDrawQueued && this.draw());
  }

  draw(): void {
    this.#isDrawQueued = false;
    if (this.#cards.size + this.#erasers.length === 0) return;
    this.#editors.keepingScroll(() => {
      for (const erase of this.#erasers) erase();
      this.#erasers = this.#editors.models ? this.#editors.all.map((host) => this.#drawIn(host)) : [];
    });
  }

  #drawIn(host: CodeEditor): () => void {
    const all = [...this.#cards.values()];
    const spots = all.map((card) => ({ card, ...this.#spotFor(card) })).filter((spot) => spot.host === host);
    const { contentLeft, contentWidth, verticalScrollbarWidth } = host.getLayoutInfo();
    const left = host.getContainerDomNode().getBoundingClientRect().left - this.#container.getBoundingClientRect().left;
    // In a narrow pane a card reaches into the other, which has a gap at the same height.
    const room = this.#container.clientWidth - OVERVIEW_PX;
    const width = Math.min(MAX_WIDTH_PX, room, Math.max(MIN_WIDTH_PX, contentWidth - verticalScrollbarWidth));
    for (const { card, line } of spots) {
      card.element.style.left = `${Math.max(0, Math.min(left + contentLeft, room - width))}px`;
      card.element.style.width = `${width}px`;
      for (const shown of [card.place.start + 1, card.place.end]) this.#editors.models?.unfold(card.pane, shown);
      this.#editors.models?.unfold(this.#editors.paneOf(host), line);
    }
    const zones = spots.map(
      ({ card: { element }, line }, index): editor.IViewZone => ({
        afterLineNumber: line,
        heightInPx: element.offsetHeight,
        ordinal: ORDINAL + index,
        showInHiddenAreas: true,
        domNode: document.createElement("div"),
        onDomNodeTop: (top) => {
          element.style.top = `${Math.max(top, OFF_SCREEN_PX)}px`;
        },
      }),
    );
    let ids: string[] = [];
    host.changeViewZones((accessor) => {
      ids = zones.map((zone) => accessor.addZone(zone));
    });
    const marks = host.createDecorationsCollection(
      all
        .filter(({ pane, place }) => !place.outdated && this.#editors.editorOf(pane) === host)
        .map(({ place }) => ({
          range: { startLineNumber: place.start + 1, startColumn: 1, endLineNumber: place.end, endColumn: 1 },
          options: { isWholeLine: true, marginClassName: "commented-line" },
        })),
    );
    return () => {
      marks.clear();
      host.changeViewZones((accessor) => {
        for (const id of ids) accessor.removeZone(id);
      });
    };
  }

  /** The editor that a card is in, and the line, counted from one, that it follows. */
  #spotFor({ pane, place }: Card): { host: CodeEditor; line: number } {
    const { isInline, diff, main, models } = this.#editors;
    const line = Math.min(place.end, Math.max(1, models?.document[pane]?.length ?? 1));
    if (!(isInline && pane === "before" && models?.viewModel)) return { host: this.#editors.editorOf(pane), line };
    // The inline view draws old lines inside the right editor. An end of 0 marks the empty side of a change.
    const change = diff
      .getLineChanges()
      ?.findLast((one) => one.originalStartLineNumber + (one.originalEndLineNumber ? 0 : 1) <= line);
    if (!change) return { host: main, line };
    const past = Math.max(0, line - (change.originalEndLineNumber || change.originalStartLineNumber));
    return { host: main, line: (change.modifiedEndLineNumber || change.modifiedStartLineNumber) + past };
  }
}
