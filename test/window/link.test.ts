import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { feedbackOf, linkIn, newPage, notificationAfter, startPi } from "../support/pi.ts";
import { workspace } from "../support/scratch.ts";

/** The first thing that the server does with a connection. */
function knock(link, secret, headers = {}) {
  const { host, origin } = new URL(link);
  const socket = new WebSocket(`ws://${host}/socket?secret=${secret}`, { headers: { origin, ...headers } });
  return new Promise((resolve) => {
    socket
      .on("message", () => resolve("admitted"))
      .on("close", resolve)
      .on("error", ({ message }) => resolve(message));
  }).finally(() => socket.terminate());
}

test("the link needs its secret, a loopback Host and its own Origin", async () => {
  const link = linkIn(await notificationAfter(startPi(workspace()), "/diff-review"));
  const secret = new URL(link).hash.slice(1);
  expect([await knock(link, ""), await knock(link, "x".repeat(32)), await knock(link, secret)]).toEqual([
    4401,
    4401,
    "admitted",
  ]);
  expect(await knock(link, secret, { origin: "http://example.invalid" })).toContain("403");
  expect(await knock(link, secret, { host: "example.invalid", origin: "http://example.invalid" })).toContain("403");
  const [response] = await once(get(link, { headers: { host: "example.invalid" } }), "response");
  expect(response.statusCode).toBe(403);
});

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
