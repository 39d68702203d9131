import { computed, signal, useSignalEffect } from "@preact/signals";
import { matcherOf } from "../../../src/core/paths.ts";
import { printablePath } from "../../../src/core/text.ts";
import { ask, reportUnlessDisconnected } from "../state/host.ts";
import { filter, goToFile, tab } from "../state/navigation.ts";
import { files } from "../state/review.ts";
import { showError } from "../state/toasts.ts";

const PAUSE_MS = 120;
const results = signal<readonly string[]>([]);

/** The files that match the filter and are not listed. */
export const found = computed(() => {
  const isListed = (path: string) => files.value.get(path)?.[tab.value];
  return filter.value.trim() === ""
    ? []
    : results.value.filter(matcherOf(filter.value)).filter((path) => !isListed(path));
});

export function openUnchanged(path: string): void {
  ask({ type: "annotate", paths: [path] }).then(() => {
    filter.value = "";
    goToFile(path, "reviewed");
  }, showError);
}

export function OtherFiles() {
  useSignalEffect(() => {
    const words = filter.value.trim();
    const search = async () => {
      const paths = await ask({ type: "search", words });
      if (words === filter.peek().trim()) results.value = paths;
    };
    const timer = words === "" ? undefined : setTimeout(() => search().catch(reportUnlessDisconnected), PAUSE_MS);
    return () => clearTimeout(timer);
  });
  if (found.value.length === 0) return null;
  return (
    <section class="others">
      <h2>Open an unchanged file</h2>
      {found.value.map((path) => (
        <button key={path} type="button" class="quiet" title={printablePath(path)} onClick={() => openUnchanged(path)}>
          <span>{printablePath(path)}</span>
        </button>
      ))}
    </section>
  );
}
