// Built apart from the shell, which starts it once the file list is up. The shell imports only its types.
import { editor, languages } from "monaco-editor/editor";
import "monaco-editor/features/clipboard/register";
import "monaco-editor/features/codicon/register";
import "monaco-editor/features/diffEditor/register";
import "monaco-editor/features/find/register";
import "monaco-editor/features/wordHighlighter/register";
import "monaco-editor/features/wordOperations/register";
import "monaco-editor/languages/definitions/register.all";
// The official JSON support brings a language server with it; colours need only this.
import { createTokenizationSupport } from "monaco-editor/languages/features/json/tokenization";
import { defineThemes } from "./themes.ts";
import { TOML } from "./toml.ts";

languages.register({
  id: "json",
  extensions: [".json", ".jsonc", ".jsonl", ".json5", ".ipynb", ".webmanifest", ".babelrc", ".eslintrc"],
  filenames: ["composer.lock", "flake.lock", "Pipfile.lock"],
});
languages.setTokensProvider("json", createTokenizationSupport(true));
languages.register({
  id: "toml",
  extensions: [".toml"],
  filenames: ["Cargo.lock", "Pipfile", "poetry.lock", "uv.lock"],
});
languages.setMonarchTokensProvider("toml", TOML);
defineThemes(editor);

export { editor, languages, Uri } from "monaco-editor/editor";
