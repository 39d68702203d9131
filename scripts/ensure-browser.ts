import { spawnSync } from "node:child_process";
import { findChromium } from "./harness/chromium.ts";

if (!findChromium() && process.getuid?.() === 0) {
  const install = "apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core";
  spawnSync(install, { shell: true, stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
}
if (!findChromium()) {
  console.error("The tests need Chromium or Google Chrome. Install one, or set CHROME_PATH to its program.");
  process.exit(1);
}
