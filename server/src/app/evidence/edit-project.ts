import path from 'node:path';
import { withEntry, withSettings } from '../../engine/config/edit-project';
import { UsageError } from '../../engine/errors';
import type { Amendment } from '../../engine/evidence/amendment';
import { specToRun, whyNotSaved, type RehearsalRecords } from '../../engine/evidence/rehearsal-view';
import { identityOf, rehearsalKey, type RehearsalSpec } from '../../engine/rehearse/entry';
import { globFor } from '../../engine/run/next-actions';
import { displayPath } from '../../host/files/paths';
import { loadProject, PROJECT_FILE, readProjectText, type Project } from '../../host/files/project';
import { pathShower } from '../show-path';
import { amended } from './scripts';

/** Nothing is written, so that the editor can make the edit. */
export interface ProjectText {
  readonly file: string;
  readonly text: string;
  /** A typed command gets a new key with its entry. */
  readonly key?: string;
}

/** The project file's text once it lists this rehearsal, as amended. */
export async function textWithRehearsal(records: RehearsalRecords, amendment: Amendment): Promise<ProjectText> {
  const { listed, history } = records;
  const spec = specToRun(records);
  const cwd = listed?.cwd ?? history[0]?.cwd;
  const obstacle = whyNotSaved(records);
  if (obstacle || !spec || cwd === undefined)
    throw new UsageError(`This rehearsal cannot be saved. ${obstacle ?? 'Its entry is gone.'}`);
  const project = await loadProject(cwd);
  if (project && project.root !== cwd) {
    throw new UsageError(
      `It ran in ${displayPath(cwd, project.root)}, and an entry runs beside ${PROJECT_FILE}. Add it there by hand.`,
    );
  }
  const entries = project?.config.rehearsals ?? [];
  const name =
    spec.name ??
    freeName(
      spec,
      entries.map((entry) => entry.name),
    );
  const index = entries.findIndex((entry) => entry.name === name);
  return {
    ...edited(project, cwd, ['rehearsals', index], amended({ name, ...spec }, amendment)),
    key: rehearsalKey({ cwd, identity: identityOf({ ...spec, name }) }),
  };
}

/** The same for a collector, which runs in `cwd`. An entry that may describe others too is copied, and not changed. */
export async function textWithCollector(file: string, cwd: string, amendment: Amendment): Promise<ProjectText> {
  const project = await loadProject(path.dirname(file));
  const entries = project?.config.collectors ?? [];
  const index = entries.findIndex(({ files }) => project?.matches(files, file));
  const own = displayPath(file, cwd).replace(/[*?[\]{}()!\\|+@]/g, '\\$&');
  const found = entries[index];
  const isOwn = found?.files.every((glob) => path.normalize(glob) === path.normalize(own)) ?? false;
  const { allow, read, timeoutSeconds, settings } = amendment;
  const entry = amended({ ...found, files: found && isOwn ? found.files : [own] }, { allow, read, timeoutSeconds });
  return edited(project, cwd, ['collectors', index], { ...entry, ...settings }, !isOwn);
}

/** Globs for these paths that also hold for the next run, whose names may have another date or number. */
export function globsFor(files: readonly string[], cwd: string): string[] {
  return [...new Set(files.map(pathShower(cwd)).map(globFor))];
}

function edited(
  project: Project | undefined,
  cwd: string,
  [list, index]: ['rehearsals' | 'collectors', number],
  entry: object,
  isNew = index < 0,
): ProjectText {
  const before = project ? readProjectText(project.file).replace(/^\uFEFF/, '') : '';
  const text = isNew ? withEntry(before, list, entry, index) : withSettings(before, [list, index], entry);
  return { file: project?.file ?? path.join(cwd, PROJECT_FILE), text };
}

/** After the script, or else the words of the command. */
function freeName({ safe }: RehearsalSpec, taken: readonly string[]): string {
  const script = safe.find((word) => /\.(?:(?:ba)?sh|py|[cm]?js)$/.test(word));
  const words = safe.filter((word) => /^\w[\w.-]*$/.test(word)).slice(0, 3);
  const stem = (script ? path.parse(script).name : words.join('-')) || 'command';
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}`;
  return name;
}
