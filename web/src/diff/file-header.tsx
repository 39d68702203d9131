import {
  ArrowDown,
  ArrowUp,
  MessageSquarePlus,
  Pilcrow,
  Rows2,
  SquareArrowOutUpRight,
  TextWrap,
  UnfoldVertical,
} from "lucide";
import { statusOf } from "../../../src/core/listing.ts";
import { folderOf, nameOf } from "../../../src/core/paths.ts";
import { printablePath } from "../../../src/core/text.ts";
import { openInEditor } from "../decide/commands.ts";
import { Counts, StatusLetter } from "../files/file-facts.tsx";
import { isOnProposal } from "../state/navigation.ts";
import { ignoreWhitespace, isInline, preferences, toggleInline, togglePreference } from "../state/preferences.ts";
import { files } from "../state/review.ts";
import { commentOnFile } from "../threads/start.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { ignoresWhitespace, type Presented, surface } from "./presenter.ts";

export function toggleWhitespace(): void {
  ignoreWhitespace.value = !ignoreWhitespace.value;
}

function Path({ path }: { path: string }) {
  const printed = printablePath(path);
  const folder = folderOf(printed);
  return (
    <h2 title={printed}>
      {folder && <span class="folder">{folder}/</span>}
      <span class="name">{nameOf(printed)}</span>
    </h2>
  );
}

export function FileHeader({ shown }: { shown: Presented }) {
  const { fullFile, wrap } = preferences.value;
  const isDiff = Boolean(shown.document?.before && shown.document.after);
  const file = files.value.get(shown.path);
  const difference = file?.[shown.view];
  const step = (by: 1 | -1) => () => surface.value?.stepChange(by);
  return (
    <header class="file-header">
      {file && difference && shown.view !== "open" && <StatusLetter status={statusOf(file, shown.view)} />}
      <Path path={shown.path} />
      {difference?.from !== undefined && (
        <span class="renamed-from" title={printablePath(difference.from)}>
          renamed from {printablePath(difference.from)}
        </span>
      )}
      <Counts lines={difference?.lines} />
      <span class="spacer" />
      <button type="button" class="quiet" aria-label="Add file note" title="Add file note (f)" onClick={commentOnFile}>
        <Icon icon={MessageSquarePlus} />
        <span class="wide-only">Add file note</span>
      </button>
      <IconButton
        icon={SquareArrowOutUpRight}
        label="Open in editor"
        keys="g"
        disabled={!file?.disk}
        onClick={openInEditor}
      />
      <div class="tools">
        <IconButton icon={ArrowUp} label="Previous change" keys="k" disabled={!isDiff} onClick={step(-1)} />
        <IconButton icon={ArrowDown} label="Next change" keys="j" disabled={!isDiff} onClick={step(1)} />
      </div>
      <div class="tools">
        <IconButton icon={Rows2} label="Inline" keys="i" pressed={isInline.value} onClick={toggleInline} />
        <IconButton
          icon={UnfoldVertical}
          label="Full file"
          keys="e"
          pressed={fullFile}
          onClick={() => togglePreference("fullFile")}
        />
        <IconButton
          icon={TextWrap}
          label="Wrap lines"
          keys="w"
          pressed={wrap || shown.mustWrap === true}
          disabled={shown.mustWrap}
          onClick={() => togglePreference("wrap")}
        />
        <IconButton
          icon={Pilcrow}
          label="Ignore whitespace"
          keys="s"
          pressed={ignoresWhitespace.value}
          disabled={isOnProposal.value}
          onClick={toggleWhitespace}
        />
      </div>
    </header>
  );
}
