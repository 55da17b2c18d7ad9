import path from 'node:path';
import { proposeRehearsal } from '../../engine/check/analysis/dry-run/proposal';
import type { RehearsalEntry } from '../../engine/config/schema';
import { displayPath } from '../../host/files/paths';
import { Projects } from '../../host/files/projects';
import { readSourceFile } from '../../host/files/source-file';
import { walk } from '../../host/files/walk';
import { takingTurns } from '../../host/turns';

// A test only mentions the switch of the script that it tests.
const TEST_FILE =
  /(?:^|\/)(?:tests?|__tests__|spec)\/|(?:^|\/)(?:test_[^/]*|conftest\.py)$|[._](?:test|spec)\.\w+$|\.bats$/;

/** An entry for each script below the folder that takes `--dry-run`, `DRY_RUN` or the like. Nothing is run. */
export async function proposeEntries(
  folder: string,
  leftOut: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<RehearsalEntry[]> {
  const found: { script: string; entry: Omit<RehearsalEntry, 'name'> }[] = [];
  const takeTurn = takingTurns(signal);
  for await (const { kind, path: file } of walk(folder, new Projects())) {
    await takeTurn();
    const script = displayPath(file, folder);
    if (kind !== 'file' || leftOut.has(file) || TEST_FILE.test(script)) continue;
    const source = readSourceFile(file, /\.[cm]?js$/.test(file) || path.extname(file) === '');
    const proposal = source.kind === 'text' && proposeRehearsal({ path: script, text: source.text });
    if (!proposal) continue;
    const { safe, armed, env, armedEnv, okExit } = proposal;
    const settings = Object.entries({ env, armedEnv, okExit }).filter(([, value]) => Object.keys(value).length > 0);
    found.push({ script, entry: { safe: [...safe], armed: [...armed], ...Object.fromEntries(settings) } });
  }
  const stems = found.map(({ script }) => path.parse(script).name);
  const isShared = (stem: string): boolean => stems.indexOf(stem) !== stems.lastIndexOf(stem);
  return found
    .map(({ script, entry }) => ({
      name: isShared(path.parse(script).name) ? script : path.parse(script).name,
      ...entry,
    }))
    .sort((one, other) => (one.name < other.name ? -1 : 1));
}
