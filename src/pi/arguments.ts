import { lstat, readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { unlessAbsent } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { Git } from "../workspace/git.ts";
import { listRevisions } from "../workspace/revisions.ts";

// What may follow /diff-review, besides its fixed words, and the paths in a tool's arguments.

/** The absolute paths of the files that are typed, with quotes around spaces and pi's `@` allowed. */
export async function filesIn(typed: string, cwd: string): Promise<string[]> {
  const isFile = async (name: string) => (await unlessAbsent(lstat(resolve(cwd, name))))?.isDirectory() === false;
  const words = Array.from(typed.matchAll(/@?(?:"([^"]+)"|'([^']+)'|(\S+))/g), ([, a, b, c]) => a ?? b ?? c ?? "");
  const files: string[] = [];
  for (const name of (await isFile(typed)) ? [typed] : words) {
    if ((await unlessAbsent(lstat(resolve(cwd, name))))?.isDirectory())
      throw new Error(`"${oneLine(name)}" is a folder. Name files.`);
    if (!(await isFile(name))) throw new Error(`There is no file "${oneLine(name)}" in ${cwd}. Try /diff-review help.`);
    files.push(join(await realpath(dirname(resolve(cwd, name))), basename(name)));
  }
  return files;
}

/** Completes the last path, or the last revision of `commit a...b`. */
export async function complete(typed: string, cwd: string) {
  const [, start, last = ""] = /^(commit\s+(?:.*\.\.)?)(.*)$/.exec(typed) ?? [];
  const [found] = await Promise.allSettled([
    start === undefined ? completePath(typed, cwd) : completeRevision(start, last, cwd),
  ]);
  return found.status === "fulfilled" ? found.value : [];
}

async function completePath(typed: string, cwd: string) {
  const [, before = "", folder = "", start = ""] = /^(.*\s)?(\S*[\\/])?(\S*)$/.exec(typed) ?? [];
  if (folder + start === "") return [];
  return (await readdir(resolve(cwd, folder), { withFileTypes: true }))
    .filter(({ name }) => name.startsWith(start) && name !== start && name !== ".git" && oneLine(name) === name)
    .slice(0, 50)
    .map((entry) => {
      const label = entry.name + (entry.isDirectory() ? "/" : "");
      return { value: before + (label.includes(" ") ? `"${folder}${label}"` : folder + label), label };
    });
}

async function completeRevision(start: string, last: string, cwd: string) {
  const revisions = [{ name: "HEAD", subject: "" }, ...(await listRevisions(new Git(cwd)))];
  const trunks = start.includes("..") ? [] : revisions.filter(({ name }) => /^(origin\/)?(main|master)$/.test(name));
  const ranges = trunks.map(({ name }) => ({ name: `${name}...HEAD`, subject: `What this branch adds to ${name}` }));
  return [...ranges, ...revisions]
    .filter(({ name }) => name.startsWith(last))
    .map(({ name, subject }) => ({ value: start + name, label: name, description: subject }));
}

/** As pi's own tools read a path. */
export function toolPath(typed: string): string {
  return typed.replace(/^@/, "").replace(/^~(?=[\\/])/, homedir);
}
