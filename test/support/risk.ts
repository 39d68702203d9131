import { assess } from "../../src/core/risk/assess.ts";
import { inspect } from "../../src/core/risk/inspect.ts";
import { DEFAULT_RISK_SETTINGS } from "../../src/core/risk/settings.ts";
import { splitLines } from "../../src/core/text.ts";

/** Lines of code that say nothing in particular. */
export function code(count) {
  return Array.from({ length: count }, (_, index) => `total += step(${index});\n`).join("");
}

export function edit(path, added = "", removed = "", more = {}) {
  return {
    path,
    status: "modified",
    generated: false,
    added: splitLines(added),
    removed: splitLines(removed),
    ...more,
  };
}

export const create = (path, text, more = {}) => edit(path, text, "", { status: "added", ...more });
export const remove = (path, text) => edit(path, "", text, { status: "deleted" });

export function risksOf(changes, settings = DEFAULT_RISK_SETTINGS) {
  return assess(
    changes.map((change) => ({ path: change.path, findings: inspect(change), history: change.history })),
    settings,
  );
}

/** The risk of the first file of a change. */
export const riskOf = (...changes) => risksOf(changes)[0];

/** Random to look at. Credentials are built from it, so that the repository holds nothing for a scanner to find. */
export const noise = (length) => ["q7Rk", "2Vz9", "Lm4W", "b8Tn", "5Hc3"].join("").repeat(5).slice(0, length);
