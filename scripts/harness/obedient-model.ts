// A pi extension: a model that takes the user's message as a JSON list of [tool, arguments], and makes those calls.
import { appendFileSync } from "node:fs";
import {
  type FauxResponseFactory,
  fauxAssistantMessage,
  fauxProvider,
  fauxText,
  fauxToolCall,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function obedientModel(pi: ExtensionAPI): void {
  const faux = fauxProvider({ provider: "obedient", models: [{ id: "agent" }] });
  const respond: FauxResponseFactory = (context) => {
    faux.appendResponses([respond]);
    if (process.env.SCRIPTED_MODEL_LOG) appendFileSync(process.env.SCRIPTED_MODEL_LOG, `${JSON.stringify(context)}\n`);
    const at = context.messages.findLastIndex(({ role }) => role === "user");
    const content = context.messages[at]?.content ?? "";
    const text =
      typeof content === "string" ? content : content.map((part) => ("text" in part ? part.text : "")).join("");
    const step = context.messages.slice(at).filter(({ role }) => role === "assistant").length;
    const call = text.startsWith("[") && JSON.parse(text)[step];
    return call
      ? fauxAssistantMessage([fauxToolCall(call[0], call[1])], { stopReason: "toolUse" })
      : fauxAssistantMessage([fauxText("Done.")]);
  };
  faux.setResponses([respond]);
  pi.registerProvider(faux.provider);
}
