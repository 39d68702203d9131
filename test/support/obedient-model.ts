// A pi extension: a model that takes the user's message as a JSON list of [tool, arguments], and makes those calls.
import { appendFileSync } from "node:fs";
import { fauxAssistantMessage, fauxProvider, fauxText, fauxToolCall } from "@earendil-works/pi-ai";

export default function obedientModel(pi) {
  const faux = fauxProvider({ provider: "obedient", models: [{ id: "agent" }] });
  const respond = (context) => {
    faux.appendResponses([respond]);
    if (process.env.SCRIPTED_MODEL_LOG) appendFileSync(process.env.SCRIPTED_MODEL_LOG, `${JSON.stringify(context)}\n`);
    const at = context.messages.findLastIndex(({ role }) => role === "user");
    const { content } = context.messages[at];
    const text = typeof content === "string" ? content : content[0].text;
    const step = context.messages.slice(at).filter(({ role }) => role === "assistant").length;
    const call = text.startsWith("[") && JSON.parse(text)[step];
    return call
      ? fauxAssistantMessage([fauxToolCall(...call)], { stopReason: "toolUse" })
      : fauxAssistantMessage([fauxText("Done.")]);
  };
  faux.setResponses([respond]);
  pi.registerProvider(faux.provider);
}
