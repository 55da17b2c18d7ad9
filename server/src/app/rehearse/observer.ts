import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Change } from '../../engine/run/effects';
import { folderByFolder, isWholeFolder, unfold } from '../../engine/run/folding';
import type { ReadContents, RunRecord } from '../../engine/run/plan';
import type { RehearsalRunName } from '../../engine/rehearse/plan';
import type { TextSource } from '../../engine/run/kept-texts';
import type { Masker } from '../../engine/run/mask/masker';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';
import { copyFinder } from '../run/private-copies';
import { whyPrivate } from '../run/secrets';
import type { ChangeTexts, RehearsalRun } from '../../engine/ledger/rehearsal';
import type { RehearsalRequest } from './request';

/** Turns each run's record into evidence, while the sandbox still holds what that run wrote. */
export class Observer {
  readonly runs: RehearsalRun[] = [];
  readonly texts: ChangeTexts[] = [];
  /** The safe run's changes, or where it made none, the armed run's. */
  patch?: { readonly run: RehearsalRunName; readonly bytes: Uint8Array };

  constructor(
    private readonly request: RehearsalRequest,
    private readonly masker: () => Masker,
  ) {}

  async finish(record: RunRecord<RehearsalRunName>, read: ReadContents): Promise<void> {
    const contents = rememberingLast(read);
    const { rule: _rule, watched: _watched, reopened: _reopened, ...told } = record;
    const isCopy = copyFinder(this.masker());
    const whyCopy = (change: Change): string | undefined =>
      change.after?.type === 'file' && change.after.bytes <= SMALL_FILE_BYTES && isCopy(() => contents(change, 'after'))
        ? 'it holds the text of a private file'
        : undefined;
    const source = {
      contents,
      mask: this.masker(),
      whyPrivate: (change: Change) => whyPrivate(change, this.request.cwd) ?? whyCopy(change),
    };
    const exitCode = record.timedOut ? null : record.exitCode;
    this.runs.push({ ...told, exitCode, changes: await this.withTexts(record, source) });
    if (this.request.wantsPatch && !this.patch && record.changes.length > 0) {
      this.patch = { run: record.name, bytes: await this.patchOf(record, source) };
    }
  }

  private async withTexts({ changes }: RunRecord, source: TextSource): Promise<RehearsalRun['changes']> {
    if (changes.length === 0) return changes;
    const { keepTexts } = await import('../../engine/run/kept-texts');
    return folderByFolder(changes, (inTurn) => keepTexts(inTurn, source, this.texts));
  }

  private async patchOf({ changes }: RunRecord, source: TextSource): Promise<Uint8Array> {
    const { patchOf } = await import('../../engine/rehearse/patch');
    const all = unfold(changes);
    const lost = new Set(
      all.filter((change) => change.kind === 'removed' && isWholeFolder(change)).flatMap(filesBelow),
    );
    const read: ReadContents = (change, side) =>
      lost.has(change) ? readIfAllowed(change.path) : source.contents(change, side);
    return patchOf([...all, ...lost], this.request.cwd, { ...source, contents: read });
  }
}

/** The real folder is still there, so it tells what its removal would take along. */
function filesBelow({ path: folder }: Change): Change[] {
  try {
    return readdirSync(folder).flatMap((name): Change[] => {
      const file = path.join(folder, name);
      const stats = lstatSync(file);
      const type = stats.isFile() ? 'file' : 'other';
      const removal: Change = {
        path: file,
        kind: 'removed',
        before: { type, bytes: stats.size, mode: stats.mode, mtimeNs: '0' },
      };
      return stats.isDirectory() ? filesBelow(removal) : [removal];
    });
  } catch {
    return [{ path: folder, kind: 'removed', before: { type: 'other', bytes: 0, mode: 0, mtimeNs: '0' } }];
  }
}

function readIfAllowed(file: string): Uint8Array | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** A new text is looked at twice in a row: whether it may be kept, and to keep it. */
function rememberingLast(read: ReadContents): ReadContents {
  let last: { change: Change; bytes: Uint8Array | undefined } | undefined;
  return (change, side) => {
    if (side === 'before') return read(change, side);
    if (last?.change !== change) last = { change, bytes: read(change, side) };
    return last.bytes;
  };
}
