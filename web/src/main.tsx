import "./ui/theme.css";
import "./ui/controls.css";
import { effect } from "@preact/signals";
import { Unplug } from "lucide";
import { render } from "preact";
import { RevertAll } from "./decide/revert-all.tsx";
import { MainArea } from "./diff/main-area.tsx";
import { Sidebar } from "./files/sidebar.tsx";
import { HistoryDialog } from "./history/dialog.tsx";
import { ProposalBar } from "./proposal/bar.tsx";
import { Outcome } from "./proposal/outcome.tsx";
import { followProposals } from "./proposal/verdict.ts";
import { connectToHost, link } from "./state/host.ts";
import { followRounds } from "./state/navigation.ts";
import { theme } from "./state/preferences.ts";
import { host, lastProposal, workspace } from "./state/review.ts";
import { words } from "./state/words.ts";
import { Chat } from "./threads/chat.tsx";
import { resendDraftsAfterReconnect } from "./threads/comments.ts";
import { CommentPanel } from "./threads/panel.tsx";
import { Banners } from "./toolbar/banners.tsx";
import { followFinishes } from "./toolbar/finish.ts";
import { Help } from "./toolbar/help.tsx";
import { keyGroups, listenForKeys } from "./toolbar/keys.ts";
import { Toolbar } from "./toolbar/toolbar.tsx";
import { Placeholder } from "./ui/placeholder.tsx";
import { Toasts } from "./ui/toasts.tsx";

/** Stands in for the whole window once there is nothing more to do in it. */
function ending() {
  if (host.value === "command" && lastProposal.value?.outcome) return <Outcome proposal={lastProposal.value} />;
  if (link.value === "closed") {
    return (
      <Placeholder icon={Unplug} title="The review is closed">
        <p>Your comments are kept. {words.value.reopen} to open it again.</p>
      </Placeholder>
    );
  }
  if (link.value !== "refused" || workspace.value) return null;
  return (
    <Placeholder icon={Unplug} title="This link is not valid">
      <p>Open the review again, with /diff-review in pi or with review-loop, for a new one.</p>
    </Placeholder>
  );
}

function App() {
  const end = ending();
  return (
    <>
      {end}
      <div class="window" hidden={end !== null}>
        <Toolbar />
        <ProposalBar />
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
        <Help groups={keyGroups.value} />
      </div>
    </>
  );
}

connectToHost();
followRounds();
followProposals();
followFinishes();
resendDraftsAfterReconnect();
listenForKeys();
effect(() => {
  document.documentElement.dataset.theme = theme.value;
  if (workspace.value) document.title = `Review Loop: ${workspace.value.name}`;
});
// A file dropped on the page would otherwise replace it.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
render(<App />, document.getElementById("app") as HTMLElement);
