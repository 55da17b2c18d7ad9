import path from 'node:path';
import type { GateEvidence } from '../../engine/collector/evidence';
import { collectorView, filesBehind } from '../../engine/evidence/collector-view';
import { shownGate } from '../../engine/evidence/status';
import type { CollectorView, PassedPair } from '../../engine/evidence/view';
import type { EvidenceHistory } from '../../engine/ledger/contents';
import { checkFormat } from '../../host/ledger/format';
import type { Ledger } from '../../host/ledger/layout';
import { findProjectFile } from '../../host/files/project';
import { Projects } from '../../host/files/projects';
import { settingsIn, type SettingsForFile } from '../collector/collector-settings';
import { readEvidenceHistory } from '../ledger/read-evidence';
import { evidenceWithoutPrivateText } from './private-text';
import { settleRestored } from './settled';
import { findTests } from './suite-files';
import { ledgersNear, nameIn, Problems, projectFolder, type EvidenceScope } from './survey';
import { track, type Tracked } from './tracked';

/** One collector as the panel shows it. It walks no folder and reads no receipt, so it suits a CodeLens. */
export async function trackCollector(
  file: string,
  scope: EvidenceScope,
  reader = new LedgerReader(scope),
): Promise<Tracked<CollectorView>> {
  return reader.track(file, await reader.usable(ledgersNear([file], scope)));
}

/** Reads any number of collectors, and each project file once. */
export class LedgerReader {
  readonly problems: Problems;
  readonly projects = new Projects();
  /** Many collectors share one suite. */
  private readonly suites = new Map<string, ReturnType<typeof findTests>>();

  constructor(private readonly scope: EvidenceScope) {
    this.problems = new Problems(scope.folders);
  }

  /** Leaves out a ledger of a newer format, whose records could be misread. */
  async usable(ledgers: readonly Ledger[]): Promise<Ledger[]> {
    const usable: Ledger[] = [];
    for (const ledger of ledgers) {
      if (await this.problems.unlessUnreadable(ledger.dir, () => checkFormat(ledger))) usable.push(ledger);
    }
    return usable;
  }

  async track(file: string, ledgers: readonly Ledger[]): Promise<Tracked<CollectorView>> {
    const { folders, sessions } = this.scope;
    const { unrecorded = [], read = [] } = sessions?.get(file) ?? {};
    const newest = await this.histories(file, ledgers, 1);
    // An older record must not stand in for one that cannot be read.
    const whole = newest.length === ledgers.length && newest.every(({ damaged }) => damaged.length === 0);
    const histories = whole && newest.some(({ evidence }) => evidence[0]) ? await this.histories(file, ledgers) : [];
    const settings = await this.settings(file);
    const all = [...unrecorded.filter((each) => 'legs' in each), ...histories.flatMap(({ evidence }) => evidence)];
    const history = newestFirst(all).map((each) => evidenceWithoutPrivateText(each, projectFolder(file, folders)));
    const tests = await this.testsOf(shownGate(history)?.gate);
    const records = {
      key: file,
      name: nameIn(folders, file),
      history,
      tests: tests.files,
      settled: await settleRestored({ collector: file, ledgers }, history),
      pairs: withoutRepeats(newestFirst(histories.flatMap(({ pairs }) => pairs))),
      hasSuite: settings?.settings.suite !== undefined,
      projectFile: settings?.listed ? settings.project?.file : undefined,
      unsavedReads: read.filter((service) => !settings?.settings.read?.includes(service)),
    };
    return track({
      key: file,
      files:
        history.length > 0
          ? [...new Set([...filesBehind(records), ...tests.folders, ...tests.files.map((test) => path.dirname(test))])]
          : [],
      folders,
      projectFile: findProjectFile(path.dirname(file)),
      settingsSha256: settings?.settingsSha256,
      draw: (present) => collectorView(records, present),
    });
  }

  async histories(file: string, ledgers: readonly Ledger[], most?: number): Promise<EvidenceHistory[]> {
    const histories: EvidenceHistory[] = [];
    for (const ledger of ledgers) {
      const read = (): Promise<EvidenceHistory> =>
        readEvidenceHistory(ledger, file, { most, signal: this.scope.signal });
      const history = await this.problems.unlessUnreadable(ledger.dir, read);
      if (history) histories.push(history);
      this.problems.addDamaged(history?.damaged ?? []);
    }
    return histories;
  }

  private async testsOf(gate: GateEvidence | undefined): ReturnType<typeof findTests> {
    if (gate?.cwd === undefined) return { folders: [], files: [] };
    const suite = { command: gate.suite, cwd: gate.cwd };
    const found = this.suites.get(JSON.stringify(suite)) ?? findTests(suite, this.scope.signal);
    this.suites.set(JSON.stringify(suite), found);
    return found;
  }

  settings(file: string): Promise<SettingsForFile | undefined> {
    return this.problems.unlessUnreadable(file, async () =>
      settingsIn(await this.projects.in(path.dirname(file)), file),
    );
  }
}

export function newestFirst<Item extends { readonly recordedAt: string }>(items: readonly Item[]): Item[] {
  return items.toSorted((one, other) => Date.parse(other.recordedAt) - Date.parse(one.recordedAt));
}

function withoutRepeats(pairs: readonly PassedPair[]): PassedPair[] {
  const digests = (pair: PassedPair | undefined): string => `${pair?.collectorSha256} ${pair?.suiteSha256}`;
  return pairs.filter((pair, index) => digests(pair) !== digests(pairs[index - 1]));
}
