import { useState } from "preact/hooks";
import { formatSize } from "../ui/format.ts";
import { PANES, paneNamesOf } from "./document.ts";
import type { Presented } from "./presenter.ts";
import type { Picture } from "./reading.ts";

function Figure({ picture: { url, size }, name }: { picture: Picture; name: string }) {
  const [loaded, setLoaded] = useState<{ url: string; measures: string | null }>();
  const measures = loaded?.url === url ? loaded.measures : undefined;
  return (
    <figure>
      <figcaption>
        {name}
        <span>{[measures, formatSize(size)].filter(Boolean).join(", ")}</span>
      </figcaption>
      <div>
        {measures === null ? (
          <p class="muted">This is not an image that can be drawn.</p>
        ) : (
          <img
            src={url}
            alt={name}
            draggable={false}
            onLoad={({ currentTarget: image }) =>
              setLoaded({ url, measures: `${image.naturalWidth} × ${image.naturalHeight}` })
            }
            onError={() => setLoaded({ url, measures: null })}
          />
        )}
      </div>
    </figure>
  );
}

/** Both versions of an image, side by side. */
export function Pictures({ shown: { pictures, view, document, undrawn } }: { shown: Presented }) {
  if (!pictures) return null;
  return (
    <div class={document || undrawn ? "pictures above" : "pictures"}>
      {PANES.map(
        (pane) => pictures[pane] && <Figure key={pane} picture={pictures[pane]} name={paneNamesOf(view)[pane]} />,
      )}
    </div>
  );
}
