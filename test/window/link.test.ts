import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { LIMITS } from "../../src/core/limits.ts";
import { REFUSED } from "../../src/core/protocol.ts";
import { connectTo, note, openLink } from "../support/link.ts";
import { feedbackOf, linkIn, newPage, notificationAfter, startPi } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

const TOO_BIG = 1009;
const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

async function opened(place = workspace({ a: "1\n" })) {
  place.repo.write({ a: "2\n" });
  const pi = startPi(place);
  const page = await openLink(pi);
  const { host, origin, port, hash } = new URL(page.link);
  const secret = hash.slice(1);
  /** Sends the review's server exactly these headers. */
  const send = (path, headers) =>
    request({ host: "127.0.0.1", port, path, headers, setHost: false, agent: false }).end();
  async function stillWorks() {
    const another = await connectTo(page.link);
    expect((await another.read("a")).text).toBe("2\n");
    expect([pi.isRunning, pi.stderr, pi.ui("notify").length]).toEqual([true, "", 1]);
    another.socket.terminate();
  }
  return { pi, page, host, origin, secret, send, stillWorks };
}

test("a missing or wrong secret gets nothing but a refusal, even for a command sent at once", async () => {
  const { page, host, origin, secret, stillWorks } = await opened();
  const wrong = ["", "x".repeat(32), secret.slice(0, -1), `${secret}x`, "%00", "é".repeat(16)];
  for (const path of ["/", "/socket", ...wrong.map((given) => `/socket?secret=${given}`)]) {
    const socket = new WebSocket(`ws://${host}${path}`, { origin });
    const received = [];
    socket.on("open", () => socket.send(JSON.stringify({ request: 0, command: { type: "draft", draft: note("x") } })));
    socket.on("message", (data) => received.push(data));
    const [code] = await once(socket, "close");
    expect([code, received], path).toEqual([REFUSED, []]);
    await stillWorks();
  }
  expect(page.summary.drafts).toEqual([]);
});

test("a foreign or missing Host or Origin is refused, and HTTP serves only the page", async () => {
  const { host, origin, secret, send, stillWorks } = await opened();
  const statusOf = (path, headers) =>
    new Promise((resolve, reject) => {
      const answer = ({ statusCode, socket }) => resolve(socket.destroy() && statusCode);
      send(path, headers).on("response", answer).on("upgrade", answer).on("error", reject);
    });
  // The headers, and the status for the page and for the socket. A browser opens a link without an Origin.
  const cases = [
    [{ host, origin }, 200, 101],
    [{ host }, 200, 403],
    [{ origin }, 400, 403],
    [{ origin: "http://undefined" }, 400, 403],
    [{ host: "example.invalid", origin: "http://example.invalid" }, 403, 403],
    [{ host: "127.0.0.1.example.invalid", origin: "http://127.0.0.1.example.invalid" }, 403, 403],
    [{ host, origin: "http://example.invalid" }, 403, 403],
    [{ host, origin: "http://127.0.0.1:1" }, 403, 403],
    [{ host, origin: "null" }, 403, 403],
  ];
  for (const [headers, ...statuses] of cases) {
    const found = [
      await statusOf("/", headers),
      await statusOf(`/socket?secret=${secret}`, { ...headers, ...UPGRADE }),
    ];
    expect(found, JSON.stringify(headers)).toEqual(statuses);
    await stillWorks();
  }
  for (const path of ["/a", "/../../package.json", "/%2e%2e/a", "//"]) expect(await statusOf(path, { host })).toBe(404);
});

test("an oversized message ends its connection at its header, and without the secret any message does", async () => {
  const { host, origin, secret, send, stillWorks } = await opened();
  /** Announces a text message and never sends it. Returns all that the server says until it hangs up. */
  const announce = async (given, size) => {
    const [, socket, head] = await once(send(`/socket?secret=${given}`, { host, origin, ...UPGRADE }), "upgrade");
    onTestFinished(() => void socket.destroy());
    const header = Buffer.concat([Buffer.of(0x81, 0xff), Buffer.alloc(12)]);
    header.writeBigUInt64BE(BigInt(size), 2);
    const chunks = [head];
    socket.on("data", (chunk) => chunks.push(chunk)).write(header);
    await expect.poll(() => socket.readableEnded).toBe(true);
    const said = Buffer.concat(chunks);
    return said.readUInt16BE(said.length - 2);
  };
  expect(await announce(secret, LIMITS.message + 1)).toBe(TOO_BIG);
  await stillWorks();
  expect(await announce("wrong", 100_000)).toBe(REFUSED);
  await stillWorks();
});

test("a malformed message is refused and changes nothing, and its connection goes on", async () => {
  const { page, stillWorks } = await opened();
  const deep = "[".repeat(200_000) + "]".repeat(200_000);
  const binary = Buffer.from(JSON.stringify({ request: 0, command: { type: "draft", draft: note("x") } }));
  const messages = ["", "not JSON", '{"request":', "null", "[]", '{"request":"1","command":{}}', binary, deep];
  for (const [index, message] of messages.entries()) {
    page.socket.send(message);
    await expect.poll(() => page.problems).toEqual(Array(index + 1).fill("Refused a malformed message."));
    await stillWorks();
  }
  const commands = [
    deep,
    `{"type":${deep}}`,
    `{"type":"finish","baseline":"","files":${deep}}`,
    { type: "constructor" },
    { type: "read", path: 7 },
    { type: "draft", draft: { ...note("x"), id: "../../key" } },
    { type: "draft", draft: note("x".repeat(LIMITS.commentCharacters + 1)) },
  ];
  for (const command of commands) {
    await expect(page.ask(command)).rejects.toThrow(/^Refused a message from the page: .{1,300}$/);
    await stillWorks();
  }
  expect(page.summary.drafts).toEqual([]);
  expect(await page.finish()).toMatchObject({ files: 1, comments: 0 });

  page.socket.send(Buffer.of(0xff), { binary: false });
  expect(await page.closed).toBe(1007);
});

