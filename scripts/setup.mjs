// Installs the dependencies unless they are current. Plain JavaScript: on too old a Node, npm then says so.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const STAMP = "node_modules/.review-loop-installed";
const wanted = createHash("sha256")
  .update(readFileSync("package.json"))
  .update(readFileSync("package-lock.json"))
  .digest("hex");

if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== wanted) {
  // Not `npm ci`, which fails on a registry that lacks the optional glimpseui.
  const { status } = spawnSync("npm install --include=dev --no-save --engine-strict --loglevel=error", {
    shell: true,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(STAMP, wanted);
}
