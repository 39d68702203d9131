import { spawnSync } from "node:child_process";
import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import type { Point } from "../../src/core/protocol.ts";
import { EXTENSION, PROJECT } from "../harness/paths.ts";
import { DrivenPi } from "./driven-pi.ts";
import { edit, open } from "./engine.ts";
import { OurPage } from "./pages.ts";
import { median, print, timed } from "./timing.ts";
import type { Field, Workload } from "./workload.ts";

type Time = (label: string, work: () => unknown) => Promise<void>;

const ROUNDS = 200;

async function inWindow(workload: Workload, pi: DrivenPi, time: Time): Promise<void> {
  const { changed } = workload;
  const page = await open(pi, OurPage, changed.length);
  await page.settled(changed.length);
  const undo = () =>
    page.ask({ type: "undo", id: page.summary.history?.actions.findLast(({ isUndone }) => !isUndone)?.id ?? "" });
  const compare = (...points: [Point, Point]) => page.ask({ type: "compare", points });
  for (const [name, paths] of [
    ["one file", changed.slice(0, 1)],
    ["all", changed],
  ] as const) {
    await time(`Window: accept ${name}`, () => page.ask({ type: "accept", ...page.marking(paths) }));
    await time(`Window: undo the accept of ${name}`, undo);
    await page.listed(changed.length);
    const files = paths.map((path) => {
      const file = page.files.get(path);
      return { path, before: file?.reviewed?.before ?? null, after: file?.disk ?? null };
    });
    await time(`Window: revert ${name}`, () =>
      page.ask({ type: "revert", files }).then(() => page.listed(changed.length - paths.length)),
    );
    await time(`Window: undo the revert of ${name}`, () => undo().then(() => page.listed(changed.length)));
  }

  const path = changed[0] as string;
  const proposing = pi.prompt(
    JSON.stringify([["review_propose", { files: [{ path, content: `${workload.repository.read(path)}\n` }] }]]),
  );
  await time("pi: review_propose, one file, to its list", () => page.until(() => Boolean(page.summary.proposal)));
  await time("Window: apply it", () =>
    page.ask({ type: "verdict", proposal: page.summary.proposal?.id ?? "", verdict: "approve", ticks: [] }),
  );
  await proposing;

  await page.finish();
  const id = page.summary.history?.rounds[0]?.id ?? "";
  await time("Window: open a round", () =>
    compare({ kind: "round", id, edge: "before" }, { kind: "round", id, edge: "after" }),
  );
  await time("Window: compare HEAD with the disk", () => compare({ kind: "revision", name: "HEAD" }, { kind: "disk" }));
  await page.ask({ type: "compare", points: null });
  for (let round = 1; round < ROUNDS; round++) {
    await edit(workload, page, [changed[round % changed.length] as string]);
    await page.finish();
  }
}

async function inTerminal(workload: Workload, time: Time): Promise<void> {
  const { scratch, repository, changed } = workload;
  const pi = await DrivenPi.start(scratch, repository.root);
  await time("pi: /fsrisk", () => pi.untilCard(() => pi.command("/fsrisk")));
  await time("pi: /accept-all", () => pi.command("/accept-all"));
  await pi.quit();

  const first = await DrivenPi.start(scratch, repository.root);
  await inWindow(workload, first, time);
  const { sessionFile } = await first.request({ type: "get_state" });
  await first.quit();
  workload.edit(changed.slice(0, 1));
  const args = ["-e", EXTENSION, "--session", String(sessionFile)];
  const resumed = await DrivenPi.start(scratch, repository.root, { args, agentFolder: first.agentFolder });
  await time(`pi: /diff-review after resuming ${ROUNDS} rounds`, () => open(resumed, OurPage, 1));
  await resumed.quit();
}

async function onCommandLine({ scratch, repository, changed }: Workload, time: Time): Promise<void> {
  const folder = mkdtempSync(join(scratch, "cli-"));
  const env = { ...process.env, PI_CODING_AGENT_DIR: folder, REVIEW_LOOP_OPEN: "none" };
  const run = (exit: number, args: string[], input = "") => {
    const options = { cwd: repository.root, env, input, maxBuffer: 2 ** 28 };
    const { status, stderr } = spawnSync(process.execPath, [join(PROJECT, "src/cli/bin.mjs"), ...args], options);
    if (status !== exit) throw new Error(`review-loop ${args.join(" ")} exited with ${status}: ${stderr}`);
  };
  const review = async (label: string, args: string[], input?: string) => {
    await time(`CLI: review ${label}, to its link`, () => run(4, ["review", ...args, "--timeout", "0.001"], input));
    run(0, ["clean", "--all"]);
  };
  await time("CLI: --version", () => run(0, ["--version"]));
  await time("CLI: status", () => run(0, ["status"]));
  await review("--worktree", ["--worktree"]);
  await review("a patch", ["-"], repository.output("diff"));
  const mirror = join(folder, "mirror");
  for (const path of changed)
    repository.write({ [join(relative(repository.root, mirror), path)]: `${repository.read(path)}\n` });
  await review("--proposal", ["--proposal", mirror]);
  repository.commit();
  await review("--commit", ["--commit"]);
  repository.git("reset", "-q", "HEAD~");

  renameSync(join(repository.root, ".git"), join(folder, "git"));
  await time("CLI: status in a plain folder, the first capture", () => run(0, ["status"]));
  await time("CLI: status there again", () => run(0, ["status"]));
  renameSync(join(folder, "git"), join(repository.root, ".git"));
  rmSync(folder, { recursive: true });
}

/** Each finished feature, through each interface that has it. */
export async function benchFeatures(workload: Workload, { runs }: Field): Promise<void> {
  const times = new Map<string, number[]>();
  const time: Time = async (label, work) => void times.getOrInsert(label, []).push(await timed(work));
  for (let run = 0; run < runs; run++) {
    await inTerminal(workload, time);
    await onCommandLine(workload, time);
  }
  for (const [label, all] of times) print(`${label} (ms)`, [median(all)]);
}