test("no path gets at a file outside the workspace, by .. or through a symlink", async () => {
  const place = workspace({ a: "1\n", "swapped/private": "inside\n" });
  const outside = join(place.folder, "outside/private");
  mkdirSync(join(outside, ".."));
  writeFileSync(outside, "NOT-FOR-THE-REVIEW\n");
  place.repo.write({ swapped: null });
  for (const name of ["swapped", "folder-link"]) symlinkSync("../outside", join(place.repo.root, name));
  symlinkSync(outside, join(place.repo.root, "file-link"));
  const entry = { id: place.repo.git("hash-object", outside), mode: "file" };
  const { pi, page, stillWorks } = await opened(place);
  const lines = { side: "current", start: 0, end: 1, blob: entry.id, quote: "" };
  const read = (path) => page.read(path, entry.id);
  const show = (path) => page.ask({ type: "shown", baseline: page.summary.baseline.id, file: { path, entry } });
  const comment = (path) => page.ask({ type: "save-comment", draft: { ...note("Look"), anchor: { path, lines } } });
  const finish = (path) => page.finish([{ path, entry }]);

  for (const path of ["../outside/private", "a/../../outside/private", outside, ".git/config"]) {
    for (const attempt of [read, show, comment, finish]) await expect(attempt(path)).rejects.toThrow("outside the");
  }
  for (const attempt of [read, show, finish]) {
    await expect(attempt("folder-link/private")).rejects.toThrow("not part of this review");
  }
  // A comment may be on a file that has left the list, so its path is only a label.
  await comment("folder-link/private");
  for (const path of ["file-link", "swapped/private"]) {
    await show(path);
    await comment(path);
    expect(await finish(path)).toMatchObject({ files: 0 });
    expect(await read(path)).toEqual({ kind: "missing" });
  }
  expect((await page.read("file-link")).text).toBe(outside);
  await expect.poll(() => feedbackOf(pi)).toContain("swapped/private");
  expect(JSON.stringify([page.received, pi.records])).not.toContain("NOT-FOR-THE-REVIEW");
  await stillWorks();
});

/** The first thing that the server does with a connection. */
function knock(link, secret) {
  const { host, origin } = new URL(link);
  const socket = new WebSocket(`ws://${host}/socket?secret=${secret}`, { origin });
  return new Promise((resolve) => {
    socket
      .on("message", () => resolve("admitted"))
      .on("close", resolve)
      .on("error", ({ message }) => resolve(message));
  }).finally(() => socket.terminate());
}

test.runIf(process.platform === "linux")(
  "when Glimpse fails, the browser opens with a ticket that works once",
  async () => {
    const place = workspace();
    const [glimpse, browser, opened] = ["glimpse", "browser", "opened"].map((name) => join(place.folder, name));
    writeFileSync(glimpse, "#!/bin/sh\necho 'cannot open display' >&2\n");
    writeFileSync(browser, `#!/bin/sh\necho "$1" > ${opened}.tmp && mv ${opened}.tmp ${opened}\n`);
    for (const script of [glimpse, browser]) chmodSync(script, 0o755);
    const desktop = { BROWSER: browser, XDG_CURRENT_DESKTOP: "X-Generic", DISPLAY: "", WAYLAND_DISPLAY: "" };
    const pi = startPi(place, { env: { REVIEW_LOOP_OPEN: "", GLIMPSE_BINARY_PATH: glimpse, ...desktop } });
    const told = await notificationAfter(pi, "/diff-review");
    expect(told).toMatch(/^No Glimpse window \(cannot open display\)[^\n]*http/);
    await expect.poll(() => existsSync(opened)).toBe(true);
    const ticketLink = readFileSync(opened, "utf8").trim();
    expect(ticketLink).not.toBe(linkIn(told));
    const page = await newPage();
    await page.goto(ticketLink);
    await page.getByText("No changes yet").waitFor();
    await page.reload();
    await page.getByText("No changes yet").waitFor();
    expect(await knock(ticketLink, new URL(ticketLink).hash.slice(1))).toBe(4401);
  },
);

test("through a forwarded port that drops, what was typed meanwhile arrives after the reconnect", async () => {
  const pi = startPi(workspace());
  const link = new URL(linkIn(await notificationAfter(pi, "/diff-review")));
  const sockets = [];
  let isUp = true;
  const forwarder = createServer((near) => {
    if (!isUp) return near.destroy();
    const far = connect(link.port, "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => socket.destroy()));
    near.pipe(far).pipe(near);
  });
  onTestFinished(() => void forwarder.close());
  await once(forwarder.listen(0, "127.0.0.1"), "listening");
  const page = await newPage();
  await page.goto(`http://127.0.0.1:${forwarder.address().port}/${link.hash}`);
  await page.getByText("No changes yet").waitFor();
  isUp = false;
  for (const socket of sockets) socket.destroy();
  await page.getByText("Disconnected from pi").waitFor();
  await page.keys("r");
  await page.box.fill("Typed offline");
  isUp = true;
  await page.finish();
  expect(feedbackOf(pi)).toContain("Typed offline");
});
