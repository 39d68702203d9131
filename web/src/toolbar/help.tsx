import { signal } from "@preact/signals";
import { Dialog } from "../ui/dialog.tsx";
import { MOD } from "../ui/format.ts";
import type { KeyGroup } from "./keys.ts";

const isOpen = signal(false);

export function showHelp(): void {
  isOpen.value = true;
}

export function Help({ groups }: { groups: readonly KeyGroup[] }) {
  if (!isOpen.value) return null;
  const close = () => {
    isOpen.value = false;
  };
  return (
    <Dialog title="Keyboard shortcuts" onClose={close}>
      <div class="help">
        {groups.map(({ title, bindings }) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {bindings.map(({ keys, does }) => (
                <div key={keys}>
                  <dt>{does}</dt>
                  <dd>
                    <kbd>{keys.replace("Mod+", MOD)}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
