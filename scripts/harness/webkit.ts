import { existsSync, globSync } from "node:fs";

/** WebKitGTK's own browser, if it is here with its driver and a display to run them on. */
export function findWebKit(): string | undefined {
  const isComplete = ["WebKitWebDriver", "Xvfb"].every((name) => existsSync(`/usr/bin/${name}`));
  return isComplete ? globSync("/usr/{lib/*,libexec}/webkit*gtk-*/MiniBrowser")[0] : undefined;
}
