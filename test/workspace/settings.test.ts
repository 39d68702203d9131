import { lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_RISK_SETTINGS as DEFAULTS, parseRiskSettings } from "../../src/core/risk/settings.ts";
import { readSettings, saveRiskAuto } from "../../src/workspace/settings.ts";
import { SEEDED, scratchFolder } from "../support/scratch.ts";

const OWN = "review-loop.json";
const OTHER = "pi-diff-risk.json";

function agentDir(files = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

async function read(files) {
  const folder = agentDir(files);
  const { risk, problems } = await readSettings(folder);
  return { risk, problems: problems.map((problem) => problem.replace(folder + sep, "")) };
}

test("without settings the defaults apply in silence", async () => {
  for (const files of [{}, { [OWN]: "" }, { [OWN]: { waitMode: "poll" } }]) {
    expect(await read(files)).toEqual({ risk: DEFAULTS, problems: [] });
  }
});

test("good values are kept, and each bad one is named with its file", async () => {
  const risk = { auto: "no", thresholds: { review: 20, block: 101 }, weights: { churn: 0, testGap: -1, size: 1 } };
  expect(await read({ [OWN]: { risk } })).toEqual({
    risk: { auto: true, thresholds: { review: 20, block: 65 }, weights: { ...DEFAULTS.weights, churn: 0 } },
    problems: [
      "review-loop.json: risk.auto must be true or false. Using true.",
      "review-loop.json: risk.thresholds.block must be a whole number from 0 to 100. Using 65.",
      "review-loop.json: risk.weights.testGap must be a number from 0 to 1. Using 0.35.",
      "review-loop.json: risk.weights.size is not a setting. The settings there are sensitivity, testGap, diffSize, churn, ownership.",
    ],
  });
});

test("thresholds in the wrong order both give way to the defaults", async () => {
  expect(await read({ [OTHER]: { thresholds: { review: 80 } } })).toEqual({
    risk: DEFAULTS,
    problems: ["pi-diff-risk.json: thresholds.review (80) is above thresholds.block (65). Using 35 and 65."],
  });
});

test("any JSON gives settings that are themselves valid", () => {
  const keys = fc.constantFrom("auto", "thresholds", "weights", "review", "block", "churn", "__proto__", "toString");
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.nat(120));
  return fc.assert(
    fc.property(fc.oneof(value, fc.dictionary(keys, fc.oneof(value, fc.dictionary(keys, value)))), (input) => {
      const { risk } = parseRiskSettings(input, OWN);
      expect(parseRiskSettings(risk, OWN)).toEqual({ risk, problems: [] });
    }),
    SEEDED,
  );
});

test("pi-diff-risk.json applies, bare or under risk, unless review-loop.json has risk settings", async () => {
  const other = { thresholds: { review: 10 } };
  const reviewWith = async (files) => (await read(files)).risk.thresholds.review;
  expect(await reviewWith({ [OTHER]: other })).toBe(10);
  expect(await reviewWith({ [OTHER]: { risk: other }, [OWN]: { theme: "dark" } })).toBe(10);
  expect(await reviewWith({ [OTHER]: other, [OWN]: { risk: { weights: { churn: 0 } } } })).toBe(35);
});

test("a byte order mark, CRLF and UTF-16 are read", async () => {
  const text = '\ufeff{\r\n  "risk": { "auto": false }\r\n}\r\n';
  for (const content of [text, Buffer.from(text, "utf16le")]) {
    expect(await read({ [OWN]: content })).toEqual({ risk: { ...DEFAULTS, auto: false }, problems: [] });
  }
});

test.each([
  ["{ risk:", "is not valid JSON"],
  ["[]", "must hold a JSON object"],
  ['{ "risk": 3 }', "risk must be an object"],
])("%s is reported, and never overwritten", async (content, problem) => {
  const folder = agentDir({ [OWN]: content });
  expect(await readSettings(folder)).toEqual({
    propose: false,
    waitMode: "stop",
    risk: DEFAULTS,
    problems: [expect.stringContaining(problem)],
  });
  await expect(saveRiskAuto(folder, false)).rejects.toThrow(`${problem}. Nothing was saved.`);
  expect(readFileSync(join(folder, OWN), "utf8")).toBe(content);
});

test("a file that cannot be read is reported", async () => {
  const folder = agentDir();
  mkdirSync(join(folder, OWN));
  expect((await readSettings(folder)).problems).toEqual([expect.stringContaining(`${OWN} cannot be read (EISDIR`)]);
});

test("the switch lasts, in a folder that did not exist", async () => {
  const folder = join(agentDir(), "agent");
  for (const on of [false, true]) {
    await saveRiskAuto(folder, on);
    expect((await readSettings(folder)).risk.auto).toBe(on);
  }
});

test("saving keeps every other key, and writes through a symlink", async () => {
  const folder = agentDir({ "linked.json": { theme: "dark", risk: { weights: { churn: "bad" } } } });
  symlinkSync("linked.json", join(folder, OWN));
  await saveRiskAuto(folder, false);
  expect(lstatSync(join(folder, OWN)).isSymbolicLink()).toBe(true);
  expect(JSON.parse(readFileSync(join(folder, OWN), "utf8"))).toEqual({
    theme: "dark",
    risk: { weights: { churn: "bad" }, auto: false },
  });
});

test("after saving, pi-diff-risk.json still applies to all but the switch", async () => {
  const folder = agentDir({ [OTHER]: { auto: true, thresholds: { review: 10 } } });
  await saveRiskAuto(folder, false);
  expect((await readSettings(folder)).risk).toMatchObject({ auto: false, thresholds: { review: 10 } });
});

test("a misspelt or mistyped setting is named, and its default applies", async () => {
  expect(await readSettings(agentDir({ [OWN]: '{ "waitmode": "poll", "propose": "yes" }' }))).toMatchObject({
    propose: false,
    waitMode: "stop",
    problems: [
      expect.stringContaining("propose must be true or false"),
      expect.stringContaining('"waitmode" is not a setting'),
    ],
  });
});
