// A pi extension: a model that needs no key, and plays the story with pi's real tools.
import { appendFileSync } from "node:fs";
import {
  type FauxResponseFactory,
  fauxAssistantMessage,
  fauxProvider,
  fauxText,
  fauxToolCall,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { CHAT, EPILOGUE, replyTo, TURNS } from "./story.ts";

export default function scriptedModel(pi: ExtensionAPI): void {
  const { SCRIPTED_MODEL_LOG, SCRIPTED_MODEL_SPEED } = process.env;
  const tokensPerSecond = SCRIPTED_MODEL_SPEED ? Number(SCRIPTED_MODEL_SPEED) : undefined;
  const faux = fauxProvider({ provider: "scripted", models: [{ id: "agent" }], tokensPerSecond });

  // The conversation says where in the story it is, so resuming and branching work.
  const respond: FauxResponseFactory = (context) => {
    faux.appendResponses([respond]);
    if (SCRIPTED_MODEL_LOG) appendFileSync(SCRIPTED_MODEL_LOG, `${JSON.stringify(context)}\n`);
    const prompts = context.messages.flatMap((message) =>
      message.role === "user" ? JSON.stringify(message.content) : [],
    );
    const prompt = prompts.at(-1) ?? "";
    const isQuestion = (text: string) => /Questions from my review|From the review's chat/.test(text);
    const roles = context.messages.map(({ role }) => role);
    const step = roles.slice(roles.lastIndexOf("user")).filter((role) => role === "assistant").length;
    const story = isQuestion(prompt)
      ? [CHAT]
      : (TURNS[prompts.filter((text) => !isQuestion(text)).length - 1] ?? [EPILOGUE]);
    const threads = prompt.includes("review_reply")
      ? Array.from(prompt.matchAll(/\\n#(\d+) /g), ([, number]) => Number(number))
      : [];
    const steps = threads.length === 0 ? story : story.toSpliced(-1, 0, replyTo(threads, isQuestion(prompt)));
    // A request without tools, such as for a summary, is not part of the story.
    const isStory = JSON.stringify(context).includes('"name":"bash"');
    const { say, calls = [] } = (isStory && steps[step]) || EPILOGUE;
    const content = [fauxText(say), ...calls.map((call) => fauxToolCall(call.name, call.arguments))];
    return fauxAssistantMessage(content, { stopReason: calls.length > 0 ? "toolUse" : "stop" });
  };

  faux.setResponses([respond]);
  pi.registerProvider(faux.provider);
}
