import { prefer, preferences, preview } from "../state/preferences.ts";

const KEY_STEP_PX = 24;

interface ResizerProps {
  label: string;
  name: "sidebarWidth" | "chatWidth";
  range: { readonly min: number; readonly max: number };
  /** The side of the window that the panel is on. */
  side: "left" | "right";
}

export function Resizer({ label, name, range: { min, max }, side }: ResizerProps) {
  const width = preferences.value[name];
  const limited = (wanted: number) => ({ [name]: Math.round(Math.max(min, Math.min(max, wanted))) });
  const step = side === "left" ? KEY_STEP_PX : -KEY_STEP_PX;
  return (
    <hr
      class={`resizer ${side}`}
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId))
          preview(limited(side === "left" ? clientX : innerWidth - clientX));
      }}
      onLostPointerCapture={() => prefer(limited(preferences.value[name]))}
      onKeyDown={({ key }) => {
        if (key === "ArrowLeft") prefer(limited(width - step));
        if (key === "ArrowRight") prefer(limited(width + step));
      }}
    />
  );
}
