import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { gzipSync } from "fflate";
import { build, type Plugin, type Rolldown } from "vite";

type Output = Rolldown.OutputChunk | Rolldown.OutputAsset;

const GLOBAL = "reviewLoopMonaco";

function split(files: Output[]): { js: string; css: string } {
  const js = files.flatMap((file) => (file.type === "chunk" ? file.code : []));
  const css = files.flatMap((file) => (file.type === "asset" ? String(file.source) : []));
  return { js: js.join("\n"), css: css.join("\n") };
}

/** fflate and not `node:zlib`, whose output differs between processors: the page must build byte for byte the same. */
function pack(text: string): string {
  return Buffer.from(gzipSync(Buffer.from(text), { level: 9, mtime: 0 })).toString("base64");
}

/**
 * Grammars are evaluated on demand, and the bundler makes whatever they import lazy too. That would be all of Monaco,
 * which then starts more slowly. They take what they need from the running editor.
 */
const grammarsApart: Plugin = {
  name: "grammars-apart",
  transform(code, id) {
    if (!/\/definitions\/([^/]+)\/\1\.js$/.test(id)) return;
    return code.replace(/import (\{[^}]+\}) from '[./]+editor\/editor\.api\.js'/, `const $1 = ${GLOBAL}`);
  },
};

/**
 * Builds one self-contained `index.html`: a small shell that paints the file list, and Monaco with its worker,
 * compressed, for the shell to start afterwards.
 */
export function singlePage(): Plugin {
  let target: string[];
  const bundle = async (entry: string) => {
    const lib = { entry, formats: ["iife" as const], name: GLOBAL };
    const result = await build({
      configFile: false,
      logLevel: "error",
      plugins: [grammarsApart],
      build: { lib, target, write: false },
    });
    return split((result as Rolldown.RolldownOutput[]).flatMap(({ output }) => output));
  };
  return {
    name: "single-page",
    apply: "build",
    enforce: "post",
    configResolved(config) {
      target = config.build.target as string[];
    },
    async generateBundle(_options, files) {
      const shell = split(Object.values(files));
      for (const name of Object.keys(files)) delete files[name];
      const editor = await bundle("web/src/diff/monaco/editor.ts");
      const worker = await bundle("web/src/diff/monaco/worker.ts");
      const script = shell.js.replace(/<(\/script|!--)/gi, "\\x3c$1");
      const parts: Record<string, string> = {
        script,
        hash: createHash("sha256").update(script).digest("base64"),
        style: shell.css,
        editor: pack(editor.js),
        "editor-style": pack(editor.css),
        worker: pack(worker.js),
      };
      const template = await readFile("web/index.html", "utf8");
      const source = template.replace(/(?:\/\* )?\{\{([\w-]+)\}\}(?: \*\/)?/g, (_, name) => parts[name] as string);
      this.emitFile({ type: "asset", fileName: "index.html", source });
    },
  };
}
