export type Monaco = typeof import("./monaco/editor.ts");

declare const reviewLoopMonaco: Monaco;

/** One of the compressed parts that follow the shell in the page. */
function unpack(id: string, type: string): Promise<Blob> {
  const element = document.getElementById(id) as HTMLElement;
  const binary = atob(element.textContent ?? "");
  element.remove();
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "content-type": `${type}; charset=utf-8` } }).blob();
}

export async function loadMonaco(): Promise<Monaco> {
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  const [workerCode, css, code] = await Promise.all([
    unpack("packed-worker", "text/javascript"),
    unpack("packed-editor-style", "text/css"),
    unpack("packed-editor", "text/javascript"),
  ]);
  // The first worker starts now, and loads while the editor does.
  const workerUrl = URL.createObjectURL(workerCode);
  const ready = [new Worker(workerUrl)];
  Object.assign(window, { MonacoEnvironment: { getWorker: () => ready.pop() ?? new Worker(workerUrl) } });
  document.head.prepend(Object.assign(document.createElement("style"), { textContent: await css.text() }));
  await new Promise((onload, reject) => {
    const onerror = () => reject(new Error("The diff editor could not be loaded."));
    document.head.append(
      Object.assign(document.createElement("script"), { src: URL.createObjectURL(code), onload, onerror }),
    );
  });
  return reviewLoopMonaco;
}
