import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { gzipSync } from "fflate";
import { build, type Plugin, type Rolldown } from "vite";

type Output = Rolldown.OutputChunk | Rolldown.OutputAsset;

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
 * Builds one self-contained `index.html`: a small shell that paints the file list, and Monaco with its worker,
 * compressed, for the shell to start afterwards.
 */
export function singlePage(): Plugin {
  let target: string[];
  const bundle = async (entry: string) => {
    const lib = { entry, formats: ["iife" as const], name: "reviewLoopMonaco" };
    const result = await build({ configFile: false, logLevel: "error", build: { lib, target, write: false } });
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
