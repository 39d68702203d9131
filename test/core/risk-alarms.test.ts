import { expect, test } from "vitest";
import { inspect } from "../../src/core/risk/inspect.ts";
import { edit, noise, remove, riskOf } from "../support/risk.ts";

const alarmsOf = (...parts) => inspect(edit(...parts)).alarms;
const KEY_HEADER = `-----BEGIN RSA ${"PRIVATE"} KEY-----`;
const CHOSEN = ["Tr0ub", "4dor&3"].join("");

test.each([
  ["an AWS key", "src/a.ts", `const id = "${"AKIA"}${noise(16).toUpperCase()}";`],
  ["a token in prose", "README.md", `Use ${"ghp"}_${noise(36)}.`],
  ["a key in a comment", "a.py", `# ${"sk"}-ant-api03-${noise(40)}`],
  ["a key in a test", "test/a.test.ts", `const apiKey = "${noise(32)}";`],
  ["a private key", "deploy", `${KEY_HEADER}\n${noise(64)}`],
  ["a private key in JSON", "a.json", `"key": "${KEY_HEADER}\\n${noise(64)}"`],
  ["a password in a URL", "a.yml", `url: postgres://app:${CHOSEN}@db.internal/app`],
  ["a password in code", "a.go", `dbPassword := "${CHOSEN}"`],
  ["a password in notes", "notes.txt", `password: ${CHOSEN}`],
  ["a typed constant", "a.rs", `const API_KEY: &str = "${noise(20)}";`],
  ["a value without quotes", ".env", `SESSION_SECRET=${noise(20)}`],
  ["an exported variable", "run.sh", `export DEPLOY_TOKEN=${noise(20)}`],
  ["a header", "a.js", `headers.set("Authorization", "Bearer ${noise(30)}");`],
])("%s is a credential", (_, path, text) => {
  expect(riskOf(edit(path, text))).toMatchObject({ level: "high", reasons: { 0: "credential added" } });
});

test.each([
  ["a.ts", "const apiKey = process.env.API_KEY_V2;"],
  ["a.py", 'password = os.environ["DB_PASSWORD_2"]'],
  ["a.ts", "const password = sha256hex;"],
  ["a.ts", 'const SECRET = "OAUTH2_CLIENT_SECRET";'],
  ["a.ts", 'const labels = { password: "Enter 8 characters", token: "utf8-string" };'],
  ["a.ts", `if (pem.startsWith("${KEY_HEADER}")) parse(pem);`],
  ["a.yml", `password: $${"{{ secrets.DB_PASSWORD_2 }}"}`],
  ["a.yml", "secret: /run/secrets/db2"],
  ["a.yml", "api_key: <your-key-1>"],
  ["a.md", `${"ghp"}_${"x".repeat(36)}`],
  ["a.test.ts", `signIn({ password: "${CHOSEN}" });`],
])("in %s, %s is no credential", (path, text) => {
  expect(alarmsOf(path, text)).toBeUndefined();
});

test("a credential that is removed or only moved is not added, but one that is replaced is", () => {
  const line = (length) => `secret = "${noise(length)}"`;
  expect(alarmsOf("a.py", "", line(20))).toBeUndefined();
  expect(alarmsOf("a.py", `    ${line(20)}`, line(20))).toBeUndefined();
  expect(alarmsOf("a.py", line(21), line(20))).toEqual({ credentials: 1 });
});

test("a credential is found at the end of a line of a mebibyte", () => {
  for (const filler of ["a", " ", "eyJ", "token=", "://a:", "/*", "test "]) {
    const line = `${filler.repeat(2 ** 20 / filler.length)} ${"ghp"}_${noise(36)}`;
    expect(alarmsOf("a.ts", line)).toEqual({ credentials: 1 });
  }
});

