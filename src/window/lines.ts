import type { Readable } from "node:stream";

const NEWLINE = 0x0a;

/**
 * Hands on each line. One past `limit` bytes is `null`, as soon as it gets there, and is not kept.
 * Not readline, which has no limit and also splits at U+2028, a character that JSON leaves unescaped.
 */
export function readLines(input: Readable, limit: number, take: (line: string | null) => void): void {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer) => {
    if (size > limit) return;
    size += part.length;
    parts.push(part);
    if (size <= limit) return;
    parts = [];
    take(null);
  };
  const endLine = () => {
    if (size > 0 && size <= limit) take(Buffer.concat(parts).toString());
    parts = [];
    size = 0;
  };
  input.on("end", endLine).on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    add(chunk.subarray(start));
  });
}
