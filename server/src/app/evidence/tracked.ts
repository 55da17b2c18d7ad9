import type { FileNow, Present } from '../../engine/evidence/staleness';
import type { SubjectView } from '../../engine/evidence/view';
import { fileState } from './file-state';
import { nameIn } from './survey';

/** One reading of the ledger and the files, from which a view can be drawn again without reading. */
export interface Tracked<View extends SubjectView = SubjectView> {
  readonly key: string;
  /** The files whose bytes the view depends on, and the folders whose entries it does. */
  readonly files: readonly string[];
  /** Evidence is about bytes on disk, so it is stale for a reader who is looking at unsaved text. */
  view(isEdited?: (file: string) => boolean): View;
}

interface Tracking<View> extends Pick<Present, 'projectFile' | 'settingsSha256'> {
  readonly key: string;
  readonly files: readonly string[];
  readonly folders: readonly string[];
  readonly draw: (present: Present) => View;
}

export async function track<View extends SubjectView>(tracking: Tracking<View>): Promise<Tracked<View>> {
  const { key, files, folders, draw, ...settings } = tracking;
  const onDisk = new Map<string, FileNow>();
  for (const file of files) onDisk.set(file, await fileState(file));
  return {
    key,
    files,
    view: (isEdited) =>
      draw({
        ...settings,
        file: (file) => (isEdited?.(file) ? { kind: 'edited' } : (onDisk.get(file) ?? { kind: 'unreadable' })),
        nameOf: (file) => nameIn(folders, file),
      }),
  };
}
