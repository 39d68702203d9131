/** Characters that a terminal would act on, that reorder text, or that stand for bytes which are not UTF-8. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function spellOut(character: string): string {
  const code = character.charCodeAt(0);
  const isByte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
  return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

/** Spells out control characters, so that the text stays text in a terminal. Keeps line breaks and tabs. */
export function printable(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(UNPRINTABLE, (found) => ("\n\t".includes(found) ? found : spellOut(found)));
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** A path on one line. One with unusual characters is quoted and escaped, so no two paths look alike. */
export function printablePath(path: string): string {
  const escaped = path.replace(/["\\]/g, "\\$&").replace(UNPRINTABLE, spellOut);
  return escaped === path && path.trim() === path ? path : `"${escaped}"`;
}

/** The lines of a text without their ends. A final newline starts no further line. */
export function splitLines(text: string): string[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
