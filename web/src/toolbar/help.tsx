import { X } from "lucide";
import { createRef } from "preact";
import { MOD } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import type { KeyGroup } from "./keys.ts";

const dialog = createRef<HTMLDialogElement>();

export function showHelp(): void {
  dialog.current?.showModal();
}

export function isHelpOpen(): boolean {
  return dialog.current?.open ?? false;
}

export function Help({ groups }: { groups: readonly KeyGroup[] }) {
  return (
    <dialog class="help" ref={dialog} aria-label="Keyboard shortcuts">
      <header>
        <h2>Keyboard shortcuts</h2>
        <IconButton icon={X} label="Back to the review" keys="Esc" onClick={() => dialog.current?.close()} />
      </header>
      <div class="groups">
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
    </dialog>
  );
}
