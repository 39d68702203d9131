import { nameOf } from "../paths.ts";
import type { Kind } from "./findings.ts";
import { anyOf, setOf } from "./patterns.ts";
import { hasTestName, inTestFolder } from "./test-names.ts";

const SOURCE = setOf(`
  js jsx mjs cjs ts tsx mts cts vue svelte astro py pyx go rs java kt kts scala groovy clj cljs cs fs vb rb php swift
  m mm c h cc hh cpp hpp cxx hxx cu ex exs erl hs ml elm dart lua pl pm r jl zig nim cr sol v sv vhd f90 asm s sql
  sh bash zsh fish bats ps1 bat cmd vim el rake gd`);
const PROSE = setOf("md mdx markdown rst adoc txt tex org rdoc po pot pdf 1 example sample");
const ASSET = setOf(`
  css scss sass less styl html htm svg png jpg jpeg gif webp avif ico bmp woff woff2 ttf otf mp3 mp4 wav webm csv tsv`);

const PROSE_NAME = /^(?:readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|news)$/i;
const TRANSLATIONS = /(?:^|\/)(?:locales?|i18n|l10n|translations)\//;
/** Configuration whose extension says otherwise. */
const CONFIG = anyOf(
  "",
  /[.-](?:config|conf)\.[cm]?[jt]s$|(?:^|\/)\.\w+rc\.[cm]?js$/,
  /(?:^|\/)(?:setup\.py|mix\.exs|Package\.swift|CMakeLists\.txt|robots\.txt)$|\.gradle\.kts$/,
  /(?:^|[/_-])(?:requirements|constraints)(?:[/_.-][\w.-]{1,40})?\.txt$/,
);

function extensionOf(path: string): string {
  const name = nameOf(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(dot + 1).toLowerCase() : "";
}

export function isCode(path: string): boolean {
  return SOURCE.has(extensionOf(path));
}

/** A file of no known sort counts as configuration. */
export function kindOf(path: string, firstLine = ""): Kind {
  const extension = extensionOf(path);
  if (inTestFolder(path) || (SOURCE.has(extension) && hasTestName(path))) return "test";
  if (CONFIG.test(path)) return "config";
  if (SOURCE.has(extension)) return "source";
  if (PROSE.has(extension) || PROSE_NAME.test(nameOf(path)) || TRANSLATIONS.test(path)) return "prose";
  if (ASSET.has(extension)) return "asset";
  const isScript = extension === "" && (firstLine.startsWith("#!") || /(?:^|\/)(?:bin|scripts?)\//.test(path));
  return isScript ? "source" : "config";
}
