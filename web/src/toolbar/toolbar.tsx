import { Bot, GitBranch, History, Keyboard, MessagesSquare, Moon, Sun, Undo2, X } from "lucide";
import { plural } from "../../../src/core/text.ts";
import { describeAction, lastAction, undo } from "../decide/commands.ts";
import { attentionOf } from "../files/file-facts.tsx";
import { showHistory } from "../history/dialog.tsx";
import { ask, isFinishing, link } from "../state/host.ts";
import { isOnProposal, switchView, tab, tabs } from "../state/navigation.ts";
import { theme, toggleTheme } from "../state/preferences.ts";
import { agent, comparison, host, pendingFiles, proposal, settledFiles, workspace } from "../state/review.ts";
import { showError } from "../state/toasts.ts";
import { words } from "../state/words.ts";
import { hasUnreadAnswer, isChatOpen, toggleChat } from "../threads/chat.tsx";
import { discuss, flushDrafts, listedComments, writtenComments } from "../threads/comments.ts";
import { isPanelOpen, togglePanel } from "../threads/panel.tsx";
import { MOD } from "../ui/format.ts";
import { Icon, IconButton, once } from "../ui/icon.tsx";
import { canFinish, finish } from "./finish.ts";
import { showHelp } from "./help.tsx";
import "./toolbar.css";

function nameOfTab(name: (typeof tabs.value)[number]): string | undefined {
  return {
    reviewed: "Since review",
    head: "vs HEAD",
    turn: "Last turn",
    picked: comparison.value?.title,
    proposal: "Proposal",
    revised: `Since round ${(proposal.value?.round ?? 1) - 1}`,
  }[name];
}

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
  if (tabs.value.length < 2) return null;
  return (
    <div class="views" role="radiogroup" aria-label="View">
      {tabs.value.map((name) => (
        <label key={name} class={name}>
          <input type="radio" name="view" checked={tab.value === name} onChange={() => switchView(name)} />
          {nameOfTab(name)}
        </label>
      ))}
      {comparison.value && (
        <IconButton
          icon={X}
          label="Close the comparison"
          onClick={() => ask({ type: "compare", points: null }).catch(showError)}
        />
      )}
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
  const done = settledFiles.value.length;
  const total = done + attention.length;
  return (
    <>
      <span id="progress" class="progress">
        {parts.join(", ") || (attention.length > 0 && "All files opened")}
      </span>
      {done > 0 && (
        <>
          <div class="meter wide-only">
            <div style={{ width: `${(100 * done) / total}%` }} />
          </div>
          <span class="progress">{`${done} of ${total} decided`}</span>
        </>
      )}
    </>
  );
}

function CommentsButton() {
  const count = listedComments.value.length;
  return (
    <button type="button" class="quiet" title="All comments (a)" aria-pressed={isPanelOpen.value} onClick={togglePanel}>
      <Icon icon={MessagesSquare} />
      <span class="wide-only">Comments</span> {count > 0 && <span class="count">{count}</span>}
    </button>
  );
}

function PastButtons() {
  const last = lastAction.value;
  return (
    <>
      <button
        type="button"
        class="icon-button"
        aria-label="Undo"
        title={last ? `Undo ${describeAction(last)} (u)` : "Undo"}
        disabled={!last}
        onClick={once(undo)}
      >
        <Icon icon={Undo2} />
      </button>
      <IconButton icon={History} label="History" keys="b" onClick={showHistory} />
    </>
  );
}

function ChatButton() {
  return (
    <button
      type="button"
      class={`icon-button ${hasUnreadAnswer.value ? "unread" : ""}`}
      aria-label="Chat"
      title="Chat with the agent (C)"
      aria-pressed={isChatOpen.value}
      onClick={toggleChat}
    >
      <Icon icon={Bot} />
    </button>
  );
}

function DiscussButton() {
  const [written, waiting] = [writtenComments.value.length, agent.value.waiting.length];
  if (written + waiting === 0) return null;
  return (
    <button
      type="button"
      title="Send the pending comments to the agent now, as questions"
      disabled={written === 0}
      onClick={once(() => discuss().catch(showError))}
    >
      Discuss{waiting > 0 && " (waiting)"}
    </button>
  );
}

function FinishButton() {
  return (
    <button
      type="button"
      class="primary"
      title={`Mark everything pending as reviewed, and put the comments in ${words.value.inbox} (${MOD}Shift+Enter)`}
      aria-describedby="progress"
      aria-busy={isFinishing.value}
      disabled={!canFinish.value}
      onClick={finish}
    >
      Finish review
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
      {!isOnProposal.value && <Progress />}
      {host.value !== "command" && <PastButtons />}
      <CommentsButton />
      {host.value === "pi" && <ChatButton />}
      {host.value !== "terminal" && <DiscussButton />}
      {!isOnProposal.value && <FinishButton />}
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
