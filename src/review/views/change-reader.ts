import { statusOf } from "../../core/listing.ts";
import { risksOf } from "../../core/risk/rank.ts";
import type { RiskSettings } from "../../core/risk/settings.ts";
import type { TreeFile } from "../../core/risk/tree.ts";
import { type Snapshot, snapshotOf } from "../../core/snapshot.ts";
import { ObjectStore } from "../../workspace/object-store.ts";
import { Scanner } from "../../workspace/scanner.ts";
import type { StateFolder } from "../../workspace/state-folder.ts";
import type { Survey } from "../../workspace/survey.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Host } from "../host.ts";
import { findBaseline } from "../log/baseline.ts";
import { ReviewLog } from "../log/log.ts";
import { Blobs } from "./blobs.ts";
import { FileList } from "./file-list.ts";
import { replayUpstream } from "./upstream.ts";

/** Looks at a workspace when asked, without a window and without writing to the log. Use one method at a time. */
export class ChangeReader {
  readonly workspace: Workspace;
  readonly scanner: Scanner;
  readonly blobs: Blobs;
  readonly turnStore: ObjectStore;
  readonly #folder: StateFolder;

  constructor(workspace: Workspace, folder: StateFolder) {
    this.workspace = workspace;
    this.scanner = new Scanner(workspace);
    this.turnStore = new ObjectStore(folder, "turns");
    this.blobs = new Blobs({
      workspace,
      scanner: this.scanner,
      store: new ObjectStore(folder, "objects"),
      diskStores: [this.turnStore],
    });
    this.#folder = folder;
  }

  /** The disk now. The files of `earlier` are read even if git has come to ignore them. */
  async snapshot(survey: Survey, earlier?: Snapshot): Promise<Snapshot> {
    await this.scanner.follow(earlier?.files.keys() ?? []);
    await this.scanner.reconcile(survey, new Set());
    const { base, files } = this.scanner.disk;
    return { base, files: new Map(files) };
  }

  async againstHead(settings: RiskSettings): Promise<TreeFile[]> {
    const disk = await this.snapshot(await this.workspace.survey({ listsIndex: true }));
    return this.rank(snapshotOf(this.scanner.position.committed), disk, settings);
  }

  /** What is unreviewed. */
  async sinceReview(host: Host, settings: RiskSettings): Promise<TreeFile[]> {
    const { workspace } = this;
    const log = await new ReviewLog(host, workspace, this.#folder).replay();
    const survey = await workspace.survey({ listsIndex: true });
    // Before the first opening, what turns have committed is unreviewed too.
    const first = [...log.state.turns.values()].find(({ madeCommits }) => madeCommits)?.committed;
    const { snapshot, checkpoint } = await findBaseline(
      log.state,
      workspace.commits,
      first && (await workspace.commits.holding("", first.commit)) ? first : survey.position.committed,
    );
    const disk = await this.snapshot(survey, snapshot);
    const blobs = this.blobs.in(log);
    const { reviewed } = await replayUpstream(snapshot, checkpoint?.merging ?? [], survey.position, {
      workspace,
      blobs,
    });
    return this.rank(reviewed, disk, settings, blobs);
  }

  /** The files that differ, each with its risk. */
  async rank(from: Snapshot, to: Snapshot, settings: RiskSettings, blobs = this.blobs): Promise<TreeFile[]> {
    const list = new FileList(this.workspace, this.scanner, blobs);
    const update = (paths: string[] | null) =>
      list.update({ pairs: { reviewed: { from, to } } }, paths, () => undefined);
    await list.readHistory();
    await update(null);
    await list.catchUp(
      () => undefined,
      () => update([]),
    );
    const risks = risksOf(list.all(), "reviewed", settings);
    return list.all().flatMap((file) => {
      const risk = risks.get(file.path);
      const { from, lines } = file.reviewed ?? {};
      const counts = { added: lines?.added ?? null, removed: lines?.removed ?? null };
      return risk ? { path: file.path, from, status: statusOf(file, "reviewed"), ...counts, risk } : [];
    });
  }
}
