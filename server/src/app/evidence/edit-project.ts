import path from 'node:path';
import { withAllowed, withRehearsal } from '../../engine/config/edit-project';
import { UsageError } from '../../engine/errors';
import type { RehearsalSpec } from '../../engine/rehearse/entry';
import { specToRun, type RehearsalRecords } from '../../engine/evidence/rehearsal-view';
import { displayPath } from '../../host/files/paths';
import { loadProject, PROJECT_FILE, readProjectText } from '../../host/files/project';
import { pathShower } from '../show-path';

/** The project file's text once it lists this rehearsal and allows these paths. Nothing is written. */
export async function projectTextWith(
  records: RehearsalRecords,
  allowed: readonly string[],
): Promise<{ readonly file: string; readonly text: string }> {
  const { listed, history } = records;
  const spec = specToRun(records);
  const cwd = listed?.cwd ?? history[0]?.cwd;
  if (!spec || cwd === undefined)
    throw new UsageError('This rehearsal cannot be saved: its entry is gone, or its command holds a secret.');
  if (!listed && history[0]?.settings.stdin !== undefined) {
    throw new UsageError(`This rehearsal cannot be saved: ${PROJECT_FILE} cannot give a command its input.`);
  }
  const project = await loadProject(cwd);
  if (project && project.root !== cwd) {
    throw new UsageError(
      `It ran in ${displayPath(cwd, project.root)}, and an entry runs beside ${PROJECT_FILE}. Add it there by hand.`,
    );
  }
  const before = project ? readProjectText(project.file).replace(/^\uFEFF/, '') : '';
  const name = spec.name ?? freeName(spec, project?.config.rehearsals?.map((entry) => entry.name) ?? []);
  const globs = allowed.map(pathShower(cwd)).map((shown) => shown.replace(/[*?[\]{}()!\\|+@]/g, '\\$&'));
  const text = globs.reduce(
    (edited, glob) => withAllowed(edited, name, glob),
    listed ? before : withRehearsal(before, { name, ...spec }),
  );
  return { file: path.join(cwd, PROJECT_FILE), text };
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
