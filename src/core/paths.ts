import * as v from "valibot";

/** The page has no `process`, and leaves the check to its host. */
const IS_WINDOWS = (globalThis as { process?: { platform: string } }).process?.platform === "win32";
/** Another drive, a stream, a separator, or another name of `.git`. */
const WINDOWS_DETOUR = /[\\:]|(^|\/)(git~\d+|\.git[. ]+)(\/|$)/i;

/** Whether a path has git's form, and names something inside the workspace and outside `.git`. */
export function isWorkspacePath(path: string): boolean {
  return !/(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i.test(path) && !(IS_WINDOWS && WINDOWS_DETOUR.test(path));
}

export const WorkspacePath = v.pipe(v.string(), v.check(isWorkspacePath, "the path is outside the workspace"));

/** The folder that holds `path`; the root is the empty string. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Whether `path` is below `folder`, at any depth. */
export function isInside(folder: string, path: string): boolean {
  return folder === "" ? path !== "" : path.startsWith(folder) && path[folder.length] === "/";
}

/** A path inside `folder`, as seen from there. */
export function within(folder: string, path: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

export function joinPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** Equal for names that a macOS or Windows disk takes for the same. */
export function fold(text: string): string {
  return text.normalize().toLowerCase();
}

/** Tells whether a path has every one of the words somewhere. */
export function matcherOf(words: string): (path: string) => boolean {
  const wanted = fold(words).split(/\s+/).filter(Boolean);
  return (path) => wanted.every((word) => fold(path).includes(word));
}
