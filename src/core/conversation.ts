import type { Draft, Thread } from "./thread.ts";

export interface Message {
  readonly from: "user" | "agent";
  readonly text: string;
  /** That of the user's comment. */
  readonly id?: string;
}

/** A thread from the moment that its first comment was sent. */
export interface Conversation extends Thread {
  readonly messages: readonly Message[];
  readonly isResolved: boolean;
}

export type ConversationEvent =
  /** pi has handed these comments to the agent as questions. */
  | { readonly type: "asked"; readonly ids: readonly string[] }
  /** Without a thread, it is the agent's plain answer, for the chat. */
  | { readonly type: "answer"; readonly id: string; readonly thread?: string; readonly text: string }
  /** `path` is where its file has moved for good. */
  | { readonly type: "thread"; readonly id: string; readonly isResolved?: boolean; readonly path?: string };

/** What has passed between the user and the agent. Part of the fold of a log. */
export class Conversations {
  readonly threads = new Map<string, Conversation>();
  chat: readonly Message[] = [];
  readonly #answers = new Set<string>();

  sent(comment: Thread): void {
    const message: Message = { from: "user", text: comment.text, id: comment.id };
    const thread = this.threads.get(comment.replyTo ?? comment.id);
    if (comment.isChat) this.chat = [...this.chat, message];
    else if (thread)
      this.threads.set(thread.id, { ...thread, messages: [...thread.messages, message], isResolved: false });
    else this.threads.set(comment.id, { ...comment, messages: [message], isResolved: false });
  }

  /** Returns false if it has been answered, and so stays sent. */
  takeBack({ id, replyTo }: Thread): boolean {
    const thread = this.threads.get(replyTo ?? id);
    if (thread?.messages.at(-1)?.id !== id) return false;
    if (thread.messages.length === 1) this.threads.delete(thread.id);
    else this.threads.set(thread.id, { ...thread, messages: thread.messages.slice(0, -1) });
    return true;
  }

  answer({ id, thread: threadId, text }: ConversationEvent & { type: "answer" }): void {
    if (this.#answers.has(id)) return;
    this.#answers.add(id);
    const message: Message = { from: "agent", text };
    const thread = this.threads.get(threadId ?? "");
    if (thread) this.threads.set(thread.id, { ...thread, messages: [...thread.messages, message] });
    else this.chat = [...this.chat, message];
  }

  change({ id, isResolved, path }: ConversationEvent & { type: "thread" }): void {
    const thread = this.threads.get(id);
    if (!thread) return;
    const anchor = path === undefined ? thread.anchor : { ...thread.anchor, path };
    this.threads.set(id, { ...thread, anchor, isResolved: isResolved ?? thread.isResolved });
  }

  get open(): Conversation[] {
    return [...this.threads.values()].filter(({ isResolved }) => !isResolved);
  }
}

/** The lines that a comment puts in place of its own, and the words around them. */
export function suggestionIn({
  text,
  anchor,
}: Pick<Draft, "text" | "anchor">): { lines: string[]; words: string } | null {
  const all = anchor?.lines ? text.split("\n").map((line) => ({ line, bare: line.trimEnd() })) : [];
  const start = all.findIndex(({ bare }) => /^`{3,}suggestion$/.test(bare));
  const fence = all[start]?.bare.replace("suggestion", "");
  if (fence === undefined) return null;
  // A code block that is typed into it has a fence of its own.
  let depth = 1;
  const matching = all.findIndex(({ bare }, at) => {
    if (at > start && bare.startsWith(fence)) depth += bare === fence ? -1 : bare[fence.length] === "`" ? 0 : 1;
    return depth === 0;
  });
  const end = matching < 0 ? all.findLastIndex(({ bare }) => bare === fence) : matching;
  if (end < start) return null;
  const lines = all.map(({ line }) => line);
  return {
    lines: lines.slice(start + 1, end),
    words: [...lines.slice(0, start), "", ...lines.slice(end + 1)].join("\n").trim(),
  };
}

export function suggestionOf(lines: readonly string[]): string {
  const fence = "`".repeat(Math.max(3, ...lines.map((line) => (/^`+/.exec(line)?.[0].length ?? 0) + 1)));
  return [`${fence}suggestion`, ...lines, fence].join("\n");
}
