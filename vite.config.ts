import { defineConfig } from "vitest/config";
import { singlePage } from "./scripts/single-page.ts";

export default defineConfig({
  plugins: [singlePage()],
  define: { "process.env.NODE_ENV": JSON.stringify("production") },
  build: {
    outDir: "web/dist",
    target: ["safari16", "chrome110", "firefox115"],
    lib: { entry: "web/src/main.tsx", formats: ["iife"], name: "reviewLoop" },
  },
  test: {
    include: ["test/**/*.test.ts"],
    // The default leaves a core free, which on two cores runs one file at a time.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
  },
});
