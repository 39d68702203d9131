/** The part that we use of an optional dependency, which may not be installed. */
declare module "glimpseui" {
  export function getNativeHostInfo(): { path: string; extraArgs?: string[] };
}
