import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { CollectorLanguage } from '../../engine/check/analysis/collector/markers';
import { kindOf } from '../../engine/check/kind';
import { NoInterpreterError } from '../../engine/errors';
import type { ChosenInterpreter } from '../../engine/collector/evidence';
import { INTERPRETER_SOURCES } from '../../engine/collector/interpreter-text';
import { ancestors } from '../../host/files/paths';
import { findProgram } from '../../host/process/programs';
import { projectPath } from '../../host/files/project';
import { isTopOfProject } from '../../host/files/project-top';
import type { InterpreterChoice } from './request';
import type { Collector } from './collector';

interface Script {
  readonly file: string;
  readonly text: string;
  readonly language: CollectorLanguage;
  /** What its entry in the project file names. */
  readonly configured: string | undefined;
}

const VENV_PYTHONS = ['.venv/bin/python', '.venv/bin/python3', '.venv/Scripts/python.exe'];

type Choice = InterpreterChoice & { readonly cwd: string };

export function interpreterOf({ file, text, inspection, settings }: Collector, choice: Choice): ChosenInterpreter {
  return chooseInterpreter({ file, text, language: inspection.language, configured: settings.interpreter }, choice);
}

/** The first choice that is made decides. One that names a missing program is an error, never passed over. */
export function chooseInterpreter(script: Script, choice: Choice): ChosenInterpreter {
  const { cwd } = choice;
  const isPython = script.language === 'python';
  const named = (source: ChosenInterpreter['source'], written: string | undefined): ChosenInterpreter | undefined =>
    written ? located(source, wordsOf(written, cwd), cwd) : undefined;
  const shebang = shebangOf(script.text);
  const interpreter =
    named('setting', choice.runWith ?? (isPython ? choice.interpreter : undefined)) ??
    named('project-file', script.configured) ??
    (isPython ? (named('venv', venvPython(script.file)) ?? named('editor', choice.editorPython)) : undefined) ??
    (shebang.length > 0 ? located('shebang', shebang, cwd) : named('path', defaultProgram(script, cwd)));
  if (interpreter) return interpreter;
  const name = path.basename(script.file);
  throw new NoInterpreterError(
    `Cannot tell what runs ${name}, which has no shebang. Name a program with \`--interpreter\`.`,
  );
}

function located(
  source: ChosenInterpreter['source'],
  [name = '', ...args]: readonly string[],
  cwd: string,
): ChosenInterpreter {
  const program = findProgram(name.startsWith('~') ? projectPath(cwd, name) : name, cwd);
  if (program) return { command: [program, ...args], source };
  throw new NoInterpreterError(
    `Cannot find the interpreter ${name} (from ${INTERPRETER_SOURCES[source]}), or it is not executable.`,
  );
}

/** A path may hold spaces, so the text is split into words only where it names no program as a whole. */
function wordsOf(written: string, cwd: string): string[] {
  return findProgram(written, cwd) ? [written] : written.trim().split(/\s+/);
}

function shebangOf(text: string): string[] {
  const words = /^#!([^\r\n]{1,256})/.exec(text)?.[1]?.match(/\S+/g) ?? [];
  if (path.basename(words[0] ?? '') !== 'env') return words;
  const rest = words.slice(words[1] === '-S' ? 2 : 1);
  // Where `env` does more than search PATH, it stays in the command.
  return /^-|=/.test(rest[0] ?? '') ? [...words.slice(0, 1), ...rest] : rest;
}

/** The search ends at the top of the project, and never takes a `.venv` from further up. */
function venvPython(file: string): string | undefined {
  for (const folder of ancestors(path.dirname(file))) {
    if (folder === homedir() && folder !== path.dirname(file)) break;
    const python = VENV_PYTHONS.map((name) => path.join(folder, name)).find((candidate) => existsSync(candidate));
    if (python || isTopOfProject(folder)) return python;
  }
  return undefined;
}

function defaultProgram({ file, text }: Script, cwd: string): string | undefined {
  const kind = kindOf(file, text);
  if (kind?.language === 'shell') return kind.dialect;
  if (kind?.language !== 'python') return undefined;
  return ['python3', 'python'].find((name) => findProgram(name, cwd)) ?? 'python3';
}
