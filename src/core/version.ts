import * as v from "valibot";

/** A git object id, SHA-1 or SHA-256 as the repository has it. */
export const ObjectId = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/, "not an object id"));

/** What one path holds. */
export const Version = v.object({
  /** The blob id of the bytes. A `repository` or an `opaque` file has no bytes: its id changes when it does. */
  id: ObjectId,
  mode: v.picklist(["file", "executable", "symlink", "repository", "opaque"]),
  /** The id that git would commit, where line-end conversion or a filter makes it differ. */
  cleanId: v.optional(ObjectId),
});
export type Version = v.InferOutput<typeof Version>;

/** `null` means that the path does not exist. */
export type Entry = Version | null;

export function sameContent(a: Version, b: Version): boolean {
  return a.id === b.id || a.cleanId === b.id || a.id === b.cleanId;
}

export function sameEntry(a: Entry, b: Entry): boolean {
  return a === null || b === null ? a === b : a.mode === b.mode && sameContent(a, b);
}

export function hasBytes(entry: Entry): entry is Version {
  return entry !== null && entry.mode !== "repository" && entry.mode !== "opaque";
}
