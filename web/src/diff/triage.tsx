import { UserPen } from "lucide";
import { RiskBadge } from "../files/file-facts.tsx";
import { risks } from "../state/navigation.ts";
import { files } from "../state/review.ts";
import { Icon } from "../ui/icon.tsx";
import type { Presented } from "./presenter.ts";

/** Why the file deserves a look, and who changed it. Its height is fixed, so the diff stays put as that changes. */
export function Triage({ shown: { path, view, isListed } }: { shown: Presented }) {
  if (!isListed || view === "upstream") return null;
  const risk = risks.value.get(path);
  const { turn, outside } = files.value.get(path)?.by ?? {};
  return (
    <div class="triage">
      {risk && <RiskBadge risk={risk} withScore />}
      <span class="reasons" title={risk?.reasons.join("\n")}>
        {risk?.reasons.join(" · ")}
      </span>
      {outside && (
        <span class="outside">
          <Icon icon={UserPen} size={13} />
          Changed outside any turn
        </span>
      )}
      {turn !== undefined && <span title="The last turn that touched this file">Turn {turn}</span>}
    </div>
  );
}
