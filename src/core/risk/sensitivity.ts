import type { Area } from "./findings.ts";
import { anyOf } from "./patterns.ts";

/** Files that are sensitive by a tool's convention. They come before words: `workflows/deploy.yml` is CI. */
const FILES: readonly (readonly [Area, RegExp])[] = [
  [
    "secrets",
    anyOf(
      "",
      /\/\.env(?:rc|\.(?!.*(?:example|sample|template|dist)$)[^/]+)?$|\.(?:env|pem|key|p12|pfx|jks|keystore)$/,
      /\/(?:\.npmrc|\.pypirc|\.netrc|\.htpasswd|id_(?:rsa|ecdsa|ed25519))$/,
    ),
  ],
  [
    "ci",
    anyOf(
      "",
      /\/\.(?:github\/(?:workflows|actions)|circleci|buildkite|ci|husky|githooks)\/|^\/ci\//,
      /\/(?:\.(?:gitlab-ci|travis|drone|pre-commit-config)|(?:azure|bitbucket)-pipelines|cloudbuild)\.ya?ml$/,
      /\/(?:Jenkinsfile|CODEOWNERS)$/,
    ),
  ],
  [
    "dependencies",
    anyOf(
      "",
      /\/(?:package|composer|deno|vcpkg|npm-shrinkwrap)\.json$|\/(?:Cargo|pyproject|libs\.versions)\.toml$/,
      /\/(?:go\.(?:mod|sum)|Gemfile|Pipfile|Podfile|pom\.xml|setup\.py|mix\.exs|pubspec\.yaml|\.gitmodules)$/,
      /\/(?:Package\.(?:swift|resolved)|build\.(?:gradle(?:\.kts)?|sbt)|Directory\.Packages\.props)$/,
      /[/_-](?:requirements|constraints)(?:[/_.-][\w.-]{1,40})?\.(?:txt|in)$/,
      /\.(?:lockb?|lockfile|gemspec|csproj)$|[.-]lock\.(?:json|ya?ml|hcl)$/,
    ),
  ],
  ["migrations", /\/(?:migrations?|db\/migrate|alembic|flyway|liquibase)\/|\/schema\.(?:sql|rb|prisma)$|\/V\d+__/i],
  [
    "infrastructure",
    anyOf(
      "",
      /\/(?:Docker|Container)file(?:\.[\w-]{3,})?$|\.(?:dockerfile|tf|tfvars|bicep)$|\/(?:Procfile|Caddyfile)$/,
      /\/(?:(?:docker-)?compose(?:\.[\w-]+)?|serverless|kustomization|deployment|ingress|Chart)\.ya?ml$/,
      /\/(?:nginx\.conf|fly\.toml|wrangler\.toml|netlify\.toml|vercel\.json|deploy\.sh)$/,
      /\/(?:terraform|k8s|kubernetes|helm|ansible|cloudformation|pulumi)\/|^\/(?:infra|infrastructure|deploy)\//,
    ),
  ],
];

// The tables below match whole lower-case words with one space between them. "Token", "session", "key" and "hash"
// mean too many things to count alone.
const SECRETS = "keychain|(?:api|private|secret|signing) ?keys?|(?:client|app|webhook) secrets?";
const AUTH = `o?auth[nz]?|(?:un)?authenticat(?:e|ed|ion|or)|(?:un)?authori[sz](?:e|ed|ation|er)|passw(?:or)?ds?|jwts?
  |oidc|saml|csrf|xsrf|rbac|totp|mfa|(?:access|refresh|bearer|session) tokens?`;
const CRYPTO = "(?:en|de)crypt(?:s|ed|ion|or)?|(?:de)?cipher(?:s|iv|text)?|hmac|[bs]crypt|pbkdf|aes|rsa|ecdsa";
const PAYMENTS = "payments?|billing|invoices?|refunds?|payouts?|stripe|paypal|braintree|credit card|card number";

const PATH_WORDS = wordTable([
  ["secrets", `${SECRETS}|secrets?|credentials?`],
  ["auth", `${AUTH}|log ?in|log ?out|sign ?(?:in|up)|sso|acls?|permissions?|security|session store`],
  ["crypto", `${CRYPTO}|crypto(?:graphy)?|tls|ssl`],
  ["payments", `${PAYMENTS}|(?<!git .{0,40})checkout`],
]);

const CODE_WORDS = wordTable([
  // Not the cookie options of `fetch` and `XMLHttpRequest`.
  ["secrets", `${SECRETS}|(?<!with )credentials?(?! include| omit| same origin)`],
  [
    "auth",
    `${AUTH}|is admin|(?:has|check|require) (?:permissions?|role)|login required|(?:verify|validate) token|http only`,
  ],
  ["crypto", `${CRYPTO}|timing safe equal|reject unauthorized|insecure skip verify|verify signature`],
  ["payments", PAYMENTS],
  ["migrations", "(?:alter|drop|truncate) table|drop (?:column|database)"],
]);

function wordTable(rows: readonly (readonly [Area, string])[]) {
  const groups = rows.map(([, words]) => `(${words.replace(/\n */g, "")})`);
  const pattern = new RegExp(` (?:${groups.join("|")})(?= )`, "g");
  return (text: string): Area[] =>
    Array.from(wordsOf(text).matchAll(pattern), (match) => {
      const group = match.findIndex((found, index) => index > 0 && found !== undefined);
      return (rows[group - 1] as readonly [Area, string])[0];
    });
}

/** `parseJWTHeader2` gives ` parse jwt header `. */
function wordsOf(text: string): string {
  return ` ${text.replace(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ").toLowerCase()} `;
}

export function areaOfPath(path: string): Area | undefined {
  const rooted = `/${path}`;
  return FILES.find(([, pattern]) => pattern.test(rooted))?.[0] ?? PATH_WORDS(path).at(-1);
}

/** Sentences, in messages and doc strings, and encoded data, whose letters spell short words by chance. */
const NOT_CODE = /\b(?:[A-Za-z]{1,20}[,.]? ){6,40}[A-Za-z]*|[A-Za-z\d+/]{60,1000}/g;
const SQL = /\b(?:alter|drop|truncate) /i;

/** The area that `code` speaks of most, and how often. */
export function areaOfCode(code: string): [Area, number] | undefined {
  const counts = new Map<Area, number>();
  for (const area of CODE_WORDS(code.replace(NOT_CODE, (found) => (SQL.test(found) ? found : " ")))) {
    counts.set(area, (counts.get(area) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0];
}

/** Whether these lines of a `package.json` only describe the package, as those of a release do. */
export function isOnlyMetadata(path: string, lines: readonly string[]): boolean {
  const metadata = /^\s*"(?:name|version|description|author|license|homepage)": "[^"]*",?\s*$/;
  return path.endsWith("package.json") && lines.length > 0 && lines.every((line) => metadata.test(line));
}
