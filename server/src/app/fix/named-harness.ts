import path from 'node:path/posix';
import { isRunnerSettings } from '../../engine/fix/harness/file-kinds';
import {
  pluginsNamed,
  possiblePaths,
  programsStarted,
  scriptsReached,
  startsRunner,
} from '../../engine/fix/harness/references';
import { isSharedSettings, withTestsOf } from '../../engine/fix/harness/test-parts';
import { isRecord, parseJson } from '../../engine/ledger/json';
import { TASK_FILES } from '../../engine/run/command-steps';
import { scriptsOfPackage } from '../../engine/run/package-scripts';
import type { Revision } from './revision';

const FILES_OF_TOOL = new Map<string, readonly string[]>(Object.entries(TASK_FILES));

/** The scripts that the command starts, and the plugins that it or a runner's settings name. */
export async function namedHarness(revision: Revision, folder: string, command: readonly string[]): Promise<string[]> {
  const found = new Set<string>();
  const resolve = (names: readonly string[], from: string): string[] =>
    names.flatMap((name) => possiblePaths(name, [from, folder]).find(revision.has) ?? []);
  const manifest = parseJson(await revision.read(path.join(folder, 'package.json')));
  const scripts = scriptsOfPackage(manifest);

  const followPlugins = async (text: string, from: string): Promise<void> => {
    for (const file of resolve(pluginsNamed(text), from)) {
      if (found.has(file) || isSharedSettings(file)) continue;
      found.add(file);
      await followPlugins(await revision.read(file), path.dirname(file));
    }
  };
  const followCommands = async (lines: string, from: string, onlyRunners: boolean): Promise<void> => {
    const text = `${lines}\n${scriptsReached(lines, scripts)}`;
    if (!onlyRunners || startsRunner(text)) await followPlugins(text, from);
    const programs = programsStarted(text).flatMap((name) => FILES_OF_TOOL.get(name) ?? name);
    for (const file of resolve(programs, from)) {
      const script = found.has(file) ? undefined : await revision.read(file);
      if (script === undefined || (onlyRunners && !startsRunner(script))) continue;
      found.add(file);
      await followCommands(script, path.dirname(file), true);
    }
  };

  await followCommands(command.join(' ').replace(/^\S*sh -\w*c /, ''), folder, false);
  const isNear = (file: string): boolean =>
    folder === '' || file.startsWith(`${folder}/`) || path.dirname(file) === '.';
  const settings = revision.files.filter((file) => isRunnerSettings(file) || isSharedSettings(file)).filter(isNear);
  for (const [file, text] of await revision.readAll(settings)) {
    await followPlugins(isSharedSettings(file) ? runnerPart(file, text) : text, path.dirname(file));
    if (file.endsWith('tox.ini')) await followCommands(text, path.dirname(file), true);
  }
  return [...found];
}

/** Of package.json's scripts, only those that the command reaches count. */
function runnerPart(file: string, text: string): string {
  const part = withTestsOf(file, '', text);
  const json = parseJson(part);
  return isRecord(json) ? JSON.stringify({ ...json, scripts: undefined }, undefined, 1) : part;
}
