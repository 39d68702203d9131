/** Only its table of arguments: the package's main function would hand pi's terminal to the editor. */
declare module "launch-editor/get-args.js" {
  export default function argumentsFor(editor: string, file: string, line: number, column: number): (string | number)[];
}
