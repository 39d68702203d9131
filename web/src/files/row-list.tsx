import type { ComponentChildren, HTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useVirtualRows } from "../ui/use-virtual-rows.ts";

const ROW_HEIGHT = 26;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

interface RowListProps<Row> {
  role: "listbox" | "tree";
  label: string;
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  /** The row that the keys act on. It is scrolled into view when it becomes that, but not when rows move. */
  activeKey: string | null;
  onMove: (row: Row) => void;
  onKeyDown?: (event: KeyboardEvent, row: Row) => void;
  draw: (row: Row) => HTMLAttributes<HTMLDivElement> & { children: ComponentChildren };
}

/** A virtualised list with one tab stop, walked by the arrow keys. */
export function RowList<Row>({ role, label, rows, keyOf, activeKey, onMove, onKeyDown, draw }: RowListProps<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualRows(scroller, rows.length, ROW_HEIGHT);
  const active = rows.findIndex((row) => keyOf(row) === activeKey);
  const items = virtualizer.getVirtualItems();

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || active < 0) return;
    const top = active * ROW_HEIGHT;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT - element.clientHeight));
  }, [activeKey, active < 0]);

  const handleKey = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    const row = rows[step === undefined ? active : Math.max(0, Math.min(rows.length - 1, active + step))];
    if (row === undefined) return;
    if (step === undefined) return onKeyDown?.(event, row);
    event.preventDefault();
    onMove(row);
  };

  const list: HTMLAttributes<HTMLDivElement> = {
    role,
    tabIndex: 0,
    onKeyDown: handleKey,
    "aria-label": label,
    "aria-activedescendant": items.some(({ index }) => index === active) ? `${role}-${active}` : undefined,
  };
  return (
    <div class="row-list" ref={scroller} {...list}>
      <div role="presentation" style={{ height: `${virtualizer.getTotalSize()}px` }}>
        {items.map(({ index, start }) => {
          const row = rows[index] as Row;
          return (
            <div
              key={keyOf(row)}
              id={`${role}-${index}`}
              class={index === active ? "row active" : "row"}
              style={{ top: `${start}px`, height: `${ROW_HEIGHT}px` }}
              {...draw(row)}
            />
          );
        })}
      </div>
    </div>
  );
}
