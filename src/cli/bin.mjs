#!/usr/bin/env node
// Plain JavaScript: Node refuses TypeScript under node_modules, so this teaches it to load ours.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import module from "node:module";
import { join } from "node:path";

if (Number.parseInt(process.versions.node, 10) < 26) {
  process.stderr.write(`review-loop needs Node 26 or later, and this is ${process.version}.\n`);
  process.exit(1);
}

// Node calls type stripping experimental, on stderr, at every run.
process.removeAllListeners("warning");
// Stripping and compiling take half of a start. In an install that is not the user's to write, nothing is cached.
const cache = join(import.meta.dirname, "../../node_modules/.cache/review-loop");
module.enableCompileCache(cache);

/** @param {string} source */
function stripped(source) {
  const file = join(cache, `${createHash("sha256").update(source).digest("hex")}.js`);
  if (existsSync(file)) return readFileSync(file, "utf8");
  const code = module.stripTypeScriptTypes(source);
  try {
    writeFileSync(`${file}.${process.pid}`, code, { flush: true });
    renameSync(`${file}.${process.pid}`, file);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
  }
  return code;
}

module.registerHooks({
  load(url, context, next) {
    if (!url.endsWith(".ts")) return next(url, context);
    return { format: "module", source: stripped(readFileSync(new URL(url), "utf8")), shortCircuit: true };
  },
});
await import("./main.ts");
