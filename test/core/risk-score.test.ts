import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inspect } from "../../src/core/risk/inspect.ts";
import { DEFAULT_RISK_SETTINGS } from "../../src/core/risk/settings.ts";
import { code, create, edit, noise, remove, riskOf, risksOf } from "../support/risk.ts";
import { SEEDED } from "../support/scratch.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { ...SEEDED, numRuns: 300 });
const isUntested = (source, ...others) =>
  riskOf(edit(source, code(100)), ...others).reasons.includes("no matching test");

test("size counts in steps", () => {
  const scores = [19, 20, 79, 80, 199, 200, 499, 500].map((lines) => riskOf(edit("a.test.ts", code(lines))).score);
  expect(scores).toEqual([0, 4, 4, 10, 10, 18, 18, 25]);
});

test("the sum is multiplied by the kind of file", () => {
  const scores = ["auth/a.ts", "auth/a.yml", "auth/a.md"].map((path) => riskOf(edit(path, code(500))).score);
  expect(scores).toEqual([100, 46, 13]);
});

test("the reasons name the alarm, then the area, then the rest by weight", () => {
  expect(riskOf(edit("src/billing.ts", `${code(599)}// eslint-disable-next-line`)).reasons).toEqual([
    "checks silenced",
    "touches payments",
    "no matching test",
    "600 lines changed",
  ]);
});

test("a file too large to diff counts as the largest size, and a generated one as none", () => {
  expect(riskOf(edit("src/table.ts", "", "", { unread: true }))).toEqual({
    score: 60,
    level: "medium",
    reasons: ["no matching test", "too large to scan"],
  });
  expect(riskOf(edit("src/table.ts", "", "", { unread: true, generated: true })).score).toBe(0);
});

test("untested ordinary source is LOW below 80 lines, and ranked by its size", () => {
  expect([1, 30, 79, 80].map((lines) => riskOf(edit("src/a.ts", code(lines))).score)).toEqual([0, 14, 31, 45]);
});

test("churn and ownership add to the score, but leave a routine edit LOW", () => {
  const withHistory = (history) => riskOf(edit("src/a.ts", code(30), "", { history }));
  const histories = [{ commits: 4, own: 1 }, { commits: 5 }, { commits: 10, own: 2 }, { commits: 20, own: 0 }];
  expect(histories.map((history) => withHistory(history).score)).toEqual([14, 17, 23, 29]);
  expect(withHistory(histories[3]).reasons).toContain("recent commits are all by others");
});

test.each([
  ["src/userAuth.ts", "auth"],
  ["lib/oauth2_client.py", "auth"],
  ["src/JWTVerifier.java", "auth"],
  ["web/sign-in.tsx", "auth"],
  [".env.production", "secrets"],
  ["certs/server.pem", "secrets"],
  ["pkg/crypto/box.go", "crypto"],
  ["shop/checkout.php", "payments"],
  ["app/migrations/0002_names.py", "migrations"],
  ["main.tf", "infrastructure"],
  [".github/workflows/deploy.yml", "ci"],
  ["requirements-dev.txt", "dependencies"],
  ["Cargo.toml", "dependencies"],
])("%s belongs to %s and is at least MED", (path, area) => {
  expect(inspect(edit(path, "x")).area).toBe(area);
  expect(riskOf(edit(path)).level).toBe("medium");
});

test.each([
  "src/author.ts",
  "src/tokenizer.ts",
  "src/latest.ts",
  "src/Contest.java",
  "src/ab-test.ts",
  "src/main/java/AbTest.java",
  "src/api_spec.py",
  "src/secretary.ts",
  "src/git/checkout.ts",
  "src/catalog_index.rs",
  "src/payload.ts",
])("%s is ordinary source", (path) => {
  expect(inspect(edit(path, "x"))).toEqual({ lines: 1, needsTest: true });
});

test("moving a file out of a sensitive folder is sensitive", () => {
  expect(riskOf(edit("src/a.ts", "", "", { status: "renamed", from: "src/auth/a.ts" })).level).toBe("medium");
});

test("changed code makes a file sensitive, but comments and sentences do not", () => {
  const reasonFor = (line) => riskOf(edit("src/a.ts", line)).reasons[0];
  expect(reasonFor("if (user.isAdmin) return next();")).toBe("touches auth");
  expect(reasonFor("const box = encryptWith(key);")).toBe("touches crypto");
  expect(reasonFor('run("alter table users add column age int");')).toBe("touches the database schema");
  expect(reasonFor("next(); // after the password check")).toBe("no matching test");
  expect(reasonFor('say("We will never ask for your password");')).toBe("no matching test");
});

