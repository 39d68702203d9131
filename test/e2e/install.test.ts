import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { isolatedPi, PI, PROJECT } from "../../scripts/harness/paths.ts";
import { ScratchRepository } from "../../scripts/harness/scratch-repository.ts";
import { cliIn } from "../support/cli.ts";
import { feedbackOf, newPage, openPage, startPi } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

const run = async (program, args, options) => (await promisify(execFile)(program, args, options)).stdout;

/** What `pi install` and `npm install` are given, for a copy of this checkout as it is now. */
const SOURCES = {
  async "a git URL"(folder) {
    const copy = join(folder, "remote/owner/pi-review-loop");
    const left = ["node_modules", ".git"].map((name) => join(PROJECT, name));
    cpSync(PROJECT, copy, { recursive: true, filter: (path) => !left.includes(path) });
    new ScratchRepository(copy).commit();
    return { pi: "git:localhost/owner/pi-review-loop", npm: `git+file://${copy}` };
  },
  async "a tarball"(folder) {
    const [{ filename, files }] = JSON.parse(
      await run("npm", ["pack", "--json", "--pack-destination", folder], { cwd: PROJECT }),
    );
    const unneeded = files.filter(
      ({ path }) => !/^(src|web\/dist|skills|docs)\/|^(package\.json|[A-Z]+(\.md)?)$/.test(path),
    );
    expect(unneeded).toEqual([]);
    return { pi: `npm:pi-review-loop@file:${join(folder, filename)}`, npm: join(folder, filename) };
  },
};

function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6;
}

test.each(Object.keys(SOURCES))(
  "installed from %s, the extension and the program both work",
  { timeout: 240_000 },
  async (name) => {
    const place = workspace({ a: "1\n" });
    const { folder, repo } = place;
    const source = await SOURCES[name](folder);
    const env = {
      ...process.env,
      ...isolatedPi(join(folder, "agent")),
      // pi takes only an address with a host, so git is told where that one is.
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `url.file://${folder}/remote/.insteadOf`,
      GIT_CONFIG_VALUE_0: "https://localhost/",
    };
    await run(process.execPath, [PI, "install", source.pi], { cwd: folder, env });
    await run("npm", ["install", "--global", "--prefix", join(folder, "global"), source.npm], { cwd: folder });
    const bin = join(folder, "global/bin/review-loop");
    expect(existsSync(bin)).toBe(true);
    for (const installed of ["agent", "global"]) expect(megabytesIn(join(folder, installed))).toBeLessThan(40);

    repo.write({ a: "2\n" });
    const pi = startPi(place, { extension: [] });
    const page = await openPage(pi);
    await page.lineNumber("right", 1).click();
    await page.write("Why two?");
    await page.finish();
    expect(feedbackOf(pi)).toContain("Why two?");

    repo.write({ "../new/a": "3\n" });
    const command = cliIn(place, { bin: [bin] })(["review", "--proposal", "../new"]);
    const proposal = await newPage();
    await proposal.goto(await command.link());
    await proposal.button("Apply 1 of 1").click();
    expect([(await command).code, repo.read("a")]).toEqual([0, "3\n"]);
  },
);
