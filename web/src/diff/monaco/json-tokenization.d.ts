declare module "monaco-editor/languages/features/json/tokenization" {
  export function createTokenizationSupport(comments: boolean): import("monaco-editor/editor").languages.TokensProvider;
}
