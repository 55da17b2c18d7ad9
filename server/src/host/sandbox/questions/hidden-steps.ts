import path from 'node:path';
import type { SandboxFault } from '../../../engine/run/effects';
import { CANNOT_START } from '../../../engine/run/error-lines';
import { isIgnoredStep, mayHideErrors, quietPrograms } from '../../../engine/run/ignored-steps';
import { inBackticks } from '../../../engine/text/printable';
import { statIfPresent } from '../../files/paths';
import { findProgram } from '../../process/programs';
import { programOf, stringsIn, type CallReader, type TracedProcess } from '../strace';
import type { Comparison } from './question';

/** The code of a fault that a run with its writes traced confirms or clears. */
export const HIDDEN_ERROR = 'HIDDEN_ERROR';

const NOT_FOUND = /([^\s:]+): (?:command )?not found$/;
const INTERPRETER = /^(?:python[\d.]*|node|perl|ruby|(?:ba|da)?sh)$/;
const LONGEST_TEXT = 64 * 1024;
const MOST_NAMES = 100;

/** Steps that never started, and whose errors nobody saw. Writes are too frequent to trace without a suspicion. */
export function watchHiddenSteps(reader: CallReader, tracesWrites: boolean): Comparison {
  const started = new Set<string>();
  const unstarted = new Map<string, { isByPath: boolean; error: string; process: TracedProcess }>();
  const errors = new Map<TracedProcess, string>();
  const failedScripts = new Set<string>();
  let missedProgram = false;

  reader.on(['execve'], ({ args, error, process, cwd }) => {
    const [file = '', called = ''] = stringsIn(args);
    const name = path.basename(file);
    if (!error) started.add(name);
    else if (error === 'ENOENT' || (error === 'EACCES' && statIfPresent(path.resolve(cwd, file))?.isFile()))
      unstarted.set(name, { isByPath: called.includes('/'), error, process });
  });
  reader.on(['write'], ({ args, process }) => {
    if (!args.startsWith('2<')) return;
    const text = errors.get(process) ?? '';
    if (text.length < LONGEST_TEXT) errors.set(process, text + (stringsIn(args).at(-1) ?? ''));
  });
  reader.onExit((process) => {
    missedProgram ||= process.exitCode === 127;
    const script = process.exitCode === 0 ? undefined : scriptOf(process);
    if (script) failedScripts.add(script);
  });

  return ({ opened, mayRepeat }) => {
    const scripts = opened.scripts();
    for (const [name, { isByPath, error, process }] of [...unstarted].slice(0, MOST_NAMES)) {
      const failure = isByPath && [126, 127].includes(process.exitCode ?? 0) ? 'path' : 'direct';
      if (!started.has(name) && isIgnoredStep(scripts, name, failure))
        return unfinished(`Its step \`${name}\` ${error === 'EACCES' ? 'is not executable' : 'was not found'}.`);
    }
    const told = [...errors].flatMap(([process, text]) =>
      text
        .split('\n')
        .filter((line) => CANNOT_START.some((pattern) => pattern.test(line)))
        .map(
          (line) => [NOT_FOUND.exec(line)?.[1] ?? (process.exitCode ? scriptOf(process) : undefined), line] as const,
        ),
    );
    for (const [name, line] of [...new Map(told)].slice(0, MOST_NAMES)) {
      if (name && isIgnoredStep(scripts, name, 'shell'))
        return unfinished(`Its step \`${name}\` did not start: ${inBackticks(line.trim())}.`);
    }
    if (tracesWrites || !mayRepeat || !mayHideErrors(scripts)) return [];
    const absent = quietPrograms(scripts).filter((name) => !started.has(name));
    const doubted = [...failedScripts, ...absent.slice(0, MOST_NAMES).filter((name) => !findProgram(name, '/'))];
    const isSuspected =
      missedProgram || doubted.slice(0, MOST_NAMES).some((name) => isIgnoredStep(scripts, name, 'shell'));
    return isSuspected ? [{ code: HIDDEN_ERROR, detail: 'A step may have failed with its errors hidden.' }] : [];
  };
}

/** The file or module that an interpreter runs. Code on the command line is mostly a check, such as `import yaml`. */
function scriptOf(process: TracedProcess): string | undefined {
  const words = process.command.slice(1);
  const at = words.findIndex((word) => !word.startsWith('-'));
  if (!INTERPRETER.test(programOf(process)) || at < 0 || /^-\w*[cepE]$|^--eval/.test(words[at - 1] ?? ''))
    return undefined;
  return path.basename(words[at] ?? '');
}

function unfinished(detail: string): SandboxFault[] {
  return [{ code: 'NOT_STARTED', kind: 'unfinished', detail }];
}
