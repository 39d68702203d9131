import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { PROJECT } from "../../scripts/harness/paths.ts";

/** The real program, in `place`, with its reviews in a folder of their own. */
export function cliIn({ repo, folder }, { bin = [process.execPath, join(PROJECT, "src/cli/bin.mjs")] } = {}) {
  const dir = join(folder, "reviews");
  const env = { ...process.env, PI_CODING_AGENT_DIR: join(folder, "agent"), REVIEW_LOOP_OPEN: "none" };
  const running = [];
  onTestFinished(() => {
    for (const child of running) child.kill();
    // A server leaves when its review is gone.
    if (existsSync(dir)) for (const id of readdirSync(dir)) rmSync(join(dir, id, "server.json"), { force: true });
  });

  /** Resolves when it exits. `link` resolves before that, once it has printed one. */
  const run = (args, { input = "", cwd = repo.root } = {}) => {
    const child = spawn(bin[0], [...bin.slice(1), ...args, "--dir", dir], { cwd, env });
    running.push(child);
    const output = { stdout: "", stderr: "" };
    const changes = new EventEmitter();
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
        changes.emit("change");
      });
    }
    child.stdin.on("error", () => child.stdin.destroy()).end(input);
    const ended = once(child, "close").then(([code]) => {
      changes.emit("change");
      return {
        code,
        ...output,
        get json() {
          return JSON.parse(output.stdout);
        },
      };
    });
    const link = async () => {
      for (;;) {
        const found = /http:\S+/.exec(output.stderr)?.[0];
        if (found) return found;
        if (child.exitCode !== null) throw new Error((await ended).stderr);
        await once(changes, "change");
      }
    };
    return Object.assign(ended, { link, output, child });
  };
  return Object.assign(run, {
    dir,
    serverOf: (id) => JSON.parse(readFileSync(join(dir, id, "server.json"), "utf8")),
    json(name, value) {
      writeFileSync(join(folder, name), JSON.stringify(value));
      return join(folder, name);
    },
  });
}
