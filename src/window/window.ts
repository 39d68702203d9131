import { fileURLToPath } from "node:url";
import type { Connection, Send } from "../review/pages.ts";

export const PAGE_FILE = fileURLToPath(new URL("../../web/dist/index.html", import.meta.url));

/** What a transport needs to show a review. */
export interface WindowOptions {
  readonly title: string;
  readonly connect: (send: Send) => Connection;
  /** Tells the user one line, in the host. */
  readonly tell: (line: string) => void;
  /** The user closed the window by the system's own means. */
  readonly onClosed: () => void;
  /** Closes the window, at any stage of its opening. */
  readonly signal: AbortSignal;
}

export interface ReviewWindow {
  bringForward(): Promise<void>;
}

export function linkTo({ port, secret }: { port: number; secret: string }): string {
  return `http://127.0.0.1:${port}/#${secret}`;
}

/** A transport hands on what it cannot parse, for the review to refuse like any other bad message. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // Under Bun, very deep nesting is a RangeError.
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}
