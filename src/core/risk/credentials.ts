import type { Kind } from "./findings.ts";
import { anyOf, countOf } from "./patterns.ts";

/** Keys whose issuer gave them a form of their own. */
const ISSUED = new RegExp(
  `(?<![\\w+/-])(?:${
    anyOf(
      "",
      /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
      /gh[pousr]_[A-Za-z\d]{30,255}|github_pat_\w{40,255}|glpat-[\w-]{20,255}/,
      /xox[abeprs]-\d[\w-]{16,255}|https:\/\/hooks\.slack\.com\/services\/T\w{6,20}\/B\w{6,20}\/\w{20,40}/,
      /[sr]k_live_[A-Za-z\d]{16,255}|whsec_[A-Za-z\d]{24,255}/,
      /sk-(?:ant|proj|svcacct|or)-[\w-]{20,255}|sk-[A-Za-z\d]{32,255}/,
      /AIza[\w-]{35}|GOCSPX-[\w-]{24,64}|SG\.[\w-]{22}\.[\w-]{43}/,
      /(?:npm|hf|gsk)_[A-Za-z\d]{34,64}\b|pypi-AgE[\w-]{50,255}/,
      /eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/,
    ).source
  })`,
  "g",
);
const BLANKED = /x{6}|0{8}|your[_-]|placeholder|redacted/i;

/** The header alone is what a parser holds, so key material must follow it. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s"'`+,]|\\[rn]){0,40}(?:Proc-Type|[A-Za-z\d+/]{16,64})/g;

const IN_URL = /:\/\/[^\s:/@"'`]{0,64}:(?<value>[^\s/@"'`]{6,128})@(?!localhost|127\.0\.0\.1|[\w.-]{0,40}example\b)/g;
const IN_HEADER = /\b(?:Bearer|Basic) (?<value>[\w.+/=-]{20,255})/g;
/** A name, perhaps a type, a sign and a value: `apiKey: string = "…"`, `"password": "…"`, `DB_PASS=…`. */
const ASSIGNED =
  /(?<name>pass(?:word|wd|phrase)|[_.]pass|pwd|secret|(?:api|access|private|secret|signing|encryption|account)[_-]?key(?:_base)?|token)["'\]]{0,2}(?::? {0,2}&?str(?:ing)?)?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}(?<quote>b?["'`]|)(?<value>[^\s"'`]{6,255})(?=(?<end>.?))/gi;

const PLACEHOLDER = anyOf(
  "i",
  /example|sample|placeholder|change[_-]?(?:me|this|it)|replace|your|dummy|fake|mock|test|todo|redacted|xxx/,
  // A template, a lookup, a mask, a path or an address.
  /^(?:[$%<[{(@#!*/~]|\.\.?\/|\\u)|\$[{(]|\{\{|#\{|%[s(]|\*\*\*|\.\.\.|…|:\/\/|^arn:|\benv\b/,
);
/** `OAUTH2_SECRET`, `config.oauth2.secret` and `read(key2)` name a value. */
const REFERENCE =
  /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+[,;]?$|^[\w.:]+[([<]|^[\^=v]?\d+\.\d+\./;

function looksRandom(value: string): boolean {
  return value.length >= 16 && countOf(/\d[A-Za-z]|[A-Za-z]\d/g, value) >= 3 && new Set(value).size >= 10;
}

function looksChosen(value: string): boolean {
  return /[A-Za-z]/.test(value) && /[\d!@#]/.test(value) && /^[!-~]+$/.test(value);
}

interface Context {
  readonly kind: Kind;
  /** A value without quotes is a variable here. */
  readonly quotedOnly: boolean;
}

function credentialsIn(text: string, { kind, quotedOnly }: Context): Set<string> {
  // Tests are full of made-up passwords, and manuals of obvious ones.
  const randomOnly = kind === "test" || kind === "generated";
  const found = new Set<string>();
  const consider = (value: string, mustBeRandom: boolean) => {
    if (PLACEHOLDER.test(value) || REFERENCE.test(value)) return;
    const isObvious = kind === "prose" && /pass|p@ss|secret|s3cr|hunter2|123|abc/i.test(value);
    if (looksRandom(value) || (!mustBeRandom && !isObvious && looksChosen(value))) found.add(value);
  };
  for (const pattern of [ISSUED, PRIVATE_KEY]) {
    for (const value of text.match(pattern) ?? []) if (!BLANKED.test(value)) found.add(value);
  }
  for (const { groups } of text.matchAll(IN_URL)) consider(groups?.value ?? "", randomOnly);
  for (const { groups } of text.matchAll(IN_HEADER)) consider(groups?.value ?? "", true);
  for (const { groups: { name = "", quote = "", value = "", end = "" } = {} } of text.matchAll(ASSIGNED)) {
    const isLiteral = quote === "" ? !quotedOnly : quote.endsWith(end);
    if (isLiteral) consider(value, randomOnly || name.toLowerCase() === "token");
  }
  return found;
}

/** Whether `added` holds a credential that `removed` did not. The value goes no further than this module. */
export function addsCredential(added: string, removed: string, context: Context): boolean {
  const now = credentialsIn(added, context);
  if (now.size === 0) return false;
  const before = credentialsIn(removed, context);
  return [...now].some((value) => !before.has(value));
}
