import type { Status } from "../listing.ts";
import { addsCredential } from "./credentials.ts";
import type { Alarm, Findings, Kind } from "./findings.ts";
import { isCode, kindOf } from "./kinds.ts";
import { areaOfCode, areaOfPath, isOnlyMetadata } from "./sensitivity.ts";
import { hasTestName } from "./test-names.ts";
import { type Sides, silencedInCode, weakenedConfig, weakenedTests } from "./weakening.ts";

export interface Change {
  readonly path: string;
  readonly from?: string;
  readonly status: Status;
  /** A lock file, or one marked `linguist-generated`. */
  readonly generated: boolean;
  /** The changed lines. Both are empty for a binary, a pure rename and a change of mode. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** A text file too large to diff. */
  readonly unread?: true;
}

type Alarms = Partial<Record<Alarm, number>>;

const NO_CODE: Sides = { added: "", removed: "" };
/** `#[test]`, `#define`, `#field`, `*pointer` and `--flag` are code. */
const COMMENT_LINE = /^(?:$|\/\/|\/\*(?!.*\*\/.)|<!--|(?:#+|\*|--)(?:\s|$)|\*\/)/;
const TRAILING_COMMENT = /\s(?:\/\/|#)\s/;
/** Type declarations, and samples in the documentation. */
const NEVER_RUNS = /\.d\.[cm]?ts$|^docs?\//;

function codeOf(lines: readonly string[]): string {
  const code: string[] = [];
  for (const line of lines) {
    if (COMMENT_LINE.test(line.trimStart())) continue;
    const comment = line.search(TRAILING_COMMENT);
    code.push((comment < 0 ? line : line.slice(0, comment)).trimEnd());
  }
  return code.join("\n");
}

/** The costly stage of the score. It depends on nothing but `change`, so its result can be cached. */
export function inspect(change: Change): Findings {
  const { path, added, removed, unread } = change;
  const kind = change.generated ? "generated" : kindOf(path, added[0] ?? removed[0]);
  const deleted = change.status === "deleted";
  const runs = kind === "source" || kind === "config";
  const code = runs || kind === "test" ? { added: codeOf(added), removed: codeOf(removed) } : NO_CODE;
  const alarms = withoutDefaults(alarmsOf(change, kind, code));

  const area = areaOf(change, kind);
  const changesCode = unread || code.added !== "" || code.removed !== "";
  const testsItself = path.endsWith(".rs") && /#\[(?:\w{1,20}::)?test\b|\bassert_(?:eq|ne)!/.test(code.added);
  const isWeakened = alarms.testsDeleted || alarms.testsSkipped || alarms.assertionsRemoved;
  return withoutDefaults<Findings>({
    kind: kind !== "source" && kind,
    deleted,
    lines: added.length + removed.length,
    unread,
    area,
    mentions: runs && !area && changesCode && areaOfCode(`${code.added}\n${code.removed}`),
    needsTest: kind === "source" && changesCode && !deleted && !testsItself && !NEVER_RUNS.test(path),
    addsTest: kind === "test" && !deleted && (unread || code.added !== "") && !isWeakened,
    alarms: Object.keys(alarms).length > 0 && alarms,
  });
}

function areaOf({ path, from, added, removed }: Change, kind: Kind) {
  if (kind === "test" || kind === "asset" || isOnlyMetadata(path, added.concat(removed))) return undefined;
  return areaOfPath(path) ?? (from === undefined ? undefined : areaOfPath(from));
}

function alarmsOf({ path, from, status, added, removed }: Change, kind: Kind, code: Sides): Alarms {
  const text = { added: added.join("\n"), removed: removed.join("\n") };
  const isProgram = isCode(path);
  const quotedOnly = isProgram && !path.endsWith("sh");
  const alarms: Alarms = { credentials: Number(addsCredential(text.added, text.removed, { kind, quotedOnly })) };

  if (kind === "config") Object.assign(alarms, weakenedConfig(path, code, status === "deleted"));
  if (isProgram && kind !== "generated") {
    alarms.checksSilenced = (alarms.checksSilenced ?? 0) + silencedInCode(text, kind === "test");
    // Rust keeps its tests in the source file, and they go when it goes.
    const hasInlineTests = path.endsWith(".rs") && status !== "deleted";
    if (kind === "test" || hasInlineTests) Object.assign(alarms, weakenedTests(code));
    if (kind === "test" && status === "deleted" && hasTestName(path)) alarms.testsDeleted ||= 1;
  }
  // Renamed so that no runner finds it.
  if (from !== undefined && isCode(from) && hasTestName(from) && !(isProgram && kind === "test")) {
    alarms.testsDeleted ||= 1;
  }
  return alarms;
}

function withoutDefaults<T extends object>(fields: { [Key in keyof T]: T[Key] | false | 0 }): T {
  const kept: Record<string, unknown> = {};
  for (const key in fields) if (fields[key]) kept[key] = fields[key];
  return kept as T;
}
