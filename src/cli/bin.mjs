#!/usr/bin/env node
// Plain JavaScript: Node refuses TypeScript under node_modules, so this teaches it to load ours.
import { readFileSync } from "node:fs";
import module from "node:module";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  process.stderr.write(`review-loop needs Node 22.19 or later, and this is ${process.version}.\n`);
  process.exit(1);
}

// Node calls type stripping experimental, on stderr, at every run.
process.removeAllListeners("warning");
module.registerHooks({
  load(url, context, next) {
    if (!url.endsWith(".ts")) return next(url, context);
    const source = module.stripTypeScriptTypes(readFileSync(new URL(url), "utf8"));
    return { format: "module", source, shortCircuit: true };
  },
});
await import("./main.ts");
