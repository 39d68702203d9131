import { createRequire } from "node:module";
import { Command } from "commander";
import { hasCode, messageOf } from "../core/errors.ts";

const { version, description } = createRequire(import.meta.url)("../../package.json");
const program = new Command("review-loop").description(description).version(version);

program
  .command("status")
  .description("print the uncommitted changes as a tree, with the risk of each file")
  .option("--json", "print JSON instead")
  .option("--dir <folder>", "any folder of the workspace", ".")
  .action(async (options) => (await import("./status.ts")).status(options));

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(hasCode(error, "EPIPE") ? 0 : 1));
await program.parseAsync().catch((error) => {
  process.stderr.write(`review-loop: ${messageOf(error)}\n`);
  process.exitCode = 1;
});
