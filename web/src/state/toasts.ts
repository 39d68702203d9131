import { signal } from "@preact/signals";
import { messageOf } from "../../../src/core/errors.ts";

export interface Toast {
  readonly kind: "error" | "info";
  readonly text: string;
  readonly action?: { readonly label: string; readonly run: () => void };
}

const INFO_LIFE_MS = 10_000;

export const toasts = signal<readonly Toast[]>([]);

export function dismiss(toast: Toast): void {
  toasts.value = toasts.peek().filter((other) => other !== toast);
}

/** An error stays until it is dismissed. */
export function showError(error: unknown): void {
  const text = messageOf(error);
  if (!toasts.peek().some((toast) => toast.text === text)) toasts.value = [...toasts.peek(), { kind: "error", text }];
}

/** Those that offer nothing, and may no longer be true. */
export function clearInfo(): void {
  toasts.value = toasts.peek().filter((toast) => toast.kind === "error" || toast.action);
}

export function showInfo(text: string, action?: Toast["action"]): void {
  const toast: Toast = { kind: "info", text, action };
  clearInfo();
  toasts.value = [...toasts.peek(), toast];
  setTimeout(() => dismiss(toast), INFO_LIFE_MS);
}
