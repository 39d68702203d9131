import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync, inflateRawSync, unzipSync, zstdDecompressSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { EXTENSION } from "../../scripts/harness/paths.ts";
import { RpcPi } from "../../scripts/harness/rpc-pi.ts";
import { FAULTS, openLink } from "../support/link.ts";
import { feedbackOf, startPi } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

function limitedPi({ repo, folder }, ulimit) {
  const agentFolder = join(folder, "agent");
  const env = { REVIEW_LOOP_OPEN: "none" };
  const pi = new RpcPi({ cwd: repo.root, agentFolder, args: ["-e", EXTENSION], env, ulimit });
  onTestFinished(async () => {
    await pi.quit();
    expect(pi.stderr).toBe("");
  });
  return pi;
}

/** pi writes its session file from the first message on. What the scripted agent does for it is thrown away. */
async function startSession(pi, { repo }) {
  await pi.prompt("Hello");
  repo.git("reset", "-q", "--hard");
  repo.git("clean", "-fdq");
  return (await pi.request({ type: "get_state" })).sessionFile;
}

test("with at most 1,024 open files, 2,000 changed ones in as many folders are listed, counted and finished", async () => {
  const paths = Array.from({ length: 2000 }, (_, index) => `${index}/file`);
  const files = (text) => Object.fromEntries(paths.map((path) => [path, `${path}\n${text}\n`]));
  const place = workspace();
  place.repo.write(files("old"));
  place.repo.git("-c", "core.bigFileThreshold=1", "add", "-A");
  place.repo.commit().write(files("new"));
  const pi = limitedPi(place, "-n 1024");
  expect((await pi.request({ type: "bash", command: "ulimit -Hn" })).output).toBe("1024\n");
  const page = await openLink(pi);
  expect(page.paths()).toEqual(paths.toSorted());
  await expect.poll(() => paths.filter((path) => page.files.get(path).reviewed.lines?.added !== 1)).toEqual([]);
  expect(await page.finish()).toMatchObject({ files: 2000, comments: 0, stillPending: 0 });
  place.repo.write({ "1999/file": "later\n" });
  await expect.poll(page.paths).toEqual(["1999/file"]);
  expect((await page.read("1999/file", page.files.get("1999/file").reviewed.before.id)).text).toBe("1999/file\nnew\n");
  expect([page.problems, page.summary.fault, pi.ui("notify").length]).toEqual([[], null, 1]);
});

test("when the system has no watches left, edits and new folders still show", async () => {
  const place = workspace({ "src/a": "1\n" });
  const pi = startPi(place, { args: FAULTS });
  await pi.command("/fault no-watches");
  const page = await openLink(pi);
  await expect.poll(() => pi.ui("setStatus").map(({ statusText }) => statusText)).toContain("refused a watch");
  place.repo.write({ "src/a": "2\n" });
  await expect.poll(page.paths).toEqual(["src/a"]);
  place.repo.write({ "src/a": "1\n", "new/deep/b": "1\n" });
  await expect.poll(page.paths).toEqual(["new/deep/b"]);
  expect([page.problems, page.summary.fault, pi.ui("notify").length]).toEqual([[], null, 1]);
});

test("when the disk fills halfway through a session entry, the error is clear and a retry survives a resume", async () => {
  const place = workspace({ a: "1\n" });
  const pi = startPi(place, { args: FAULTS });
  const sessionFile = await startSession(pi, place);
  const { messages } = await pi.request({ type: "get_messages" });
  place.repo.write({ a: "2\n" });
  const page = await openLink(pi);
  const clear = `Cannot write to ${sessionFile} (ENOSPC: no space left on device). Free some space`;
  const draft = await page.draftOn("a", "Kept");

  await pi.command("/fault full review-loop/comment");
  await expect(page.ask({ type: "save-comment", draft })).rejects.toThrow(clear);
  expect(page.summary).toMatchObject({ drafts: [draft], threads: [] });
  await pi.command("/fault full review-loop/checkpoint");
  await expect(page.finish()).rejects.toThrow(clear);
  expect([page.summary.threads, page.paths(), feedbackOf(pi)]).toMatchObject([[draft], ["a"], undefined]);
  await pi.command("/fault none");
  expect(await page.finish()).toMatchObject({ files: 1, comments: 1, stillPending: 0 });
  await pi.quit();

  const resumed = startPi(place, { args: ["--session", sessionFile] });
  const later = await openLink(resumed);
  await later.ask({ type: "insert-feedback" });
  await expect.poll(() => feedbackOf(resumed)).toContain("#1 a:1 (current)\n> 2\n\nKept");
  expect([later.paths(), later.summary.notices]).toEqual([[], []]);
  expect((await resumed.request({ type: "get_messages" })).messages).toHaveLength(messages.length);
});

test("under pi's own loader, a file that is not UTF-8 is read", async () => {
  const place = workspace();
  place.repo.write({ a: Buffer.from("caf\xe8\n", "latin1"), b: Buffer.from("90dd92e80a", "hex") });
  const page = await openLink(startPi(place));
  expect([await page.read("a"), await page.read("b")]).toMatchObject([
    { text: "cafè\n", encoding: "windows-1252" },
    { text: "設定\n", encoding: "Shift_JIS" },
  ]);
});

/** `text`, and all that comes of decoding its base64 and hex and unpacking that, over and over. */
function recoverable(text, depth = 3) {
  if (depth === 0) return [text];
  const decoded = [
    ...(text.match(/[\w+/-]{24,}/g) ?? []).map((run) => Buffer.from(run, "base64")),
    ...(text.match(/[0-9a-f]{24,}/g) ?? []).map((run) => Buffer.from(run, "hex")),
  ];
  const unpack = (bytes) =>
    [zstdDecompressSync, unzipSync, inflateRawSync, brotliDecompressSync].flatMap((decompress) => {
      try {
        return [decompress(bytes)];
      } catch (error) {
        if ("errno" in error) return [];
        throw error;
      }
    });
  const inner = decoded.flatMap((bytes) => [bytes, ...unpack(bytes)]);
  return [text, ...inner.flatMap((bytes) => recoverable(bytes.toString("latin1"), depth - 1))];
}

test("an untracked .env that was reviewed and commented on cannot be recovered from the exported session", async () => {
  const place = workspace();
  const pi = startPi(place);
  await startSession(pi, place);
  const page = await openLink(pi);
  const secrets = [];
  for (const value of ["first-made-up-value", "second-made-up-value"]) {
    place.repo.write({ ".env": `TOKEN=${value}\n` });
    await expect.poll(() => page.files.get(".env")?.disk.id).toBe(place.repo.git("hash-object", ".env"));
    secrets.push(value, page.files.get(".env").disk.id);
    await page.ask({ type: "save-comment", draft: await page.draftOn(".env", "Keep this out of git") });
    await page.finish();
    await expect.poll(() => feedbackOf(pi)).toContain(value);
  }
  const key = readFileSync(join(place.folder, "agent/review-loop/key"));
  secrets.push(...["latin1", "hex", "base64"].map((encoding) => key.toString(encoding)));

  const outputPath = join(place.folder, "export.html");
  await pi.request({ type: "export_html", outputPath });
  const found = recoverable(readFileSync(outputPath, "latin1")).join("\n");
  const holds = (text) => found.includes(text);
  expect(["review-loop/checkpoint", "Keep this out of git"].map(holds)).toEqual([true, true]);
  expect(secrets.filter(holds)).toEqual([]);
});
