// The process that the extension starts as its Glimpse host. It hands its input and output to `GlimpseHost`.
import { connect } from "node:net";

const socket = connect(process.argv[2] as string).on("close", () => process.exit());
process.stdin.pipe(socket).pipe(process.stdout);
