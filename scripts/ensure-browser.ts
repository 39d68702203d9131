import { spawnSync } from "node:child_process";
import { findChromium } from "./harness/chromium.ts";
import { findWebKit } from "./harness/webkit.ts";

const missing = [!findChromium() && "chromium fonts-dejavu-core", !findWebKit() && "webkit2gtk-driver xvfb"].filter(
  Boolean,
);
if (missing.length > 0 && process.getuid?.() === 0) {
  const install = `apt-get update -qq && apt-get install -y -qq --no-install-recommends ${missing.join(" ")}`;
  spawnSync(install, { shell: true, stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
}
if (!findChromium()) {
  console.error("The tests need Chromium or Google Chrome. Install one, or set CHROME_PATH to its program.");
  process.exit(1);
}
if (!findWebKit()) {
  console.error("The WebKit test needs Debian's webkit2gtk-driver and xvfb. Outside CI, it is skipped without them.");
  if (process.env.CI) process.exit(1);
}
