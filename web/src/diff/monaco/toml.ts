import type { languages } from "monaco-editor/editor";

export const TOML: languages.IMonarchLanguage = {
  tokenizer: {
    root: [
      [/#.*/, "comment"],
      [/^\s*\[\[?[^\],=]*\]\]?(?=\s*(#|$))/, "type"],
      [/(?:[\w-]+|"[^"]*"|'[^']*')(?=\s*(?:\.\s*(?:[\w-]+|"[^"]*"|'[^']*')\s*)*=)/, "key"],
      [/"""/, "string", "@basicBlock"],
      [/'''/, "string", "@literalBlock"],
      [/"(?:[^"\\]|\\.)*"?|'[^']*'?/, "string"],
      [/(?:true|false)\b/, "keyword"],
      [/[+-]?(?:inf\b|nan\b|\d[\w:.+-]*)/, "number"],
      [/[\w-]+/, ""],
      [/[=,.[\]{}]/, "delimiter"],
    ],
    basicBlock: [
      [/"{3,5}/, "string", "@pop"],
      [/[^"\\]+|\\.?|"/, "string"],
    ],
    literalBlock: [
      [/'{3,5}/, "string", "@pop"],
      [/[^']+|'/, "string"],
    ],
  },
};
