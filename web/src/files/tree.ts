import { computed, signal } from "@preact/signals";
import type { ListedFile, View } from "../../../src/core/listing.ts";
import {
  filter,
  matchingFiles,
  matchingSettled,
  openFiles,
  recentFiles,
  selectedPath,
  tab,
  upstreamFiles,
  view,
} from "../state/navigation.ts";
import { preferences } from "../state/preferences.ts";

/** A folder's key ends in a slash, and starts the key of every row in it. */
export type TreeRow = { readonly key: string; readonly depth: number } & (
  | { readonly kind: "file"; readonly file: ListedFile; readonly view: View }
  | { readonly kind: "folder"; readonly label: string }
  | { readonly kind: "group"; readonly label: string; readonly count: number }
);

/** No path starts with a slash. */
const GROUPS = { generated: "/generated/", upstream: "/upstream/" };
const OPEN = "/open/";

export function keyOf(file: ListedFile, shown: View): string {
  return (
    (shown === "open" ? OPEN : shown === "upstream" ? GROUPS.upstream : file.generated ? GROUPS.generated : "") +
    file.path
  );
}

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
function flatten(folder: Folder, parent: string, depth: number, shown: View, rows: TreeRow[]): TreeRow[] {
  for (let [label, child] of sorted(folder.folders)) {
    while (child.files.size === 0 && child.folders.size === 1) {
      const [name, only] = [...child.folders][0] as [string, Folder];
      label = `${label}/${name}`;
      child = only;
    }
    const key = `${parent}${label}/`;
    rows.push({ kind: "folder", key, depth, label });
    flatten(child, key, depth + 1, shown, rows);
  }
  for (const [name, file] of sorted(folder.files))
    rows.push({ kind: "file", key: parent + name, depth, file, view: file[shown] ? shown : "settled" });
  return rows;
}

const allRows = computed(() => {
  const listed = [...matchingFiles.value, ...matchingSettled.value];
  const rows = flatten(buildTree(listed.filter((file) => !file.generated)), "", 0, tab.value, []);
  const addGroup = (key: string, label: string, files: readonly ListedFile[], shown: View) => {
    if (files.length === 0) return;
    rows.push({ kind: "group", key, depth: 0, label, count: files.length });
    flatten(buildTree(files), key, 1, shown, rows);
  };
  addGroup(OPEN, "Unchanged", openFiles.value, "open");
  addGroup(
    GROUPS.generated,
    "Generated",
    listed.filter((file) => file.generated),
    tab.value,
  );
  addGroup(GROUPS.upstream, "From upstream", upstreamFiles.value, "upstream");
  return rows;
});
const collapsed = signal<ReadonlySet<string>>(new Set(Object.values(GROUPS)));

/** A filter shows all its matches. */
export function isCollapsed(key: string): boolean {
  return filter.value === "" && collapsed.value.has(key);
}

export const treeRows = computed(() => {
  let hiddenBelow = Number.POSITIVE_INFINITY;
  return allRows.value.filter((row) => {
    if (row.depth > hiddenBelow) return false;
    hiddenBelow = row.kind !== "file" && isCollapsed(row.key) ? row.depth : Number.POSITIVE_INFINITY;
    return true;
  });
});

export function toggleFolder(key: string): void {
  const next = new Set(collapsed.value);
  if (!next.delete(key)) next.add(key);
  collapsed.value = next;
}

export function expandTo(key: string): void {
  const others = [...collapsed.peek()].filter((folder) => !key.startsWith(folder));
  if (others.length < collapsed.peek().size) collapsed.value = new Set(others);
}

/**
 * The file after or before the selected one, by risk if the list is, or else in the tree's order, which does not
 * change as the agent writes.
 * It leads neither into a folded group nor to a settled file.
 */
export function neighbour(step: 1 | -1): (TreeRow & { kind: "file" }) | undefined {
  const folded = Object.values(GROUPS).filter(isCollapsed);
  const rows = allRows.value
    .filter((row) => row.kind === "file")
    .filter(({ key }) => !folded.some((group) => key.startsWith(group)));
  if (preferences.value.byRisk && view.value !== "upstream") {
    const ranks = new Map(recentFiles.value.map((file, rank) => [file, rank]));
    rows.sort((a, b) => (ranks.get(a.file) ?? ranks.size) - (ranks.get(b.file) ?? ranks.size));
  }
  if (step < 0) rows.reverse();
  const index = rows.findIndex(
    (row) => row.file.path === selectedPath.value && (row.view === "upstream") === (view.value === "upstream"),
  );
  return [...rows.slice(index + 1), ...rows.slice(0, index + 1)].find((row) => row.view !== "settled");
}
