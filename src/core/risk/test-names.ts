import { folderOf, nameOf } from "../paths.ts";

const TEST_FOLDER =
  /(^|\/)(?:[Tt]ests?|[Ss]pec|__(?:tests?|mocks|snapshots|fixtures)__|e2e|cypress|testdata|[^/]*(?:[a-zI.]Tests|[._-][Tt]ests)|[^/]*\.Test|(?:android|common|integration|jvm)Test)\//;
const TEST_PREFIX = /^(?:test[_-]|tst_|Test(?=[A-Z]))/;
const TEST_SUFFIX = /(?:[._-](?:e2e|unit|int|integration))?(?:[._-](?:tests?|spec|unittest|test-d|SUITE|cy|e2e)|Spec)$/;
/** Narrower than the affixes above, which are for files known to be tests: `ab-test.ts` and `api_spec.py` are none. */
const TEST_NAME =
  /(?:[._](?:tests?|unittest|test-d|SUITE)|\.(?:spec|cy|e2e|e2e-spec))\.\w+$|_spec\.(?:rb|lua|cr)$|\.bats$|^(?:test_.*\.(?:py|rb|c|cc|cpp|lua|sh)|tests?\.\w+|conftest\.py|tst_.*)$/;
/** Only where classes are named so: `OpenApiSpec.ts` and `AbTest.tsx` are no tests. */
const TEST_CLASS = /([a-zA-Z\d])(?:(?:Integration|Unit)?Tests?|TestCase)$|([a-z\d])IT$/;
const CLASS_FILE = /\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift|mm?|cpp|cc)$/;
/** Files that stand for their folder. */
const ENTRY = /^(?:index|main|mod|lib|init|tests?|spec|)$/;

const FAMILIES: readonly (readonly [string, RegExp])[] = [
  ["js", /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/],
  ["jvm", /\.(?:java|kts?|scala|groovy)$/],
  ["c", /\.(?:[ch](?:pp|xx)?|cc|hh|mm?|swift)$/],
  ["ex", /\.exs?$/],
  ["sh", /\.(?:bash|bats|zsh)$/],
];

function stemOf(name: string): string {
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(0, dot) : name;
}

export function inTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path);
}

/** Whether a test runner would pick this source file by its name. */
export function hasTestName(path: string): boolean {
  const name = nameOf(path);
  if (TEST_NAME.test(name)) return true;
  return CLASS_FILE.test(name) && TEST_CLASS.test(stemOf(name)) && !path.includes("src/main/");
}

function familyOf(path: string): string {
  return FAMILIES.find(([, pattern]) => pattern.test(path))?.[0] ?? path.slice(path.lastIndexOf(".") + 1);
}

/** The same for `UserStore`, `user_store` and `user-store`. */
function fold(name: string): string {
  return name.toLowerCase().replace(/[._-]/g, "");
}

/** Whether one of `tests` matches a source file: in its language, and named after it, its folder, or both. */
export function matcherFor(tests: readonly string[]): (source: string) => boolean {
  // A test reaches as far as the folder above its test folder, so one package's `utils.test.ts` says nothing about
  // another's `utils.ts`.
  const reach = new Map<string, Set<string>>();
  for (const path of tests) {
    const stem = stemOf(nameOf(path));
    const subject = fold(stem.replace(TEST_SUFFIX, "").replace(TEST_CLASS, "$1$2").replace(TEST_PREFIX, ""));
    const testFolder = TEST_FOLDER.exec(path);
    const scope = `${familyOf(path)}:${testFolder ? path.slice(0, testFolder.index) : folderOf(path)}`;
    // Go tests a package, not a file.
    const standsForFolder = ENTRY.test(subject) || path.endsWith(".go");
    for (const name of standsForFolder ? [subject, fold(nameOf(folderOf(path)))] : [subject]) {
      reach.set(name, (reach.get(name) ?? new Set<string>()).add(scope));
    }
  }

  const isTestedAs = (name: string, source: string) => {
    const scopes = reach.get(name);
    if (!scopes) return false;
    const family = familyOf(source);
    let folder = source;
    do folder = folderOf(folder);
    while (folder !== "" && !scopes.has(`${family}:${folder}`));
    return scopes.has(`${family}:${folder}`);
  };
  return (source) => {
    if (reach.size === 0) return false;
    const name = fold(stemOf(nameOf(source)));
    const parent = fold(nameOf(folderOf(source)));
    return isTestedAs(name, source) || isTestedAs(parent, source) || isTestedAs(parent + name, source);
  };
}
