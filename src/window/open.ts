import { messageOf } from "../core/errors.ts";
import { openGlimpse } from "./glimpse.ts";
import type { ReviewWindow, WindowOptions } from "./window.ts";

export interface WindowSettings {
  readonly open: "glimpse" | "browser" | "none";
  readonly port: number;
}

export function readWindowSettings(env: NodeJS.ProcessEnv): WindowSettings {
  const open = env.REVIEW_LOOP_OPEN || "glimpse";
  if (open !== "glimpse" && open !== "browser" && open !== "none") {
    throw new Error(`REVIEW_LOOP_OPEN is "${open}". Set it to glimpse, browser or none.`);
  }
  const port = env.REVIEW_LOOP_PORT || "0";
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    throw new Error(`REVIEW_LOOP_PORT is "${port}". Set it to a port number, up to 65535.`);
  }
  return { open, port: Number(port) };
}

/** Glimpse where it works, else the browser. */
export async function openWindow(options: WindowOptions, { open, port }: WindowSettings): Promise<ReviewWindow> {
  let preface = "The review is open at";
  if (open === "glimpse") {
    try {
      return await openGlimpse(options);
    } catch (error) {
      options.signal.throwIfAborted();
      preface = `No Glimpse window (${messageOf(error)}). The review opens in your browser:`;
    }
  }
  const { openBrowser } = await import("./browser.ts");
  return openBrowser(options, { port, launch: open !== "none", preface });
}
