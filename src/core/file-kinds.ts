import { nameOf } from "./paths.ts";

const LOCK_FILE =
  /\.lock(b|file)?$|[.-]lock\.(json|ya?ml|hcl)$|^(npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved)$/;

/** Whether a package manager writes this file. */
export function isLockFile(path: string): boolean {
  return LOCK_FILE.test(nameOf(path));
}

/** The media type of a file that is named like an image which browsers draw. */
export function imageTypeOf(path: string): string | undefined {
  const extension = /\.(a?png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i.exec(path)?.[1]?.toLowerCase();
  // A browser goes by the bytes for every format but SVG.
  return extension && (extension === "svg" ? "image/svg+xml" : `image/${extension}`);
}
