import { anyOf, countOf } from "./patterns.ts";

/** The removed and the added lines of a change, each joined. */
export interface Sides {
  readonly removed: string;
  readonly added: string;
}

const TEST_CASE = anyOf(
  "gm",
  /(?<![\w.$])[xf]?(?:it|test|specify|scenario)(?:\.\w{1,12}){0,2}(?:\((?:\s{0,40}["'`[]|\s{0,2}$)| ["'])/,
  /(?<![\w.$])(?:it|test)\.(?:skipIf|runIf|each|for)\((?![\s"'`[])/,
  /\b(?:def|func|function|fun|void) test|\bfunc (?:Test|Fuzz)|\bt\.Run\(|\bDeno\.test\(/,
  /#\[(?:\w{1,20}::)?(?:test|rstest)\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b/,
  /\bTEST(?:_[FP]|_CASE)?\(/,
);

const ASSERTION = anyOf(
  "g",
  /\bexpect(?:\.\w{1,12})?(?:\(| \{)|\b(?:assert|refute)(?:[A-Z_]\w{0,40})?(?:!?\(|\.\w| (?!from)[\w(!:%{["'-])/,
  /\b(?:Assert\.|XCTAssert|(?:EXPECT|ASSERT)_[A-Z]|(?:REQUIRE|CHECK)\(|require\.[A-Z]|t\.(?:Error|Fatal))/,
  /\.[Ss]hould[.( ]|\bpytest\.raises\(|#require\(/,
);
/** Assertions that cannot fail. */
const HOLLOW = /\bexpect\((?:true|1)\)|\bassert(?:True|\.ok|!)?[( ](?:true|True)\b/g;

const SKIP = anyOf(
  "gm",
  /\b(?:it|test|describe|suite|context)(?:\.concurrent|\.describe)?\.(?:skip|only|fixme|fails|failing|skipIf)\b/,
  /(?<![\w.$])(?:x(?:it|test|describe|context)[( ]|f(?:it|describe)\(["'`])|\bskip: true\b|\b(?:this|t)\.skip\(/,
  /\bpytest\.(?:mark\.)?(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(/,
  /\b[tb]\.Skip|#\[ignore\b|@(?:Disabled|Ignore)\b|\[Ignore\b|\bSkip = "|\bmarkTest(?:Skipped|Incomplete)\(/,
  /\bXCTSkip|\bGTEST_SKIP\(|\bDISABLED_[A-Z]|@(?:module)?tag :skip\b|^[ \t]{1,20}(?:skip|pending)(?: ["']|\(["']|$)/,
);
const SKIP_BY_CONFIG = /testPathIgnorePatterns|--deselect\b|-DskipTests|<skipTests>true|--passWithNoTests/g;

const SILENCER = anyOf(
  "g",
  /(?:\/\/|\/\*|<!--) {0,4}(?:(?:es|ts|ox|style)lint[-:]disable|(?:biome|deno-lint)-ignore|@ts-(?:ignore|nocheck))/,
  /(?:\/\/|\/\*) {0,4}(?:nolint|NOLINT|lint:ignore|swiftlint:disable|phpcs:(?:ignore|disable)|@phpstan-ignore|\$FlowFixMe)/,
  /# {0,4}(?:noqa|nosec|(?:type|pyright|ty): ?ignore|(?:ruff|flake8): ?noqa|mypy: ?ignore-errors|pylint: ?disable)/,
  /# {0,4}(?:rubocop:(?:disable|todo)|shellcheck disable|credo:disable)/,
  /#!?\[allow\(|@Suppress(?:Warnings|Lint)?\(|\[SuppressMessage\(/,
  /#pragma (?:warning ?\(?disable|(?:GCC|clang) diagnostic ignored)|#nullable disable/,
);
/** In a test, this is how a type error is asserted. */
const EXPECTED_ERROR = /(?:\/\/|\/\*) {0,4}@ts-expect-error/g;

const STRICT =
  "\\b(?:strict\\w{0,30}|no(?:Implicit|Unused|Unchecked)\\w{1,30}|checkJs|disallow_\\w{1,30}|TreatWarningsAsErrors)";
const STRICT_ON = new RegExp(`${STRICT}"? ?[:=>] ?true|-Werror\\b|-D warnings|--max-warnings[ =]0`, "gi");
const STRICT_OFF = new RegExp(`${STRICT}"? ?[:=>] ?false`, "gi");
const RULE_OFF = anyOf(
  "gim",
  /: ?\[?["']?(?:off|none)["']?[,\]}\s]|: ?\[?["']?off["']?$|= ?"allow"|\benabled"?: false|\brecommended"?: false/,
  /^[ \t]{0,8}(?:extend-ignore|ignore|disable|disable_error_code) ?=|\bignore_(?:errors|missing_imports) ?= ?true/,
);
const FAILURE_IGNORED = anyOf(
  "g",
  /\b(?:continue-on-error|allow_failure|ignoreBuildErrors|ignoreDuringBuilds|noCheck)"?: true|--no-verify\b|<NoWarn>/,
  /\b(?:tests?|lint|eslint|tsc|typecheck|pytest|vitest|jest|mypy|ruff|clippy)\b[^\n|]{0,80}\|\| (?:true|exit 0)/,
);

const LINTER_FILE =
  /(?:^|\/)\.?(?:eslint|biome|oxlint|stylelint|ruff|flake8|pylint|mypy|pyright|rubocop|golangci|swiftlint)[^/]*$/;
const CHECK_SETTINGS =
  /(?:^|\/)(?:[tj]sconfig[^/]*\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|Makefile|CMakeLists\.txt)$|\.(?:csproj|props)$/;

/** Counting both sides means that a line which only moved or was reworded raises nothing. */
function gained(pattern: RegExp, { added, removed }: Sides): number {
  const count = countOf(pattern, added);
  return count && Math.max(0, count - countOf(pattern, removed));
}

function lost(pattern: RegExp, { added, removed }: Sides): number {
  return gained(pattern, { added: removed, removed: added });
}

/** `code` has no comments, so a test that was commented out counts as deleted. */
export function weakenedTests(code: Sides) {
  const assertions = (side: string) => countOf(ASSERTION, side) - countOf(HOLLOW, side);
  return {
    testsDeleted: lost(TEST_CASE, code),
    testsSkipped: gained(SKIP, code),
    assertionsRemoved: code.removed === "" ? 0 : Math.max(0, assertions(code.removed) - assertions(code.added)),
  };
}

export function silencedInCode(text: Sides, isTest: boolean): number {
  return gained(SILENCER, text) + (isTest ? 0 : gained(EXPECTED_ERROR, text));
}

export function weakenedConfig(path: string, code: Sides, deleted: boolean) {
  const isLinter = LINTER_FILE.test(path);
  let checksSilenced = gained(FAILURE_IGNORED, code);
  if (isLinter && deleted) checksSilenced++;
  else if (isLinter && path.endsWith("ignore")) checksSilenced += gained(/^\S/gm, code);
  else if (!deleted && (isLinter || CHECK_SETTINGS.test(path))) {
    checksSilenced += Math.max(gained(STRICT_OFF, code), lost(STRICT_ON, code));
    if (!path.includes("sconfig")) checksSilenced += gained(RULE_OFF, code);
  }
  return { checksSilenced, testsSkipped: gained(SKIP_BY_CONFIG, code) };
}
