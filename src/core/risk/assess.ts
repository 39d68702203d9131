import type { Alarm, Area, Findings, Kind, PathHistory } from "./findings.ts";
import type { RiskSettings } from "./settings.ts";
import { matcherFor } from "./test-names.ts";

export type Level = "low" | "medium" | "high";

export interface Risk {
  /** A whole number from 0 to 100. The level follows from it. */
  readonly score: number;
  readonly level: Level;
  /** The most important first. */
  readonly reasons: string[];
}

export interface InspectedFile {
  readonly path: string;
  readonly findings: Findings;
  readonly history?: PathHistory;
}

export const LEVEL_LABELS: Readonly<Record<Level, string>> = { high: "HIGH", medium: "MED", low: "LOW" };

// docs/risk.md states every figure in this file.
type Steps = readonly (readonly [from: number, signal: number])[];
// biome-ignore format: one table a line
const SIZE: Steps = [[500, 1], [200, 0.7], [80, 0.4], [20, 0.15]];
// biome-ignore format: one table a line
const CHURN: Steps = [[20, 1], [10, 0.6], [5, 0.3]];
// biome-ignore format: one table a line
const MENTIONS: Steps = [[3, 0.5], [1, 0.25]];

const TRIVIAL_LINES = 20;
const SMALL_LINES = 80;

const KIND_FACTOR: Record<Kind, number> = { source: 1, test: 1, config: 0.7, asset: 0.7, generated: 0.7, prose: 0.2 };

const AREA_NAMES: Record<Area, string> = {
  secrets: "secrets",
  auth: "auth",
  crypto: "crypto",
  payments: "payments",
  migrations: "the database schema",
  infrastructure: "infrastructure",
  ci: "CI",
  dependencies: "dependencies",
};

/** Gravest first. The points go on top of the floor, so that these sort above files which are merely sensitive. */
const ALARMS: readonly (readonly [Alarm, points: number, reason: (count: number) => string])[] = [
  ["credentials", 30, () => "credential added"],
  ["testsDeleted", 20, (count) => `${counted(count, "test")} deleted`],
  ["testsSkipped", 20, () => "tests skipped"],
  ["assertionsRemoved", 15, (count) => `${counted(count, "assertion")} removed`],
  ["checksSilenced", 5, () => "checks silenced"],
];

/** Not `plural`, whose number formatting would cost more than the rest of the score. */
function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function stepOf(steps: Steps, value: number): number {
  return steps.find((step) => value >= step[0])?.[1] ?? 0;
}

/** Scores the files of one change, in their order. Cheap enough to call on every update. */
export function assess(files: readonly InspectedFile[], settings: RiskSettings): Risk[] {
  const isTested = matcherFor(files.filter((file) => file.findings.addsTest).map((file) => file.path));
  return files.map((file) => riskOf(file, file.findings.needsTest === true && !isTested(file.path), settings));
}

function riskOf({ findings, history }: InspectedFile, untested: boolean, { weights, thresholds }: RiskSettings): Risk {
  const { kind = "source", area, mentions, unread, alarms } = findings;
  const lines = unread ? Number.POSITIVE_INFINITY : (findings.lines ?? 0);
  const topic = area ?? mentions?.[0];
  // A weight of zero turns a signal off, and its floor with it.
  const sensitive = topic !== undefined && kind !== "prose" && weights.sensitivity > 0;

  const parts: { points: number; reason: string }[] = [];
  const add = (weight: number, signal: number, reason: string) => {
    if (weight * signal > 0) parts.push({ points: 100 * weight * signal, reason });
  };
  if (topic) {
    const reason = `${kind === "prose" ? "describes" : "touches"} ${AREA_NAMES[topic]}`;
    add(weights.sensitivity, area ? 1 : stepOf(MENTIONS, mentions?.[1] ?? 0), reason);
  }
  // The full gap alone reaches MED, which would put every small edit there.
  if (untested) add(weights.testGap, sensitive || lines >= SMALL_LINES ? 1 : lines / 100, "no matching test");
  if (kind !== "generated") {
    const size = unread ? "too large to scan" : `${lines} lines ${findings.deleted ? "deleted" : "changed"}`;
    add(weights.diffSize, stepOf(SIZE, lines), size);
  }
  if (history && kind !== "generated") {
    const { commits, own = commits } = history;
    add(weights.churn, stepOf(CHURN, commits), `changed in ${commits} recent commits`);
    if (own === 0) add(weights.ownership, 1, "recent commits are all by others");
    else if (own * 4 < commits) add(weights.ownership, 0.5, "recent commits are mostly by others");
  }

  let score = Math.round(parts.reduce((sum, part) => sum + part.points, 0) * KIND_FACTOR[kind]);
  if (sensitive) score = Math.max(score, thresholds.review);
  else if (lines < TRIVIAL_LINES) score = Math.min(score, Math.max(0, thresholds.review - 1));

  // What makes a file sensitive comes before the signals that any file can have.
  const lead = sensitive ? parts.splice(0, 1) : [];
  const reasons = lead.concat(parts.sort((a, b) => b.points - a.points)).map((part) => part.reason);
  const raised = alarms ? ALARMS.filter(([alarm]) => alarms[alarm]) : [];
  if (raised[0]) {
    score = Math.max(score, alarms?.credentials ? thresholds.block : thresholds.review) + raised[0][1];
    reasons.unshift(...raised.map(([alarm, , reason]) => reason(alarms?.[alarm] ?? 0)));
  }
  if (reasons.length === 0) reasons.push(plainReason(findings));

  score = Math.min(score, 100);
  return { score, level: score >= thresholds.block ? "high" : score >= thresholds.review ? "medium" : "low", reasons };
}

function plainReason({ kind, deleted, lines = 0, unread }: Findings): string {
  if (kind === "generated") return "generated";
  if (deleted) return "deleted";
  if (unread || lines >= TRIVIAL_LINES) return "nothing stands out";
  return lines === 0 ? "no lines changed" : "small change";
}
