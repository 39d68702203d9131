import { GitBranch, Keyboard, MessagesSquare, Moon, Sun, X } from "lucide";
import { plural } from "../../../src/core/text.ts";
import { attentionOf } from "../files/file-facts.tsx";
import { ask, link } from "../state/host.ts";
import { switchView, tab, tabs } from "../state/navigation.ts";
import { theme, toggleTheme } from "../state/preferences.ts";
import { pendingFiles, workspace } from "../state/review.ts";
import { flushDrafts, writtenComments } from "../threads/comments.ts";
import { isPanelOpen, togglePanel } from "../threads/panel.tsx";
import { MOD } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { canFinish, finish, isFinishing } from "./finish.ts";
import { showHelp } from "./help.tsx";
import "./toolbar.css";

const TAB_NAMES = { reviewed: "Since review", head: "vs HEAD", turn: "Last turn" };

export async function closeWindow(): Promise<void> {
  // Whether or not the host is still there to be told, the window goes.
  await Promise.allSettled([flushDrafts().then(() => ask({ type: "close" }))]);
  link.value = "closed";
  (window.glimpse ?? window).close();
}

function Workspace() {
  if (!workspace.value) return <div class="workspace" />;
  const { name, branch, head, isPlain } = workspace.value;
  const at = !isPlain && (branch ?? head?.slice(0, 8));
  return (
    <div class="workspace">
      <h1>{name}</h1>
      {at && (
        <span class="branch" title={at}>
          <Icon icon={GitBranch} size={13} />
          <span>{at}</span>
        </span>
      )}
    </div>
  );
}

function Views() {
  return (
    <div class="views" role="radiogroup" aria-label="View">
      {tabs.value.map((name) => (
        <label key={name}>
          <input type="radio" name="view" checked={tab.value === name} onChange={() => switchView(name)} />
          {TAB_NAMES[name]}
        </label>
      ))}
    </div>
  );
}

/** What Finish review would mark unseen, and what it would leave pending. */
function Progress() {
  const attention = pendingFiles.value.map(attentionOf);
  const count = (kind: string) => attention.filter((one) => one === kind).length;
  const [unopened, changed] = [count("not opened"), count("changed since opened")];
  const parts = [
    unopened > 0 && `${unopened.toLocaleString("en")} of ${plural(attention.length, "file")} not opened`,
    changed > 0 && `${changed} changed since opened`,
  ].filter(Boolean);
  return (
    <span id="progress" class="progress">
      {parts.join(", ") || (attention.length > 0 && "All files opened")}
    </span>
  );
}

function CommentsButton() {
  const count = writtenComments.value.length;
  return (
    <button type="button" class="quiet" title="All comments (a)" aria-pressed={isPanelOpen.value} onClick={togglePanel}>
      <Icon icon={MessagesSquare} />
      <span class="wide-only">Comments</span> {count > 0 && <span class="count">{count}</span>}
    </button>
  );
}

export function Toolbar() {
  const isDark = theme.value === "dark";
  return (
    <header class="toolbar">
      <Workspace />
      <Views />
      <span class="spacer" />
      <Progress />
      <CommentsButton />
      <button
        type="button"
        class="primary"
        title={`Mark everything pending as reviewed, and put the comments in pi's editor (${MOD}Shift+Enter)`}
        aria-describedby="progress"
        aria-busy={isFinishing.value}
        disabled={!canFinish.value}
        onClick={finish}
      >
        Finish review
      </button>
      <div class="tools">
        <IconButton
          icon={isDark ? Sun : Moon}
          label={isDark ? "Light theme" : "Dark theme"}
          keys="t"
          onClick={toggleTheme}
        />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" keys="?" onClick={showHelp} />
        <IconButton icon={X} label="Close window" onClick={closeWindow} />
      </div>
    </header>
  );
}
