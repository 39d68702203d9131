import type { MergeFile } from "../../core/carry.ts";
import { mergeLines } from "../../core/merge.ts";
import { type Entry, sameContent, type Version } from "../../core/version.ts";
import { paced } from "../../workspace/pace.ts";
import type { Blobs, Form } from "./blobs.ts";

function isFile(entry: Entry): entry is Version {
  return entry?.mode === "file" || entry?.mode === "executable";
}

/** Merges by lines of bytes, so that whatever it does not change stays exactly as it was. */
export function fileMerger(blobs: Blobs): MergeFile {
  return async ({ path, before, after }, onto) => {
    const untouched = { result: onto, whole: false };
    if (!isFile(before) || !isFile(after) || !isFile(onto)) return untouched;
    const mode = before.mode === after.mode ? onto.mode : after.mode;
    if (sameContent(before, onto)) return { result: { ...after, mode }, whole: true };
    if (sameContent(before, after)) return { result: { ...onto, mode }, whole: true };
    const read = (form: Form) => Promise.all([before, after, onto].map(({ id }) => blobs.bytes(path, id, form)));
    let [a, b, c] = await read("shown");
    // Where git converts line ends, a version from disk can only be merged with others in that form.
    if (c?.includes("\r\n") && !a?.includes("\r\n")) [a, b, c] = await read("working");
    if (!a || !b || !c || [a, b, c].some((bytes) => bytes.includes(0))) return untouched;
    const linesOf = (bytes: Buffer) => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
    const { result, whole } = await paced(() => mergeLines(linesOf(a), linesOf(b), linesOf(c)));
    return { result: { id: blobs.add(path, Buffer.from(result.join(""), "latin1")), mode }, whole };
  };
}
