import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

export interface GlimpseCommand {
  readonly type: string;
  readonly path?: string;
  readonly html?: string;
  readonly js?: string;
}

export interface GlimpseWindow {
  /** Ends when the window is closed from the other side. */
  readonly commands: AsyncIterable<GlimpseCommand>;
  emit(event: { type: string; data?: unknown }): void;
}

/** Stands where Glimpse's native program does, and speaks its protocol. The caller decides what the window shows. */
export class GlimpseHost {
  /** The value for `GLIMPSE_BINARY_PATH`. */
  readonly path: string;
  readonly #server: Server;

  constructor(folder: string) {
    const address = join(folder, "glimpse.sock");
    const relay = join(import.meta.dirname, "glimpse-relay.ts");
    this.path = join(folder, "glimpse");
    writeFileSync(this.path, `#!/bin/sh\nexec "${process.execPath}" "${relay}" "${address}"\n`, { mode: 0o755 });
    this.#server = createServer().listen(address).unref();
  }

  /** Call it before the window is asked for. */
  async nextWindow(): Promise<GlimpseWindow> {
    const [socket] = (await once(this.#server, "connection")) as [Socket];
    const emit = (event: object) => void (socket.writable && socket.write(`${JSON.stringify(event)}\n`));
    async function* commands() {
      for await (const line of createInterface({ input: socket })) yield JSON.parse(line);
    }
    emit({ type: "ready" });
    return { commands: commands(), emit };
  }

  close(): void {
    this.#server.close();
  }
}
