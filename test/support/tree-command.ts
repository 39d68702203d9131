// A pi extension: `/go-to <entry>` does what choosing that entry in /tree does, which RPC has no command for.
export default function treeCommand(pi) {
  pi.registerCommand("go-to", { handler: (entry, ctx) => ctx.navigateTree(entry) });
}
