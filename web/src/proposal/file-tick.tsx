import type { ListedFile } from "../../../src/core/listing.ts";
import { goToFile } from "../state/navigation.ts";
import { tallyOf, toggleFile } from "./ticks.ts";

/** Nothing while all of the file is ticked. */
export function tickedOf(file: ListedFile): string | undefined {
  const { kept, total } = tallyOf(file);
  return kept === total ? undefined : kept === 0 ? "left out" : `${kept} of ${total}`;
}

export function FileTick({ file }: { file: ListedFile }) {
  const { kept, total } = tallyOf(file);
  return (
    <label class="file-tick" title="Tick all of this file, or none (X)">
      <input
        type="checkbox"
        checked={kept === total}
        indeterminate={kept > 0 && kept < total}
        onChange={() => toggleFile(file)}
      />
      Include file
    </label>
  );
}

/** What changed between two rounds has no ticks of its own. */
export function ToTicks({ file }: { file: ListedFile }) {
  if (!file.proposal) return <span class="tag">No longer in the proposal</span>;
  return (
    <button type="button" title="Its hunks are ticked there" onClick={() => goToFile(file.path, "proposal")}>
      Whole change
    </button>
  );
}
