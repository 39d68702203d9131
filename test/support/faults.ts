// A pi extension: `/fault <kind> [text]` makes the system fail under real pi. `/fault none` ends it.
// `full`, `tear` and `die-after` strike at an append to the session file that holds the text.
const fs = process.getBuiltinModule("node:fs");
const { appendFileSync, watch } = fs;

function noSpace(syscall) {
  return Object.assign(new Error(`ENOSPC: no space left on device, ${syscall}`), { code: "ENOSPC", syscall });
}

export default function faults(pi) {
  let [kind, text, ui] = ["none", "", undefined];
  pi.registerCommand("fault", {
    handler(argument, ctx) {
      [kind, text] = argument.split(" ");
      ui = ctx.ui;
    },
  });

  fs.appendFileSync = (file, line, ...rest) => {
    if (!text || !String(line).includes(text)) return appendFileSync(file, line, ...rest);
    const written = kind === "die-after" ? line.length : line.length >> 1;
    appendFileSync(file, line.slice(0, written));
    if (kind === "full") throw noSpace("write");
    process.kill(process.pid, "SIGKILL");
  };
  fs.watch = (...args) => {
    if (kind !== "no-watches") return watch(...args);
    ui.setStatus("fault", "refused a watch");
    throw noSpace("watch");
  };
  process.getBuiltinModule("node:module").syncBuiltinESMExports();
}