test.each([
  ["a.test.ts", 'it("adds", () => {', 'it.only("adds", () => {', "expect(sum).toBe(2);"],
  ["test_a.py", "def test_adds():", "@pytest.mark.skip", "assert sum == 2"],
  ["a_test.go", "func TestAdds(t *testing.T) {", "t.Skip()", 't.Errorf("wrong")'],
  ["src/a.rs", "#[test]", "#[ignore]", "assert_eq!(sum, 2);"],
  ["CartTest.java", "@Test", "@Disabled", "assertEquals(2, sum);"],
  ["CartTests.cs", "[Fact]", '[Fact(Skip = "slow")]', "Assert.Equal(2, sum);"],
  ["a_spec.rb", 'it "adds" do', 'xit "adds" do', "expect(sum).to eq 2"],
  ["CartTest.php", "public function testAdds()", "$this->markTestSkipped();", "$this->assertSame(2, $sum);"],
  ["CartTests.swift", "func testAdds() {", "throw XCTSkip()", "XCTAssertEqual(sum, 2)"],
  ["a_test.cc", "TEST(Cart, Adds) {", "GTEST_SKIP();", "EXPECT_EQ(sum, 2);"],
  ["a_test.exs", 'test "adds" do', "@tag :skip", "assert sum == 2"],
])("in %s, a deleted test, a skip and a lost assertion are raised", (path, declaration, skip, assertion) => {
  expect(alarmsOf(path, "", declaration)).toEqual({ testsDeleted: 1 });
  expect(alarmsOf(path, skip)).toEqual({ testsSkipped: 1 });
  expect(alarmsOf(path, "", assertion)).toEqual({ assertionsRemoved: 1 });
  const all = [declaration, skip, assertion];
  expect(alarmsOf(path, all.toReversed().join("\n"), all.join("\n"))).toBeUndefined();
});

test("an assertion that is commented out, or made unable to fail, is removed", () => {
  for (const added of ["// expect(sum).toBe(2);", "expect(true).toBe(true);"]) {
    expect(riskOf(edit("a.test.ts", added, "expect(sum).toBe(2);"))).toMatchObject({
      level: "medium",
      reasons: ["1 assertion removed"],
    });
  }
});

test("a test given a condition is skipped, not deleted", () => {
  expect(alarmsOf("a.test.ts", 'test.skipIf(isSlow)("adds", run);', 'test("adds", run);')).toEqual({ testsSkipped: 1 });
});

test("a test file that is deleted or renamed out of the runner's sight is raised, but a fixture is not", () => {
  const renamed = (path) => alarmsOf(path, "", "", { status: "renamed", from: "src/a.test.ts" });
  expect(inspect(remove("src/a.test.ts", "")).alarms).toEqual({ testsDeleted: 1 });
  expect(renamed("src/a.test.ts.bak")).toEqual({ testsDeleted: 1 });
  expect(renamed("test/a.test.ts")).toBeUndefined();
  expect(inspect(remove("test/fixtures/a.json", "{}")).alarms).toBeUndefined();
});

test.each([
  ["a.ts", "// @ts-expect-error", ""],
  ["a.tsx", "{/* eslint-disable-next-line */}", ""],
  ["a.py", "run()  # type: ignore", "run()"],
  ["a.go", "run() //nolint:errcheck", ""],
  ["a.rs", "#[allow(dead_code)]", ""],
  ["A.java", '@SuppressWarnings("unchecked")', ""],
  ["tsconfig.json", "", '"noImplicitAny": true,'],
  ["eslint.config.js", '"no-unused-vars": "off",', ""],
  [".eslintignore", "src/legacy", ""],
  ["pyproject.toml", "ignore_errors = true", ""],
  ["next.config.js", "ignoreBuildErrors: true,", ""],
  [".github/workflows/ci.yml", "continue-on-error: true", ""],
  ["package.json", '"lint": "eslint . || true",', '"lint": "eslint .",'],
])("in %s, %j in place of %j silences a check", (path, added, removed) => {
  expect(alarmsOf(path, added, removed)).toEqual({ checksSilenced: 1 });
  expect(alarmsOf(path, removed, added)).toBeUndefined();
});

test("a directive in prose, an expected type error in a test and an ordinary setting silence nothing", () => {
  expect(alarmsOf("a.md", "// eslint-disable-next-line")).toBeUndefined();
  expect(alarmsOf("a.test.ts", "// @ts-expect-error")).toBeUndefined();
  expect(alarmsOf("settings.json", '"sound": "off",\n"strict": false')).toBeUndefined();
});
