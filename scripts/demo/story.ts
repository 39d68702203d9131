import type { ToolCall } from "@earendil-works/pi-ai";

export interface Step {
  readonly say: string;
  readonly calls?: readonly Pick<ToolCall, "name" | "arguments">[];
}

const write = (path: string, content: string) => ({ name: "write", arguments: { path, content } });
const bash = (command: string) => ({ name: "bash", arguments: { command } });
const edit = (path: string, ...pairs: [string, string][]) => ({
  name: "edit",
  arguments: { path, edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) },
});

export const FIRST_PROMPT = "Replace the global throttle with a rate limit per client.";

/** What the scripted model does for each message of the user, whatever that says. */
export const TURNS: readonly (readonly Step[])[] = [
  [
    {
      say: "I'll add a token bucket per client address, and use it where links are created.",
      calls: [
        write(
          "src/rate-limit.ts",
          `interface Bucket {
  tokens: number;
  updatedAt: number;
}

/** A token bucket for each client. */
export class RateLimiter {
  readonly #buckets = new Map<string, Bucket>();
  readonly #perMinute: number;

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  allows(client: string, now = Date.now()): boolean {
    const bucket = this.#buckets.get(client) ?? { tokens: this.#perMinute, updatedAt: now };
    bucket.tokens += ((now - bucket.updatedAt) / 60_000) * this.#perMinute;
    bucket.updatedAt = now;
    this.#buckets.set(client, bucket);
    if (bucket.tokens < 1) return false;
    bucket.tokens -= 1;
    return true;
  }
}
`,
        ),
        edit("config.toml", ["code_length = 7\n", "code_length = 7\n\n[limits]\nper_minute = 30\n"]),
        bash("rm src/throttle.ts"),
      ],
    },
    {
      say: "Now the server.",
      calls: [
        edit(
          "src/server.ts",
          [
            'import { Store } from "./store.ts";\nimport { throttle } from "./throttle.ts";',
            'import { RateLimiter } from "./rate-limit.ts";\nimport { Store } from "./store.ts";',
          ],
          ["const store = new Store();", "const store = new Store();\nconst limiter = new RateLimiter(30);"],
          [
            '  if (!throttle()) return reply(response, 503, "Busy");',
            '  const client = String(request.headers["x-forwarded-for"]);\n  if (!limiter.allows(client)) return reply(response, 429, "Too many requests");',
          ],
        ),
      ],
    },
    {
      say: "Each client now gets 30 new links a minute. Run `/diff-review`, comment on a line, try **Discuss**, and finish the review.",
    },
  ],
  [
    {
      say: "Two things were wrong: a client can forge that header, and an idle bucket grew without limit.",
      calls: [
        edit("src/server.ts", [
          'String(request.headers["x-forwarded-for"])',
          'request.socket.remoteAddress ?? "unknown"',
        ]),
        edit("src/rate-limit.ts", [
          "    bucket.tokens += ((now - bucket.updatedAt) / 60_000) * this.#perMinute;",
          "    const earned = ((now - bucket.updatedAt) / 60_000) * this.#perMinute;\n    bucket.tokens = Math.min(this.#perMinute, bucket.tokens + earned);",
        ]),
      ],
    },
    {
      say: "Both are fixed, and the window shows only these two edits. Resolve what is done, and send any message for the next round.",
    },
  ],
  [
    {
      say: "I'll cover the limiter with a test, document it, and commit.",
      calls: [
        write(
          "test/rate-limit.test.ts",
          `import assert from "node:assert/strict";
import { test } from "node:test";
import { RateLimiter } from "../src/rate-limit.ts";

test("an idle client saves up no more than one minute's worth", () => {
  const limiter = new RateLimiter(2);
  limiter.allows("a", 0);
  const later = [1, 2, 3].map(() => limiter.allows("a", 3_600_000));
  assert.deepEqual(later, [true, true, false]);
});
`,
        ),
        edit("README.md", [
          "redirects to that URL.\n",
          "redirects to that URL.\n\nEach address may create 30 links a minute; past that it gets 429.\n",
        ]),
      ],
    },
    { say: "Committing.", calls: [bash("git add -A && git commit -qm 'Limit link creation per client'")] },
    { say: "Committed. **vs HEAD** is empty now, but **Since review** still has what you have not seen." },
  ],
];

export const EPILOGUE: Step = {
  say: "That is the end of my script. Edit any file here yourself, and the window shows it.",
};

export const CHAT: Step = { say: "I have changed nothing. **Finish review** when you want me to." };

export function replyTo(threads: readonly number[], isQuestion: boolean): Step {
  const text = isQuestion
    ? "I took the client from `x-forwarded-for`, which a client can forge. The socket's address would be safer."
    : "I now use the socket's address, and cap each bucket at **one minute's** worth.";
  return {
    say: "Answering in the review.",
    calls: threads.map((thread) => ({ name: "review_reply", arguments: { thread, text } })),
  };
}
