import { LRUCache } from "lru-cache";
import { imageTypeOf } from "../../../src/core/file-kinds.ts";
import type { Content } from "../../../src/core/protocol.ts";
import { splitLines } from "../../../src/core/text.ts";
import { ask } from "./host.ts";

const texts = new LRUCache<string, Content>({ max: 100, maxSize: 64 * 2 ** 20 });
const reading = new Map<string, Promise<Content>>();

/** A blob never changes, so its text is asked for once. */
export function contentOf(path: string, blob: string, large: boolean): Promise<Content> {
  // Only under the name of an image does it come with its bytes.
  const cacheKey = `${blob} ${imageTypeOf(path)}`;
  const cached = texts.get(cacheKey);
  if (cached) return Promise.resolve(cached);
  const key = `${cacheKey} ${large}`;
  const content =
    reading.get(key) ??
    ask({ type: "read", path, blob, large })
      .then((found) => {
        if (found.kind === "text" || found.kind === "binary") texts.set(cacheKey, found, { size: found.size + 1 });
        return found;
      })
      .finally(() => reading.delete(key));
  reading.set(key, content);
  return content;
}

export async function linesOf(path: string, blob: string): Promise<string[] | null> {
  const content = await contentOf(path, blob, true);
  return content.kind === "text" ? splitLines(content.text) : null;
}
