import "./ui/theme.css";
import "./ui/controls.css";
import { effect } from "@preact/signals";
import { Unplug } from "lucide";
import { render } from "preact";
import { RevertAll } from "./decide/revert-all.tsx";
import { MainArea } from "./diff/main-area.tsx";
import { Sidebar } from "./files/sidebar.tsx";
import { HistoryDialog } from "./history/dialog.tsx";
import { connectToHost, link } from "./state/host.ts";
import { followRounds } from "./state/navigation.ts";
import { theme } from "./state/preferences.ts";
import { workspace } from "./state/review.ts";
import { Chat } from "./threads/chat.tsx";
import { resendDraftsAfterReconnect } from "./threads/comments.ts";
import { CommentPanel } from "./threads/panel.tsx";
import { Banners } from "./toolbar/banners.tsx";
import { Help } from "./toolbar/help.tsx";
import { KEY_GROUPS, listenForKeys } from "./toolbar/keys.ts";
import { Toolbar } from "./toolbar/toolbar.tsx";
import { Placeholder } from "./ui/placeholder.tsx";
import { Toasts } from "./ui/toasts.tsx";

function App() {
  const isOver = link.value === "closed" || (link.value === "refused" && !workspace.value);
  return (
    <>
      {isOver && (
        <Placeholder icon={Unplug} title={link.value === "closed" ? "The review is closed" : "This link is not valid"}>
          <p>Your comments are kept. Run /diff-review in pi to open the review.</p>
        </Placeholder>
      )}
      <div class="window" hidden={isOver}>
        <Toolbar />
        <Banners />
        <div class="columns">
          <Sidebar />
          <MainArea />
          <CommentPanel />
          <Chat />
        </div>
        <Toasts />
        <RevertAll />
        <HistoryDialog />
        <Help groups={KEY_GROUPS} />
      </div>
    </>
  );
}

connectToHost();
followRounds();
resendDraftsAfterReconnect();
listenForKeys();
effect(() => {
  document.documentElement.dataset.theme = theme.value;
  if (workspace.value) document.title = `Review Loop: ${workspace.value.name}`;
});
// A file dropped on the page would otherwise replace it.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
render(<App />, document.getElementById("app") as HTMLElement);
