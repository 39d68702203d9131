import { oneLine } from "./text.ts";

/** Any thrown value as one line that is safe to print. */
export function messageOf(error: unknown): string {
  return oneLine(error instanceof Error ? error.message : String(error));
}

/** A system error without the call and the path that Node adds after it: `EACCES: permission denied`. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/,.*/, "");
}

export function cannotWrite(path: string, cause: unknown): Error {
  return new Error(`Cannot write to ${path} (${causeOf(cause)}). Free some space, or check its permissions.`, {
    cause,
  });
}

/** Whether `error` is a system error with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Resolves to `null` where `work` fails because its file does not exist. */
export async function unlessAbsent<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return null;
    throw error;
  }
}
