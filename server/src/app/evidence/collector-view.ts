import path from 'node:path';
import { collectorView, filesBehind } from '../../engine/evidence/collector-view';
import type { CollectorView, PassedPair } from '../../engine/evidence/view';
import type { EvidenceHistory } from '../../engine/ledger/contents';
import { checkFormat } from '../../host/ledger/format';
import type { Ledger } from '../../host/ledger/layout';
import { findProjectFile } from '../../host/files/project';
import { Projects } from '../../host/files/projects';
import { settingsIn, type SettingsForFile } from '../collector/collector-settings';
import { readEvidenceHistory } from '../ledger/read-evidence';
import { ledgersNear, nameIn, Problems, type EvidenceScope } from './survey';
import { track, type Tracked } from './tracked';

/** One collector as the panel shows it. It walks no folder and reads no receipt, so it suits a CodeLens. */
export async function trackCollector(file: string, scope: EvidenceScope): Promise<Tracked<CollectorView>> {
  const reader = new LedgerReader(scope);
  return reader.track(file, await reader.usable(ledgersNear([file], scope)));
}

/** Reads any number of collectors, and each project file once. */
export class LedgerReader {
  readonly problems: Problems;
  readonly projects = new Projects();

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
    const { folders, unrecorded } = this.scope;
    const newest = await this.histories(file, ledgers, 1);
    // An older record must not stand in for one that cannot be read.
    const whole = newest.length === ledgers.length && newest.every(({ damaged }) => damaged.length === 0);
    const histories = whole && newest.some(({ evidence }) => evidence[0]) ? await this.histories(file, ledgers) : [];
    const settings = await this.settings(file);
    const records = {
      key: file,
      name: nameIn(folders, file),
      history: newestFirst([...(unrecorded?.get(file) ?? []), ...histories.flatMap(({ evidence }) => evidence)]),
      pairs: withoutRepeats(newestFirst(histories.flatMap(({ pairs }) => pairs))),
      hasSuite: settings?.settings.suite !== undefined,
    };
    return track({
      key: file,
      files: records.history.length > 0 ? filesBehind(records) : [],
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
