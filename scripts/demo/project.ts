/** A small link shortener, for the scripted model to work on. */
export const PROJECT_FILES: Record<string, string> = {
  "README.md": `# shortlink

A link shortener with no dependencies.

- \`POST /links\` with a URL as the body answers with a short code.
- \`GET /<code>\` redirects to that URL.
`,
  "package.json": `{
  "name": "shortlink",
  "type": "module",
  "scripts": {
    "start": "node src/server.ts",
    "test": "node --test"
  }
}
`,
  "config.toml": `[server]
host = "127.0.0.1"
port = 8080

[links]
code_length = 7
`,
  "src/throttle.ts": `let last = 0;

/** Lets one request a second through, whoever sends it. */
export function throttle(): boolean {
  const now = Date.now();
  if (now - last < 1000) return false;
  last = now;
  return true;
}
`,
  "src/store.ts": `import { randomBytes } from "node:crypto";

export interface Link {
  url: string;
  visits: number;
}

export class Store {
  readonly #links = new Map<string, Link>();

  add(url: string): string {
    const code = randomBytes(6).toString("base64url").slice(0, 7);
    this.#links.set(code, { url, visits: 0 });
    return code;
  }

  visit(code: string): Link | undefined {
    const link = this.#links.get(code);
    if (link) link.visits++;
    return link;
  }
}
`,
  "src/server.ts": `import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { Store } from "./store.ts";
import { throttle } from "./throttle.ts";

const store = new Store();

function reply(response: ServerResponse, status: number, body: string): void {
  response.writeHead(status, { "content-type": "text/plain" });
  response.end(body);
}

function isWebUrl(candidate: string): boolean {
  const url = URL.parse(candidate);
  return url?.protocol === "http:" || url?.protocol === "https:";
}

function redirect(code: string, response: ServerResponse): void {
  const link = store.visit(code);
  if (!link) return reply(response, 404, "No such link");
  response.writeHead(302, { location: link.url });
  response.end();
}

async function create(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!throttle()) return reply(response, 503, "Busy");
  const url = (await text(request)).trim();
  if (!isWebUrl(url)) return reply(response, 400, "Not a web address");
  reply(response, 201, store.add(url));
}

const server = createServer((request, response) => {
  if (request.method === "POST" && request.url === "/links") {
    create(request, response).catch(() => reply(response, 500, "Failed"));
  } else {
    redirect(request.url?.slice(1) ?? "", response);
  }
});

server.listen(8080, "127.0.0.1");
`,
};
