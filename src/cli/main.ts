import { createRequire } from "node:module";
import { Argument, Command, InvalidArgumentError } from "commander";
import { hasCode, messageOf } from "../core/errors.ts";
import type { Where } from "./session.ts";
import type { SubmitOptions } from "./submit.ts";
import type { Waiting } from "./wait.ts";

const { version, description } = createRequire(import.meta.url)("../../package.json");

const OUTCOMES = `
Exit codes, with JSON on stdout:
  0  approve          { verdict, summary, comments, session, round, apply?, chunks? }
  2  request_changes  the same; fix, then review again with --session and --replies
  3  reject           the same
  4  pending          { status, session, url, dir, hint }; the review stays open
  5  discussion       { status, session, comments }; change nothing, and run answer
  1  error            nothing; the cause is on stderr`;

const EXAMPLES = `
Examples:
  review-loop                                    review this folder live, yourself
  review-loop review --worktree -t "Add login"   ask for a verdict on what is uncommitted
  review-loop review --proposal /tmp/new-files   ask before anything is written
  git diff main | review-loop review -           ask about a patch`;

function numberUpTo(most: number, pattern: RegExp) {
  return (typed: string) => {
    if (pattern.test(typed) && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`It must be a number from 0 to ${most}.`);
  };
}
const seconds = numberUpTo(1e9, /^\d+(\.\d+)?$/);
const port = numberUpTo(65535, /^\d+$/);
const each = (value: string, earlier: string[] = []) => [...earlier, value];

const program = new Command("review-loop")
  .description(`${description}\nWithout a command, it opens the live review of the current folder.`)
  .version(version)
  .option("--dir <folder>", "where reviews are kept (default: in pi's agent directory)")
  .option("--port <number>", "the port of the link (default: any that is free)", port)
  .option("--no-open", "only print the link")
  .configureHelp({ showGlobalOptions: true })
  .helpCommand(true)
  .addHelpText("after", `${EXAMPLES}\n${OUTCOMES}`)
  .allowExcessArguments()
  .action(async (options, { args }) => {
    if (args.length > 0) throw new Error(`unknown command "${args[0]}". Try review-loop --help.`);
    await (await import("./live.ts")).live(options);
  });

/** `run` gets the options, the program's too, and then the arguments. */
function command<Options>(usage: string, does: string, run: (options: Options, ...args: string[]) => Promise<unknown>) {
  const made = program.command(usage).description(does).allowExcessArguments(false);
  return made.action(async () => void (await run(made.optsWithGlobals() as Options, ...made.processedArgs)));
}

function waiting(made: Command): Command {
  return made
    .option("--timeout <seconds>", "how long to wait; 0 is forever", seconds, 480)
    .addHelpText("after", OUTCOMES);
}

const find = async (id: string, where: Where) => (await import("./session.ts")).Session.find(id, where);
const wait = async (id: string, options: Where & Waiting) =>
  (await import("./wait.ts")).wait(await find(id, options), options);

waiting(
  command(
    "review [patch]",
    "open a review, and wait for the verdict",
    async (options: SubmitOptions & Waiting, patch) => {
      const session = await (await import("./submit.ts")).submit(patch, options);
      await wait(session.id, options);
    },
  )
    .option("--worktree", "the working tree, untracked files included")
    .option("--base <ref>", "what --worktree is compared with (default: HEAD)")
    .option("--proposal <folder>", "whole new files, at their paths in the repository; Apply writes them")
    .option("--delete <path>", "a file that it deletes, from the repository's root; repeatable", each)
    .option("--file <path>", "an unchanged file to comment on; repeatable", each)
    .option("--commit [range]", "a commit, or a range such as main...HEAD")
    .option("-t, --title <text>", "one line about the change")
    .option("-s, --session <id>", "open the next round of this review")
    .option("--replies <file>", 'JSON: [{ "comment": 0, "reply": "…" }], one for each of the last comments'),
);
waiting(
  command("wait <id>", "go on waiting; it restarts a server that has died", (options: Waiting, id) =>
    wait(id, options),
  ),
);
waiting(
  command(
    "answer <id> <file>",
    'post [{ "thread": 1, "answer": "…" }], then wait',
    async (options: Where, id, file) => {
      await (await import("./replies.ts")).answer(await find(id, options), file);
      await wait(id, options);
    },
  ),
);
command("result <id>", "print the outcome so far, without waiting", ({ dir }: Where, id) =>
  wait(id, { dir }),
).addHelpText("after", OUTCOMES);
command("undo", "take back the last proposal that Apply wrote in this workspace", async () =>
  (await import("./undo.ts")).undo(),
);
command("list", "print the reviews, newest first", async (options: Where) =>
  (await import("./manage.ts")).list(options),
);
command("clean", "delete the reviews that are approved, rejected or 30 days old", async (options: Where) =>
  (await import("./manage.ts")).clean(options),
)
  .option("--all", "every review, open ones too")
  .option("--stored", "also all stored file contents, pi's too: undo, large checkpoints, plain folders' baselines");
command("config", "show or set what an agent is told to do when a wait runs out", async (_, _key, mode) =>
  (await import("./settings.ts")).config(mode),
)
  .addArgument(new Argument("[setting]").choices(["wait-mode"]))
  .addArgument(new Argument("[value]", "end its turn, or go on waiting").choices(["stop", "poll"]));
command(
  "status",
  "print the uncommitted changes as a tree, with the risk of each file",
  async (options: { json?: boolean }) => (await import("./status.ts")).status(options),
).option("--json", "print JSON instead");
command("serve <id>", "run a review's server in the foreground", async (options: { open: boolean; idle: number }, id) =>
  (await import("./serve.ts")).serve(id, options),
).option("--idle <seconds>", "exit after this long with no window open", seconds, 3600);

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(hasCode(error, "EPIPE") ? 0 : 1));
await program.parseAsync().catch(async (error) => {
  const { STATE } = await import("./places.ts");
  if (process.connected) process.send?.({ error: messageOf(error) });
  const isForbidden =
    error instanceof Error && hasCode(error.cause, "EACCES", "EPERM", "EROFS") && error.message.includes(STATE.path);
  const hint = isForbidden ? " In a sandbox, set PI_CODING_AGENT_DIR to a folder that may be written." : "";
  process.stderr.write(`review-loop: ${messageOf(error)}${hint}\n`);
  process.exitCode = 1;
});
