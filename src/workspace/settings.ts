import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { cannotWrite, causeOf, unlessAbsent } from "../core/errors.ts";
import { isJsonObject, parseRiskSettings, type RiskSettings } from "../core/risk/settings.ts";
import { replace } from "./replace.ts";

const FILE = "review-loop.json";
const FALLBACK_FILE = "pi-diff-risk.json";

class UnreadableSettings extends Error {}

/** Windows PowerShell writes UTF-16. The decoder drops the byte order mark of either encoding. */
export function jsonText(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).trim();
}

/** A file that is missing or empty holds no settings. */
async function readObject(file: string): Promise<Record<string, unknown>> {
  const bytes = await unlessAbsent(readFile(file)).catch((cause) => {
    throw new UnreadableSettings(`${file} cannot be read (${causeOf(cause)}).`, { cause });
  });
  const text = bytes ? jsonText(bytes) : "";
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson()), text || "{}");
  if (!parsed.success) throw new UnreadableSettings(`${file} is not valid JSON.`);
  if (!isJsonObject(parsed.output)) throw new UnreadableSettings(`${file} must hold a JSON object.`);
  return parsed.output;
}

const Choices = v.object({
  /** Whether pi's agent has `review_propose` before the review has been opened. */
  propose: v.optional(v.boolean("true or false"), false),
  /** What an agent is told to do when the CLI's wait runs out. */
  waitMode: v.optional(v.picklist(["stop", "poll"], '"stop" or "poll"'), "stop"),
});
type Choices = v.InferOutput<typeof Choices>;

export interface Settings extends Choices {
  readonly risk: RiskSettings;
  readonly problems: string[];
}

/** Whatever is wrong with the files becomes a line in `problems`, and a default applies. */
export async function readSettings(agentDir: string): Promise<Settings> {
  const problems: string[] = [];
  const read = (name: string) =>
    readObject(join(agentDir, name)).catch((error): Record<string, unknown> => {
      if (!(error instanceof UnreadableSettings)) throw error;
      problems.push(`${error.message} Its settings are ignored.`);
      return {};
    });
  const parse = (input: unknown, name: string, at: string) => {
    const parsed = parseRiskSettings(input, join(agentDir, name), at);
    problems.push(...parsed.problems);
    return parsed.risk;
  };

  const { risk: given, ...rest } = await read(FILE);
  for (const issue of v.safeParse(Choices, rest).issues ?? []) {
    const key = String(v.getDotPath(issue));
    problems.push(`${join(agentDir, FILE)}: ${key} must be ${issue.message}. The default applies.`);
    delete rest[key];
  }
  for (const key of Object.keys(rest).filter((key) => !(key in Choices.entries)))
    problems.push(`${join(agentDir, FILE)}: ${JSON.stringify(key)} is not a setting, and is ignored.`);
  const choices = v.parse(Choices, rest);
  const own = given === undefined ? undefined : parse(given, FILE, "risk");
  // `saveRiskAuto` writes `auto` alone, which must not hide the other file.
  const isOnlySwitch = isJsonObject(given) && Object.keys(given).join() === "auto";
  if (own && !isOnlySwitch) return { ...choices, risk: own, problems };

  const other = await read(FALLBACK_FILE);
  const risk = "risk" in other ? parse(other.risk, FALLBACK_FILE, "risk") : parse(other, FALLBACK_FILE, "");
  return { ...choices, risk: { ...risk, auto: own?.auto ?? risk.auto }, problems };
}

export function saveRiskAuto(agentDir: string, on: boolean): Promise<void> {
  return saveSettings(agentDir, ({ risk = {} }) => {
    if (isJsonObject(risk ?? {})) return { risk: { ...(risk as object), auto: on } };
    throw refusal(`${join(agentDir, FILE)}: risk must be an object.`);
  });
}

function refusal(problem: string): Error {
  return new Error(`${problem} Nothing was saved. Fix the file and try again.`);
}

/** Keeps every other key. Throws, with the remedy, rather than replace what it cannot read. */
export async function saveSettings(
  agentDir: string,
  changesTo: (settings: Record<string, unknown>) => object,
): Promise<void> {
  const file = join(agentDir, FILE);
  const settings = await readObject(file).catch((error) => {
    throw error instanceof UnreadableSettings ? refusal(error.message) : error;
  });
  const text = `${JSON.stringify({ ...settings, ...changesTo(settings) }, null, 2)}\n`;
  try {
    await mkdir(agentDir, { recursive: true });
    // It may be a symlink into the user's dotfiles.
    const target = (await unlessAbsent(realpath(file))) ?? file;
    await writeFile(`${target}.${process.pid}`, text, { flush: true });
    await replace(`${target}.${process.pid}`, target);
  } catch (cause) {
    throw cannotWrite(file, cause);
  }
}
