import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { quoteOf } from "../../src/core/anchor.ts";
import { afterOf, entryOn, versionsToMark } from "../../src/core/listing.ts";
import { DEFAULT_RISK_SETTINGS } from "../../src/core/risk/settings.ts";
import { splitLines } from "../../src/core/text.ts";
import { Review } from "../../src/review/review.ts";
import { Opened } from "../../src/review/views/opened.ts";

/** A real review on a log in memory, with a page that only keeps what it is sent. */
export async function openReview(
  { repo, state },
  log = [],
  { watch = false, folder = repo.root, turns = { isCaptured: true } } = {},
) {
  const page = { log, files: new Map(), summary: {}, delivered: [], asked: [], problems: [] };
  const copy = (value) => JSON.parse(JSON.stringify(value));
  const review = await Review.open({
    folder,
    stateFolder: state,
    host: {
      kind: "pi",
      readLog: () => copy(log),
      append: (entry) => log.push(copy(entry)),
      ask: (question) => page.asked.push(question),
      agent: () => ({ isWorking: false, streaming: "", waiting: page.asked.flatMap(({ ids }) => ids) }),
      decided: (text) => page.delivered.push(text),
      enableReplies: () => true,
      deliver: (text) => page.delivered.push(text),
    },
    opened: new Opened(),
    turns: () => turns,
    risk: DEFAULT_RISK_SETTINGS,
    onPending() {},
    onCloseRequest() {},
    onProblem: (message) => page.problems.push(message),
  });
  onTestFinished(() => review.close());

  const waiting = [];
  const connection = review.connect((sent) => {
    const message = copy(sent);
    if (message.type === "result") waiting[message.request].resolve(message.result);
    if (message.type === "error")
      (waiting[message.request]?.reject ?? (() => page.problems.push(message.message)))(new Error(message.message));
    Object.assign(page.summary, message.summary);
    for (const path of message.gone ?? []) page.files.delete(path);
    for (const file of message.files ?? []) page.files.set(file.path, file);
  });
  const ask = (command) => {
    const request = waiting.push(Promise.withResolvers()) - 1;
    connection.receive({ request, command });
    return waiting[request].promise;
  };
  const paths = (view = "reviewed") => [...page.files.keys()].filter((path) => page.files.get(path)[view]).sort();
  const known = () => paths().flatMap((path) => versionsToMark(page.files.get(path), new Map()));
  const read = (path, side) =>
    ask({ type: "read", path, blob: entryOn(page.files.get(path), { side }).id, large: true });
  const draftOn = async (path, line, text, side = "current") => {
    const range = { start: line - 1, end: line };
    const quote = quoteOf(splitLines((await read(path, side)).text), range);
    const lines = { ...range, side, quote, blob: entryOn(page.files.get(path), { side }).id };
    return { id: randomUUID(), text, anchor: { path, lines } };
  };
  const choice = (path, hunks, view = "reviewed") => {
    const file = page.files.get(path);
    return { path, from: file[view].from, before: file[view].before, after: afterOf(file, view), hunks };
  };
  await ask({ type: "hello" });
  await review.start({ watch });
  // Its answer comes after a long list has arrived whole.
  await ask({ type: "hello" });
  return Object.assign(page, {
    review,
    connection,
    ask,
    paths,
    known,
    read,
    texts: async (path, view = "reviewed") => {
      const { before, from = path } = page.files.get(path)[view];
      const textOf = async (at, entry) =>
        entry && (await ask({ type: "read", path: at, blob: entry.id, large: true })).text;
      return [await textOf(from, before), await textOf(path, afterOf(page.files.get(path), view))];
    },
    draftOn,
    comment: async (...where) => ask({ type: "save-comment", draft: await draftOn(...where) }),
    finish: (files = known()) =>
      ask({ type: "finish", baseline: page.summary.baseline.id, upstream: page.summary.baseline.upstream, files }),
    choice,
    accept: (path, hunks) => {
      const { id: baseline, upstream } = page.summary.baseline;
      const whole = versionsToMark(page.files.get(path), new Map());
      return ask({
        type: "accept",
        baseline,
        upstream,
        ...(hunks ? { files: [], part: choice(path, hunks) } : { files: whole }),
      });
    },
    revert: (...files) =>
      ask({ type: "revert", files: files.map((file) => (typeof file === "string" ? choice(file) : file)) }),
    undo: () => ask({ type: "undo", id: page.summary.history.actions.findLast(({ isUndone }) => !isUndone).id }),
    change: (files) => repo.write(files) && review.rescan(),
  });
}
