import { expect, test } from "vitest";
import { suggestionIn, suggestionOf } from "../../src/core/conversation.ts";
import { writeFeedback } from "../../src/core/feedback.ts";
import { withFeedback } from "../../src/pi/host.ts";

test("names, quotes and comments reach the terminal as text", () => {
  const anchor = { path: 'a\n"b\udce9', lines: { side: "head", quote: "\x1b[2Jx" } };
  const thread = { number: 3, text: "why\x07?", anchor };
  expect(
    writeFeedback([{ thread, place: { start: 1, end: 3, outdated: false } }])
      .split("\n")
      .slice(2),
  ).toEqual(['#3 "a\\x0a\\"b\\xe9":2-3 (old side, in HEAD)', "> \\x1b[2Jx", "", "why\\x07?"]);
});

test.each([
  ["", "Fix"],
  ["my words", "my words\n\nFix"],
  ["!ls", "Fix\n\n!ls"],
  [" /model", "Fix\n\n /model"],
  ["my words\n\nFix", "my words\n\nFix"],
])("feedback joins the editor text %j without loss, and outside any command", (typed, joined) => {
  expect(withFeedback(typed, "Fix")).toBe(joined);
});

test("a suggestion may hold a fence of its own", () => {
  const lines = ["```sh", "npm test", "```"];
  const anchor = { path: "README.md", lines: { side: "current" } };
  expect(suggestionIn({ anchor, text: `Like this\n${suggestionOf(lines)}` })).toEqual({ words: "Like this", lines });
});
