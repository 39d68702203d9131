import { UserPen } from "lucide";
import { FileButtons } from "../decide/controls.tsx";
import { Decision, RiskBadge } from "../files/file-facts.tsx";
import { FileTick, ToTicks } from "../proposal/file-tick.tsx";
import { risks } from "../state/navigation.ts";
import { files } from "../state/review.ts";
import { Icon } from "../ui/icon.tsx";
import type { Presented } from "./presenter.ts";

/** Why the file deserves a look, who changed it, and what to do with it. Its height is fixed, so the diff stays put as that changes. */
export function Triage({ shown: { path, view, isListed } }: { shown: Presented }) {
  if (!isListed || view === "upstream" || view === "open") return null;
  const risk = view === "settled" ? undefined : risks.value.get(path);
  const isOfDisk = view !== "picked" && view !== "proposal" && view !== "revised";
  const file = files.value.get(path);
  const { turn, outside } = (isOfDisk && file?.by) || {};
  return (
    <div class="triage">
      {risk && <RiskBadge risk={risk} withScore />}
      <span class="reasons" title={risk?.reasons.join("\n")}>
        {risk?.reasons.join(" · ")}
      </span>
      {outside && (
        <span class="outside">
          <Icon icon={UserPen} size={13} />
          <span class="wide-only">Changed outside any turn</span>
        </span>
      )}
      {turn !== undefined && <span title="The last turn that touched this file">Turn {turn}</span>}
      {file && isOfDisk && (
        <span class={view === "settled" ? "" : "wide-only"}>
          <Decision file={file} />
        </span>
      )}
      <FileButtons />
      {file && view === "proposal" && <FileTick file={file} />}
      {file && view === "revised" && <ToTicks file={file} />}
    </div>
  );
}
