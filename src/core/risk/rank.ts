import type { ListedFile, View } from "../listing.ts";
import { assess, type Risk } from "./assess.ts";
import type { RiskSettings } from "./settings.ts";

/** The risk of each file of a view that has been inspected, by path. */
export function risksOf(files: Iterable<ListedFile>, view: View, settings: RiskSettings): Map<string, Risk> {
  const inspected = [...files].flatMap((file) => {
    const findings = file[view]?.findings;
    return findings ? { path: file.path, findings, history: file.history } : [];
  });
  return new Map(assess(inspected, settings).map((risk, index) => [inspected[index]?.path ?? "", risk]));
}
