import { computed, useSignal, useSignalEffect } from "@preact/signals";
import { CheckCheck, ChevronDown, ChevronRight } from "lucide";
import type { ListedFile, View } from "../../../src/core/listing.ts";
import { folderOf } from "../../../src/core/paths.ts";
import { plural, printablePath } from "../../../src/core/text.ts";
import { acceptFolder } from "../decide/commands.ts";
import { focusDiff } from "../diff/presenter.ts";
import { goToFile, openFiles, recentFiles, selectedPath, tab, view } from "../state/navigation.ts";
import { files } from "../state/review.ts";
import { Icon } from "../ui/icon.tsx";
import { describeFile, FileFacts } from "./file-facts.tsx";
import { RowList } from "./row-list.tsx";
import { expandTo, isCollapsed, keyOf, type TreeRow, toggleFolder, treeRows } from "./tree.ts";

function fileAttributes(file: ListedFile, shown: View) {
  const isSelected = file.path === selectedPath.value && shown === view.value;
  return { title: describeFile(file, shown), "aria-selected": isSelected };
}

export function RecentList() {
  return (
    <RowList
      role="listbox"
      label="Recently changed"
      rows={[...recentFiles.value, ...openFiles.value.filter(({ isAnnotated }) => isAnnotated)]}
      keyOf={(file) => file.path}
      activeKey={view.value === tab.value || view.value === "open" ? selectedPath.value : null}
      onMove={(file) => goToFile(file.path)}
      onKeyDown={({ key }) => key === "Enter" && focusDiff()}
      draw={(file) => ({
        role: "option",
        ...fileAttributes(file, file[tab.value] ? tab.value : "open"),
        onClick: () => goToFile(file.path),
        children: <FileFacts file={file} view={file[tab.value] ? tab.value : "open"} folder={folderOf(file.path)} />,
      })}
    />
  );
}

const INDENT_PX = 12;

const selectedKey = computed(() => {
  const file = files.value.get(selectedPath.value ?? "");
  return file ? keyOf(file, view.value) : null;
});

export function FileTree() {
  const activeKey = useSignal<string | null>(null);
  useSignalEffect(() => {
    activeKey.value = selectedKey.value;
    if (selectedKey.value !== null) expandTo(selectedKey.value);
  });

  const moveTo = (row: TreeRow) => {
    activeKey.value = row.key;
    if (row.kind === "file") goToFile(row.file.path, row.view);
  };
  const handleKey = (event: KeyboardEvent, row: TreeRow) => {
    const toggles = ["Enter", " ", isCollapsed(row.key) ? "ArrowRight" : "ArrowLeft"];
    if (row.kind !== "file" && toggles.includes(event.key)) toggleFolder(row.key);
    else if (event.key === "Enter") focusDiff();
    else if (event.key === "ArrowLeft") {
      const isParent = (other: TreeRow) => other.kind !== "file" && other !== row && row.key.startsWith(other.key);
      const parent = treeRows.value.findLast(isParent);
      if (parent) moveTo(parent);
    } else return;
    event.preventDefault();
  };
  const draw = (row: TreeRow) => {
    const indent = <span class="indent" style={{ flex: `0 0 ${row.depth * INDENT_PX}px` }} />;
    const common = { role: "treeitem" as const, "aria-level": row.depth + 1 };
    if (row.kind === "file") {
      const children = [indent, <FileFacts key="facts" file={row.file} view={row.view} />];
      return { ...common, ...fileAttributes(row.file, row.view), onClick: () => moveTo(row), children };
    }
    return {
      ...common,
      "aria-expanded": !isCollapsed(row.key),
      "aria-label": row.kind === "folder" ? printablePath(row.label) : undefined,
      title: printablePath(row.label),
      onClick: () => {
        moveTo(row);
        toggleFolder(row.key);
      },
      children: (
        <>
          {indent}
          <Icon icon={isCollapsed(row.key) ? ChevronRight : ChevronDown} size={14} />
          <span class={`label muted ${row.kind}-name`}>{printablePath(row.label)}</span>
          {row.kind === "folder" && tab.value === "reviewed" && !row.key.startsWith("/") && (
            <button
              type="button"
              class="icon-button"
              tabIndex={-1}
              aria-label="Accept folder"
              title="Accept folder (M)"
              onClick={(event) => {
                event.stopPropagation();
                void acceptFolder(row.key.slice(0, -1));
              }}
            >
              <Icon icon={CheckCheck} size={14} />
            </button>
          )}
          {row.kind === "group" && <span class="counts muted">{plural(row.count, "file")}</span>}
        </>
      ),
    };
  };
  return (
    <RowList
      role="tree"
      label="Files"
      rows={treeRows.value}
      keyOf={(row) => row.key}
      activeKey={activeKey.value}
      onMove={moveTo}
      onKeyDown={handleKey}
      draw={draw}
    />
  );
}
