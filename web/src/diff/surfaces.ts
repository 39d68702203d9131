import type { DiffDocument } from "./document.ts";
import type { DisplayOptions } from "./editors.ts";
import type { Monaco } from "./load-monaco.ts";
import { type OnLines, Surface, type ViewStates } from "./surface.ts";

/**
 * The surface in sight, and the spare ones on which the files before and after it are drawn ahead. Most of what Monaco
 * needs to show a file goes into building its view, even once the diff is known.
 */
export class Surfaces {
  readonly #all: Surface[] = [];
  readonly #create: () => Surface;
  #current: Surface;

  constructor(monaco: Monaco, stage: HTMLElement, onLines: OnLines) {
    const viewStates: ViewStates = new Map();
    this.#create = () => {
      const surface = new Surface(monaco, stage.appendChild(document.createElement("div")), viewStates, onLines);
      this.#all.push(surface);
      return surface;
    };
    this.#current = this.#create();
  }

  get current(): Surface {
    return this.#current;
  }

  /** Resolves to the surface that can show the document soonest, once that has its diff. */
  async prepare(document: DiffDocument, options: DisplayOptions): Promise<Surface> {
    const current = this.#current;
    // An open search goes on in the next file.
    const holder = [current, ...this.#all].find((one) => one.key === document.key && one.isConfigured(options));
    const surface = (!current.isSearching && holder) || current;
    await surface.prepare(document);
    return surface;
  }

  show(surface: Surface, document: DiffDocument | null): void {
    if (surface !== this.#current) this.#current.hide();
    this.#current = surface;
    surface.show(document);
  }

  /** Draws one of `neighbours` out of sight, on a surface that none of the others is on. */
  async drawAhead(document: DiffDocument, neighbours: readonly DiffDocument[], options: DisplayOptions): Promise<void> {
    if (document.key === this.#current.key) return;
    const spares = this.#all.filter((one) => one !== this.#current);
    const spare =
      spares.find(({ key }) => key === document.key) ??
      spares.find(({ key }) => !neighbours.some((other) => other.key === key)) ??
      this.#create();
    spare.configure(options);
    await spare.prepare(document);
    if (spare !== this.#current) spare.draw(document);
  }
}
