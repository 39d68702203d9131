import { LoaderCircle, X } from "lucide";
import { underWay } from "../state/host.ts";
import { dismiss, type Toast, toasts } from "../state/toasts.ts";
import { Icon, IconButton } from "./icon.tsx";

export function Toasts() {
  const act = (toast: Toast) => {
    dismiss(toast);
    toast.action?.run();
  };
  return (
    <div class="toasts">
      {underWay.value.length > 0 && (
        <div class="toast busy" role="status">
          <Icon icon={LoaderCircle} />
          <span>{underWay.value[0]}</span>
        </div>
      )}
      {toasts.value.map((toast) => (
        <div key={toast} class={`toast ${toast.kind}`} role={toast.kind === "error" ? "alert" : "status"}>
          <span>{toast.text}</span>
          {toast.action && (
            <button type="button" class="link" onClick={() => act(toast)}>
              {toast.action.label}
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(toast)} />
        </div>
      ))}
    </div>
  );
}
