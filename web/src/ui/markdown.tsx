import { computed } from "@preact/signals";
import MarkdownIt from "markdown-it";
import { useMemo } from "preact/hooks";

/** HTML stays text, and so do links and images: the page never navigates, and loads nothing. */
const markdown = computed(() =>
  new MarkdownIt({ html: false, breaks: true }).disable(["link", "image", "autolink", "reference"]),
);

export function Markdown({ text }: { text: string }) {
  const __html = useMemo(() => markdown.peek().render(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html }} />;
}
