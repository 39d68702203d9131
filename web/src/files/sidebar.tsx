import { ArrowDownWideNarrow, CheckCheck, ListChecks, ListX, RotateCcw, Search } from "lucide";
import { createRef } from "preact";
import { SIDEBAR_WIDTH } from "../../../src/core/preferences.ts";
import { acceptAll } from "../decide/commands.ts";
import { askToRevertAll } from "../decide/revert-all.tsx";
import { focusDiff } from "../diff/presenter.ts";
import { tally, tickFiles } from "../proposal/ticks.ts";
import {
  filter,
  goToFile,
  isOnProposal,
  matchingFiles,
  recentFiles,
  selectedPath,
  tab,
  viewFiles,
} from "../state/navigation.ts";
import { preferences, togglePreference } from "../state/preferences.ts";
import { host } from "../state/review.ts";
import { belongsToIme, MOD } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Resizer } from "../ui/resizer.tsx";
import { Counts } from "./file-facts.tsx";
import { FileTree, RecentList } from "./lists.tsx";
import { found, OtherFiles, openUnchanged } from "./other-files.tsx";
import { neighbour } from "./tree.ts";
import "./files.css";

const filterInput = createRef<HTMLInputElement>();

export function focusFilter(): void {
  filterInput.current?.focus();
  filterInput.current?.select();
}

export function stepFile(step: 1 | -1): void {
  const row = neighbour(step);
  if (row) goToFile(row.file.path, row.view);
}

function handleFilterKey(event: KeyboardEvent): void {
  if (belongsToIme(event)) return;
  const [first] = recentFiles.value;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") stepFile(event.key === "ArrowDown" ? 1 : -1);
  else if (event.key === "Enter" && first) {
    if (!recentFiles.value.some(({ path }) => path === selectedPath.value)) goToFile(first.path);
    focusDiff();
  } else if (event.key === "Enter" && found.value[0]) openUnchanged(found.value[0]);
  else if (event.key === "Escape") {
    filter.value = "";
    focusDiff();
  } else return;
  event.preventDefault();
}

function Filter() {
  return (
    <label class="filter">
      <Icon icon={Search} size={13} />
      <input
        ref={filterInput}
        type="text"
        aria-label="Filter files"
        placeholder="Filter files"
        spellcheck={false}
        value={filter.value}
        onInput={({ currentTarget }) => {
          filter.value = currentTarget.value;
        }}
        onKeyDown={handleFilterKey}
      />
      <kbd>{MOD}K</kbd>
    </label>
  );
}

function Totals() {
  const total = { added: 0, removed: 0 };
  for (const file of matchingFiles.value) {
    total.added += file[tab.value]?.lines?.added ?? 0;
    total.removed += file[tab.value]?.lines?.removed ?? 0;
  }
  const [matching, all] = [matchingFiles.value.length, viewFiles.value.length];
  return (
    <>
      <span class="total">{matching === all ? all : `${matching} of ${all}`}</span>
      <Counts lines={total} />
    </>
  );
}

function TickAll() {
  const isAll = tally.value.kept === tally.value.total;
  const paths = () => viewFiles.value.map(({ path }) => path);
  return (
    <IconButton
      icon={isAll ? ListX : ListChecks}
      label={isAll ? "Untick all" : "Tick all"}
      onClick={() => tickFiles(paths(), !isAll)}
    />
  );
}

function NoMatch() {
  return matchingFiles.value.length === 0 && filter.value !== "" ? (
    <p class="no-match">No changed file matches.</p>
  ) : null;
}

export function Sidebar() {
  return (
    <nav class="sidebar" aria-label="Changes" style={{ width: `${preferences.value.sidebarWidth}px` }}>
      <Filter />
      <section class="recent">
        <header>
          <h2>{preferences.value.byRisk ? "Riskiest first" : isOnProposal.value ? "To review" : "Recently changed"}</h2>
          <IconButton
            icon={ArrowDownWideNarrow}
            label="Sort by risk"
            keys="o"
            pressed={preferences.value.byRisk}
            onClick={() => togglePreference("byRisk")}
          />
        </header>
        <NoMatch />
        <RecentList />
      </section>
      <section class="tree">
        <header>
          <h2>
            Files <Totals />
          </h2>
          {tab.value === "proposal" && viewFiles.value.length > 0 && <TickAll />}
          {tab.value === "reviewed" && (
            <>
              <IconButton
                icon={RotateCcw}
                label="Revert all"
                disabled={viewFiles.value.length === 0}
                onClick={askToRevertAll}
              />
              <IconButton
                icon={CheckCheck}
                label="Accept all"
                disabled={viewFiles.value.length === 0}
                onClick={() => acceptAll()}
              />
            </>
          )}
        </header>
        <FileTree />
      </section>
      {host.value !== "command" && <OtherFiles />}
      <Resizer label="Sidebar width" name="sidebarWidth" range={SIDEBAR_WIDTH} side="left" />
    </nav>
  );
}
