import { once } from "node:events";
import { basename, sep } from "node:path";
import { spawn } from "cross-spawn";
import argumentsFor from "launch-editor/get-args.js";
import { parse } from "shell-quote";
import { hasCode } from "../core/errors.ts";

const IN_TERMINAL =
  /^(n?vim?|view|vim\.\w+|nano|pico|micro|hx|helix|kak|joe|jed|ed|ex|mg|ne|mcedit|emacs|editor|sensible-editor)(\.exe)?$/;

/** The user's own unless that needs a terminal, which is pi's. Otherwise VS Code. */
function editorCommand(): string[] {
  const { REVIEW_LOOP_EDITOR, VISUAL, EDITOR } = process.env;
  const commands = [REVIEW_LOOP_EDITOR, VISUAL, EDITOR].map((line) =>
    parse(line ?? "", {}, { escape: sep === "/" ? "\\" : "^" }).filter((word) => typeof word === "string"),
  );
  const hasWindow = ([program, ...options]: string[]) =>
    program &&
    !IN_TERMINAL.test(basename(program)) &&
    !options.some((option) => ["-nw", "-t", "--tty"].includes(option));
  return commands.find(hasWindow) ?? ["code"];
}

/** `file` is absolute, and `line` counts from one. */
export async function openInEditor(file: string, line: number): Promise<void> {
  const [program = "", ...options] = editorCommand();
  const position = argumentsFor(program, file, line, 1).map(String);
  const editor = spawn(program, [...options, ...position], { detached: true, stdio: "ignore" });
  editor.unref();
  await once(editor, "spawn").catch((cause) => {
    if (!hasCode(cause, "ENOENT")) throw cause;
    throw new Error(`The editor "${program}" was not found. Set REVIEW_LOOP_EDITOR to one that has its own window.`, {
      cause,
    });
  });
}
