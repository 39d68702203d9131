import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { isRunning } from "../workspace/state-folder.ts";
import { AGENT_FOLDER } from "./places.ts";
import type { Server, Session } from "./session.ts";

/** How long the server of the round before gets to give up its port. */
const HANDOVER_MS = 3000;

/** A process id alone may be a zombie's, or another program's by now. */
export async function isUp(server: Server | null): Promise<boolean> {
  if (!server || !isRunning(server.pid)) return false;
  const socket = connect(server.port, "127.0.0.1");
  const [connected] = await Promise.allSettled([once(socket, "connect")]);
  socket.destroy();
  return connected.status === "fulfilled";
}

/** The server of this round. One that is started here outlives the command, and opens a window if `opens`. */
export async function ensureServer(session: Session, proposal: string, opens: boolean): Promise<Server> {
  const known = await session.server();
  if (known?.proposal === proposal && (await isUp(known))) return known;
  for (const end = Date.now() + HANDOVER_MS; Date.now() < end && (await isUp(known));) await setTimeout(25);

  const args = ["serve", session.id, "--dir", session.dir, ...(opens ? [] : ["--no-open"])];
  const child = spawn(process.execPath, [join(import.meta.dirname, "bin.mjs"), ...args], {
    cwd: session.dir,
    env: { ...process.env, PI_CODING_AGENT_DIR: AGENT_FOLDER },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const [message] = await Promise.race([once(child, "message"), once(child, "disconnect")]);
  if (child.connected) child.disconnect();
  child.unref();
  if (!message?.server)
    throw new Error(message?.error ?? `The server did not start. Try review-loop ${args.join(" ")}`);
  return message.server;
}
