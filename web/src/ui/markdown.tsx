import { computed, signal } from "@preact/signals";
import type { MarkdownIt } from "markdown-it";
import { useMemo } from "preact/hooks";

/** The parser is half of the page's first script, so it is evaluated only once a text needs it. */
const library = signal<typeof import("markdown-it") | undefined>(undefined, {
  async watched() {
    library.value = await import("markdown-it");
  },
});

/** HTML stays text, and so do links and images: the page never navigates, and loads nothing. */
const markdown = computed((): MarkdownIt | undefined =>
  library.value?.default({ html: false, breaks: true }).disable(["link", "image", "autolink", "reference"]),
);

export function Markdown({ text }: { text: string }) {
  const parser = markdown.value;
  const __html = useMemo(() => parser?.render(text) ?? "", [text, parser]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html }} />;
}
