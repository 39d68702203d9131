import type { IconNode } from "lucide";
import { h } from "preact";

export function Icon({ icon, size = 15 }: { icon: IconNode; size?: number }) {
  return (
    <svg class="icon" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      {icon.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}

interface IconButtonProps {
  icon: IconNode;
  label: string;
  /** The key that does the same. */
  keys?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

/** For a button that brings something new under the pointer, which the second half of a double click must not hit. */
export function once(act: () => unknown): (event: MouseEvent) => void {
  return ({ detail }) => void (detail <= 1 && act());
}

export function IconButton({ icon, label, keys, pressed, disabled, onClick }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-pressed={pressed}
      title={keys ? `${label} (${keys})` : label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon icon={icon} />
    </button>
  );
}
