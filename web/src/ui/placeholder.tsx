import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "./icon.tsx";

interface PlaceholderProps {
  icon: IconNode;
  title: string;
  tone?: "good" | "busy";
  children?: ComponentChildren;
}

/** Stands where there is no diff to show. */
export function Placeholder({ icon, title, tone, children }: PlaceholderProps) {
  return (
    <div class={`placeholder ${tone ?? ""}`}>
      <Icon icon={icon} size={28} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
