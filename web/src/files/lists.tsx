import { useSignal, useSignalEffect } from "@preact/signals";
import { ChevronDown, ChevronRight } from "lucide";
import type { ListedFile } from "../../../src/core/listing.ts";
import { folderOf, nameOf } from "../../../src/core/paths.ts";
import { printablePath } from "../../../src/core/text.ts";
import { focusDiff } from "../diff/presenter.ts";
import { goToFile, recentFiles, selectedPath } from "../state/navigation.ts";
import { Icon } from "../ui/icon.tsx";
import { describeFile, FileFacts } from "./file-facts.tsx";
import { RowList } from "./row-list.tsx";
import { expandTo, isCollapsed, type TreeRow, toggleFolder, treeRows } from "./tree.ts";

function fileAttributes(file: ListedFile) {
  const description = describeFile(file);
  return { "aria-label": description, title: description, "aria-selected": file.path === selectedPath.value };
}

export function RecentList() {
  return (
    <RowList
      role="listbox"
      label="Recently changed"
      rows={recentFiles.value}
      keyOf={(file) => file.path}
      activeKey={selectedPath.value}
      onMove={(file) => goToFile(file.path)}
      onKeyDown={({ key }) => key === "Enter" && focusDiff()}
      draw={(file) => ({
        role: "option",
        ...fileAttributes(file),
        onClick: () => goToFile(file.path),
        children: <FileFacts file={file} name={nameOf(file.path)} folder={folderOf(file.path)} />,
      })}
    />
  );
}

const INDENT_PX = 12;

/** A deleted file and a new folder can have the same path. */
function keyOf(row: TreeRow): string {
  return row.kind === "folder" ? `${row.path}/` : row.path;
}

export function FileTree() {
  const activeKey = useSignal<string | null>(null);
  useSignalEffect(() => {
    activeKey.value = selectedPath.value;
    if (selectedPath.value !== null) expandTo(selectedPath.value);
  });

  const moveTo = (row: TreeRow) => {
    activeKey.value = keyOf(row);
    if (row.kind === "file") goToFile(row.path);
  };
  const handleKey = (event: KeyboardEvent, row: TreeRow) => {
    const toggles = ["Enter", " ", isCollapsed(row.path) ? "ArrowRight" : "ArrowLeft"];
    if (row.kind === "folder" && toggles.includes(event.key)) toggleFolder(row.path);
    else if (event.key === "Enter") focusDiff();
    else if (event.key === "ArrowLeft") {
      const parent = treeRows.value.findLast((other) => other.kind === "folder" && row.path.startsWith(keyOf(other)));
      if (parent) moveTo(parent);
    } else return;
    event.preventDefault();
  };
  const draw = (row: TreeRow) => {
    const indent = <span class="indent" style={{ flex: `0 0 ${row.depth * INDENT_PX}px` }} />;
    const common = { role: "treeitem" as const, "aria-level": row.depth + 1 };
    if (row.kind === "file") {
      const children = [indent, <FileFacts key="facts" file={row.file} name={nameOf(row.path)} />];
      return { ...common, ...fileAttributes(row.file), onClick: () => moveTo(row), children };
    }
    return {
      ...common,
      "aria-expanded": !isCollapsed(row.path),
      title: printablePath(row.path),
      onClick: () => {
        moveTo(row);
        toggleFolder(row.path);
      },
      children: (
        <>
          {indent}
          <Icon icon={isCollapsed(row.path) ? ChevronRight : ChevronDown} size={14} />
          <span class="label muted">{printablePath(row.label)}</span>
        </>
      ),
    };
  };
  return (
    <RowList
      role="tree"
      label="Files"
      rows={treeRows.value}
      keyOf={keyOf}
      activeKey={activeKey.value}
      onMove={moveTo}
      onKeyDown={handleKey}
      draw={draw}
    />
  );
}
