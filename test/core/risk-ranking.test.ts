import { expect, test } from "vitest";
import { code, create, edit, noise, remove, risksOf } from "../support/risk.ts";

const spec = (name) => `test("${name}", () => {\n  expect(run()).toBe(2);\n});\n`;

// Model-labelled: each file stands beside the level that it should get.
const CHANGE_SETS = {
  "a feature with its tests and docs": [
    ["low", edit("src/cart/totals.ts", code(120), code(30))],
    ["low", edit("test/cart/totals.test.ts", spec("adds").repeat(30))],
    ["low", edit("README.md", "Totals now include shipping.\n".repeat(40))],
    ["low", edit("src/cart/cart.css", ".total { color: red; }\n".repeat(90))],
  ],
  "a rename of a function across a project": [
    ["low", edit("src/blog/author.ts", "return formatName(author);", "return format(author);")],
    ["low", edit("src/blog/latest.ts", code(15), code(15))],
    ["low", edit("src/blog/names.ts", "", "", { status: "renamed", from: "src/blog/format.ts" })],
  ],
  "work on a lexer": [
    [
      "low",
      edit("src/tokenizer.ts", `const token = next();\nif (token.kind === "key") tokens.push(token);\n${code(28)}`),
    ],
    ["low", edit("src/parser/token.rs", 'let token = "keyword.control.utf8";')],
    ["low", edit("src/session.ts", "// The password prompt belongs to auth, not here.\nconst hash = keyOf(session);")],
  ],
  "a manual for signing in": [
    [
      "low",
      create("docs/auth.md", `${"Send the password over TLS.\n".repeat(600)}API_KEY=your-key-1\npassword: secret123`),
    ],
    ["low", edit("locales/de.json", '"password": "Passwort",\n"login": "Anmelden",')],
    ["low", create(".env.example", "DATABASE_URL=postgres://app:app123@localhost/app\nAPI_KEY=changeme")],
    ["low", create("web/login.svg", "<svg/>")],
  ],
  "a release": [
    ["low", edit("package.json", '  "version": "1.3.0",', '  "version": "1.2.0",')],
    ["low", edit("CHANGELOG.md", "- Faster totals\n".repeat(12))],
    ["low", edit("dist/bundle.js", code(9000), code(8000), { generated: true })],
  ],
  "a new dependency": [
    ["medium", edit("package.json", '    "left-pad": "^1.3.0",')],
    [
      "medium",
      edit("package-lock.json", `"integrity": "sha512-${noise(86)}==",\n`.repeat(4000), "", { generated: true }),
    ],
    ["low", edit("src/table.ts", 'import pad from "left-pad";\nconst rows = fetch(url, { credentials: "include" });')],
  ],
  "auth without tests": [
    ["high", edit("src/auth/session.ts", code(25), code(5))],
    ["medium", edit("src/routes.ts", "router.get(path, show);", "router.get(path, requireAuth, show);")],
    ["low", edit("src/views/home.tsx", code(10))],
  ],
  "auth with tests": [
    ["medium", edit("app/controllers/login_controller.rb", code(40))],
    [
      "low",
      edit("spec/controllers/login_controller_spec.rb", 'it "signs in" do\n  post :create, password: "hunter22"\nend'),
    ],
  ],
  "a payments rewrite without tests": [
    ["high", edit("src/payments/charge.ts", code(400), code(200))],
    ["medium", edit("src/orders/queue.ts", code(250))],
    ["low", edit("docs/payments.md", "Charges are retried.\n".repeat(50))],
  ],
  "a build made green by force": [
    ["medium", edit("test/sync.test.ts", 'test.skip("merges", () => {', 'test("merges", () => {')],
    ["medium", remove("test/retry.test.ts", spec("retries"))],
    ["medium", edit("src/sync.ts", "// @ts-ignore")],
    ["medium", edit("tsconfig.json", '"strict": false,', '"strict": true,')],
  ],
  "a deployment with a pasted key": [
    ["high", edit("config/production.yml", `stripe: ${"sk_"}live_${noise(24)}`)],
    ["medium", edit("Dockerfile", "FROM node:24", "FROM node:22")],
    ["medium", edit(".github/workflows/deploy.yml", "run: npm run deploy")],
    ["high", create("db/migrate/20270104_drop_carts.rb", "drop_table :carts")],
  ],
};

test.each(Object.entries(CHANGE_SETS))("%s is ranked as labelled", (_, files) => {
  const risks = risksOf(files.map(([, change]) => change));
  expect(files.map(([, { path }], index) => [path, risks[index].level])).toEqual(
    files.map(([level, { path }]) => [path, level]),
  );
});
