import { computed, signal } from "@preact/signals";
import { Trash2, X } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CHAT_WIDTH } from "../../../src/core/preferences.ts";
import { isBlank } from "../../../src/core/thread.ts";
import { focusDiff } from "../diff/presenter.ts";
import { preferences } from "../state/preferences.ts";
import { agent, chat } from "../state/review.ts";
import { showError } from "../state/toasts.ts";
import { belongsToIme, MOD } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { Resizer } from "../ui/resizer.tsx";
import { type Comment, discuss, isWaiting, newId, remove, type, unsent } from "./comments.ts";
import { Messages } from "./messages.tsx";
import "./chat.css";

export const isChatOpen = signal(false);
/** How many messages there were when the chat was last in sight. */
const seen = signal(0);
/** Its text is on its way to the host, and the box is free for the next. */
const leaving = signal<string | null>(null);

export const hasUnreadAnswer = computed(
  () => !isChatOpen.value && chat.value.length > seen.value && chat.value.at(-1)?.from === "agent",
);

export function toggleChat(): void {
  seen.value = chat.value.length;
  isChatOpen.value = !isChatOpen.value;
}

function send(message: Comment): void {
  if (isBlank(message)) return;
  leaving.value = message.id;
  void discuss(message)
    .catch(showError)
    .finally(() => {
      leaving.value = null;
    });
}

function Panel() {
  const own = unsent.value.filter(({ isChat }) => isChat);
  const typed: Comment = own.find(({ id, thread }) => !thread && id !== leaving.value) ?? {
    id: newId(),
    anchor: null,
    isChat: true,
    text: "",
  };
  const { isWorking, streaming } = agent.value;
  const [log, box] = [useRef<HTMLDivElement>(null), useRef<HTMLTextAreaElement>(null)];
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), []);
  // It follows new text, unless the user has scrolled up to read.
  const wasAtEnd = !log.current || log.current.scrollTop + log.current.clientHeight > log.current.scrollHeight - 40;
  useLayoutEffect(() => {
    if (wasAtEnd) log.current?.scrollTo(0, log.current.scrollHeight);
  });
  const handleKey = (event: KeyboardEvent) => {
    if (belongsToIme(event)) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.shiftKey) send(typed);
    else if (event.key === "Escape") focusDiff();
  };
  return (
    <aside class="panel chat" aria-label="Chat" style={{ width: `${preferences.value.chatWidth}px` }}>
      <header>
        <h2>Chat</h2>
        <span class="spacer muted" role="status">
          {isWorking && "The agent is working…"}
        </span>
        <IconButton icon={X} label="Hide the chat" keys="C" onClick={toggleChat} />
      </header>
      <div class="log" role="log" ref={log}>
        {chat.value.length + own.length === 0 && (
          <p class="muted">Ask the agent anything. It is the one in pi, with the same context.</p>
        )}
        <Messages
          messages={streaming ? [...chat.value, { from: "agent", text: streaming }] : chat.value}
          anchor={null}
        />
        {own
          .filter(({ id, thread, text }) => thread || (id !== typed.id && id !== leaving.value && text !== ""))
          .map((message) => (
            <div key={message.id} class="message">
              <b>{isWaiting(message) ? "You, waiting for the agent" : "You, not sent"}</b>
              <p class="text">{message.text}</p>
              {!isWaiting(message) && (
                <p class="buttons">
                  <button type="button" onClick={() => send(message)}>
                    Send again
                  </button>
                  <IconButton icon={Trash2} label="Delete" onClick={() => remove(message).catch(showError)} />
                </p>
              )}
            </div>
          ))}
      </div>
      <footer>
        <textarea
          ref={box}
          aria-label="Message"
          placeholder="Message the agent"
          rows={3}
          value={typed.text}
          onInput={({ currentTarget }) => type(typed, currentTarget.value)}
          onKeyDown={handleKey}
        />
        <button
          type="button"
          class="strong"
          title={`Send to the agent (${MOD}Enter)`}
          disabled={isBlank(typed)}
          onClick={() => send(typed)}
        >
          Send to the agent
        </button>
      </footer>
      <Resizer label="Chat width" name="chatWidth" range={CHAT_WIDTH} side="right" />
    </aside>
  );
}

export function Chat() {
  return isChatOpen.value ? <Panel /> : null;
}
