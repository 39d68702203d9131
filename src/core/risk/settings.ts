import * as v from "valibot";
import { printablePath } from "../text.ts";

export interface RiskSettings {
  /** Whether the card is shown after each turn. */
  readonly auto: boolean;
  /** The lowest scores of MED and of HIGH. */
  readonly thresholds: Readonly<Record<"review" | "block", number>>;
  readonly weights: Readonly<Record<"sensitivity" | "testGap" | "diffSize" | "churn" | "ownership", number>>;
}

export const DEFAULT_RISK_SETTINGS: RiskSettings = {
  auto: true,
  thresholds: { review: 35, block: 65 },
  weights: { sensitivity: 0.4, testGap: 0.35, diffSize: 0.25, churn: 0.1, ownership: 0.05 },
};

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The schema of the values in one group of settings. */
function schemaFor(group: string): v.GenericSchema {
  const upTo = (max: number) => v.pipe(v.number(), v.minValue(0), v.maxValue(max));
  if (group === "thresholds") return v.message(v.pipe(upTo(100), v.integer()), "a whole number from 0 to 100");
  return group === "weights" ? v.message(upTo(1), "a number from 0 to 1") : v.boolean("true or false");
}

/**
 * Keeps every good value. Each bad one gives way to its default and gets a message.
 * `at` is where `input` stands in `file`: empty when it is the whole file.
 */
export function parseRiskSettings(
  input: unknown,
  file: string,
  at = "risk",
): { risk: RiskSettings; problems: string[] } {
  const problems: string[] = [];
  const keyOf = (...keys: string[]) => printablePath([at, ...keys].filter(Boolean).join(".")) || "the content";

  function merge<T extends object>(defaults: T, given: unknown, ...keys: string[]): T {
    if (!isJsonObject(given)) {
      problems.push(`${file}: ${keyOf(...keys)} must be an object. Using the defaults.`);
      return defaults;
    }
    const merged = new Map<string, unknown>(Object.entries(defaults));
    for (const [key, value] of Object.entries(given)) {
      const fallback = merged.get(key);
      const where = `${file}: ${keyOf(...keys, key)}`;
      if (fallback === undefined) {
        problems.push(`${where} is not a setting. The settings there are ${[...merged.keys()].join(", ")}.`);
      } else if (isJsonObject(fallback)) merged.set(key, merge(fallback, value, key));
      else {
        const { issues } = v.safeParse(schemaFor(keys[0] ?? ""), value);
        if (issues) problems.push(`${where} must be ${issues[0].message}. Using ${fallback}.`);
        else merged.set(key, value);
      }
    }
    return Object.fromEntries(merged) as T;
  }

  const risk = merge(DEFAULT_RISK_SETTINGS, input);
  const { review, block } = risk.thresholds;
  if (review <= block) return { risk, problems };
  const { thresholds } = DEFAULT_RISK_SETTINGS;
  problems.push(
    `${file}: ${keyOf("thresholds", "review")} (${review}) is above ${keyOf("thresholds", "block")} (${block}). ` +
      `Using ${thresholds.review} and ${thresholds.block}.`,
  );
  return { risk: { ...risk, thresholds }, problems };
}
