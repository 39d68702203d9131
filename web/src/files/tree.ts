import { computed, signal } from "@preact/signals";
import type { ListedFile } from "../../../src/core/listing.ts";
import { joinPath } from "../../../src/core/paths.ts";
import { filter, matchingFiles, selectedPath } from "../state/navigation.ts";

export type TreeRow =
  | { readonly kind: "file"; readonly path: string; readonly depth: number; readonly file: ListedFile }
  | { readonly kind: "folder"; readonly path: string; readonly depth: number; readonly label: string };

interface Folder {
  readonly folders: Map<string, Folder>;
  readonly files: Map<string, ListedFile>;
}

const { compare } = new Intl.Collator("en", { numeric: true });

function sorted<T>(byName: Map<string, T>): [string, T][] {
  return [...byName].sort(([a], [b]) => compare(a, b) || (a < b ? -1 : 1));
}

function buildTree(files: readonly ListedFile[]): Folder {
  const root: Folder = { folders: new Map(), files: new Map() };
  for (const file of files) {
    const names = file.path.split("/");
    const last = names.pop() as string;
    let folder = root;
    for (const name of names) {
      const child = folder.folders.get(name) ?? { folders: new Map(), files: new Map() };
      folder.folders.set(name, child);
      folder = child;
    }
    folder.files.set(last, file);
  }
  return root;
}

/** Folders first. A folder that holds only another shares its row. */
function flatten(folder: Folder, parent: string, depth: number, rows: TreeRow[]): TreeRow[] {
  for (let [label, child] of sorted(folder.folders)) {
    while (child.files.size === 0 && child.folders.size === 1) {
      const [name, only] = [...child.folders][0] as [string, Folder];
      label = `${label}/${name}`;
      child = only;
    }
    const path = joinPath(parent, label);
    rows.push({ kind: "folder", path, depth, label });
    flatten(child, path, depth + 1, rows);
  }
  for (const [, file] of sorted(folder.files)) rows.push({ kind: "file", path: file.path, depth, file });
  return rows;
}

const allRows = computed(() => flatten(buildTree(matchingFiles.value), "", 0, []));
const collapsed = signal<ReadonlySet<string>>(new Set());

/** A filter shows all its matches. */
export function isCollapsed(folder: string): boolean {
  return filter.value === "" && collapsed.value.has(folder);
}

export const treeRows = computed(() => {
  let hiddenBelow = Number.POSITIVE_INFINITY;
  return allRows.value.filter((row) => {
    if (row.depth > hiddenBelow) return false;
    hiddenBelow = row.kind === "folder" && isCollapsed(row.path) ? row.depth : Number.POSITIVE_INFINITY;
    return true;
  });
});

export function toggleFolder(folder: string): void {
  const next = new Set(collapsed.value);
  if (!next.delete(folder)) next.add(folder);
  collapsed.value = next;
}

export function expandTo(path: string): void {
  const others = [...collapsed.peek()].filter((folder) => !path.startsWith(`${folder}/`));
  if (others.length < collapsed.peek().size) collapsed.value = new Set(others);
}

/** The file after or before the selected one, in the tree's order, which does not change as the agent writes. */
export function neighbour(step: 1 | -1): ListedFile | undefined {
  const files = allRows.value.flatMap((row) => (row.kind === "file" ? row.file : []));
  const index = files.findIndex(({ path }) => path === selectedPath.value);
  return index < 0 ? files.at(step > 0 ? 0 : -1) : files.at((index + step) % files.length);
}
