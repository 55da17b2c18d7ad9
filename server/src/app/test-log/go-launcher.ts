import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { ReadFile } from '../../engine/run/command-steps';
import { findProgram } from '../../host/process/programs';
import { withVerboseVariables } from '../../host/process/verbose-runners';
import { readerIn } from './folder-reader';

/** Lends `work` the variables under which a command's runners show their skips, and the folders that those name. */
export async function withSkipsShown<Result>(
  start: { readonly command: readonly string[]; readonly cwd: string },
  work: (variables: Record<string, string>, folders: readonly string[]) => Promise<Result>,
): Promise<Result> {
  const read = readerIn(start.cwd);
  const go = await goWithOwnFlags(start.command, start.cwd, (name) => Promise.resolve(read(name)));
  return withVerboseVariables(start, (variables, folders) => {
    const PATH = go && folders[0] && withGoLauncher(go, folders[0], process.env['PATH']);
    return work({ ...variables, ...(PATH && { PATH }) }, folders);
  });
}

/** The `go` program, if the command or a script of it sets GOFLAGS, which outranks all that we can set beforehand. */
export async function goWithOwnFlags(
  command: readonly string[],
  cwd: string,
  read: ReadFile,
): Promise<string | undefined> {
  const go = process.platform === 'win32' ? undefined : findProgram('go', cwd);
  // Other commands are spared loading the shell parser.
  if (!go || !(/(?:make|just|sh)$/.test(command[0] ?? '') || (await read('go.mod')))) return undefined;
  const { commandSteps } = await import('../../engine/run/command-steps');
  const texts = [command.join(' ')];
  await commandSteps(command, async (file) => {
    const text = await read(file);
    texts.push(text);
    return text;
  });
  return texts.some((text) => /\bGOFLAGS *[:?+]{0,2}=/.test(text)) ? go : undefined;
}

/** Writes a `go` into `folder` that adds the flag to a script's GOFLAGS, and gives the PATH that finds it first. */
export function withGoLauncher(go: string, folder: string, searched = ''): string {
  const script = [
    '#!/bin/sh',
    'case " $* " in *" test "*) [ -z "$GOFLAGS" ] || export GOFLAGS="$GOFLAGS -test.v" ;; esac',
    `exec '${go.replaceAll("'", String.raw`'\''`)}' "$@"`,
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'go'), `${script.join('\n')}\n`, { mode: 0o755 });
  return `${folder}${path.delimiter}${searched}`;
}