test.each([
  ["src/cart.ts", "src/cart.spec.ts"],
  ["src/ui/Cart.vue", "src/ui/__tests__/Cart.ts"],
  ["src/cart/index.ts", "test/cart.integration.test.js"],
  ["src/cart/totals.ts", "test/cart-totals.test.ts"],
  ["src/cart.service.ts", "src/cart.service.spec.ts"],
  ["shop/cart.py", "tests/unit/test_cart.py"],
  ["shop/models.py", "shop/tests.py"],
  ["shop/cart.go", "shop/totals_test.go"],
  ["src/cart.rs", "tests/cart.rs"],
  ["app/src/main/java/shop/Cart.java", "app/src/test/kotlin/shop/CartTest.kt"],
  ["src/main/scala/Cart.scala", "src/test/scala/CartSpec.scala"],
  ["Shop/Cart.cs", "Shop.Tests/CartTests.cs"],
  ["app/models/cart.rb", "spec/models/cart_spec.rb"],
  ["src/Cart.php", "tests/CartTest.php"],
  ["Sources/Shop/Cart.swift", "Tests/ShopTests/CartTests.swift"],
  ["src/cart.h", "src/cart_unittest.cc"],
  ["lib/shop/cart.ex", "test/shop/cart_test.exs"],
  ["lib/cart.dart", "test/cart_test.dart"],
])("%s is tested by %s", (source, testFile) => {
  expect([isUntested(source), isUntested(source, edit(testFile, "check();"))]).toEqual([true, false]);
});

test("a test of another name, package or language closes no gap, nor does one that gains nothing", () => {
  const others = [
    edit("a/other.test.ts", "check();"),
    edit("b/cart.test.ts", "check();"),
    edit("tests/test_cart.py", "check()"),
    edit("a/cart.test.ts", "// Soon"),
    edit("a/cart.test.ts", 'it.skip("adds", run);'),
    remove("a/cart.test.ts", "check();"),
  ];
  expect(others.filter((other) => !isUntested("a/cart.ts", other))).toEqual([]);
});

test("Rust's inline tests close the gap, and comments, deletions and declarations open none", () => {
  const changes = [
    edit("src/cart.rs", `${code(100)}#[test]\nfn adds() {}`),
    edit("src/cart.ts", "// A remark\n".repeat(100)),
    remove("src/cart.ts", code(100)),
    create("src/cart.d.ts", code(100)),
  ];
  expect(risksOf(changes).map((risk) => risk.score)).toEqual([10, 10, 10, 10]);
});

const fragments = [code(1), code(90), "// noqa", "login(password)", 'it.skip("a")', "expect(a)", "#[test]"];
const text = fc
  .array(fc.oneof(fc.constantFrom(...fragments), fc.string({ unit: "binary" })), { maxLength: 5 })
  .map((parts) => parts.join("\n"));
const path = fc.oneof(
  fc.constantFrom("a.ts", "a.test.ts", "auth/a.rs", "a.md", "a.yml", "a.css", "yarn.lock", "constructor"),
  fc.string({ minLength: 1 }),
);
const history = fc.option(fc.record({ commits: fc.nat(500), own: fc.nat(3) }), { nil: undefined });
const more = fc.record({ status: fc.constantFrom("added", "deleted", "modified"), generated: fc.boolean(), history });
const change = fc.tuple(path, text, text, more).map((parts) => edit(...parts));
const weight = fc.double({ min: 0, max: 1, noNaN: true });
const settings = fc.record({
  thresholds: fc.tuple(fc.nat(100), fc.nat(100)).map(([a, b]) => ({ review: Math.min(a, b), block: Math.max(a, b) })),
  weights: fc.record(Object.fromEntries(Object.keys(DEFAULT_RISK_SETTINGS.weights).map((key) => [key, weight]))),
});

test("under any settings a score is a whole number up to 100, agrees with its level and has a reason", () =>
  check(fc.array(change), settings, (changes, chosen) => {
    const { review, block } = chosen.thresholds;
    for (const { score, level, reasons } of risksOf(changes, chosen)) {
      expect(Number.isInteger(score) && score >= 0 && score <= 100).toBe(true);
      expect(level).toBe(score >= block ? "high" : score >= review ? "medium" : "low");
      expect(reasons).not.toEqual([]);
    }
  }));

test("the order of the files changes no risk", () =>
  check(fc.array(change), (changes) => {
    expect(risksOf(changes.toReversed()).reverse()).toEqual(risksOf(changes));
  }));

test("under any settings a trivial edit is LOW, unless nothing can be", () =>
  check(fc.nat(19), history, settings, (lines, history, chosen) => {
    fc.pre(chosen.thresholds.review > 0);
    expect(risksOf([edit("src/a.ts", code(lines), "", { history })], chosen)[0].level).toBe("low");
  }));

test("in any change a credential is HIGH, and neither findings nor reasons hold it", () =>
  check(change, settings, (base, chosen) => {
    const leaky = { ...base, added: [...base.added, `${"ghp"}_${noise(36)}`] };
    const [risk] = risksOf([leaky], chosen);
    expect([risk.level, risk.reasons[0]]).toEqual(["high", "credential added"]);
    expect(JSON.stringify([inspect(leaky), risk])).not.toContain(noise(6));
  }));

test("findings survive JSON, and an empty change has none", () => {
  expect(inspect(edit("src/a.ts"))).toStrictEqual({});
  return check(change, (one) => {
    expect(JSON.parse(JSON.stringify(inspect(one)))).toStrictEqual(inspect(one));
  });
});
