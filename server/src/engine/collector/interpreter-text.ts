import type { ChosenInterpreter } from './evidence';

export const INTERPRETER_SOURCES: Readonly<Record<ChosenInterpreter['source'], string>> = {
  setting: 'your setting',
  'project-file': 'the project file',
  editor: "the editor's selection",
  venv: "the project's .venv",
  shebang: 'the shebang',
  path: 'PATH',
};

export function interpreterText({ command, source }: ChosenInterpreter): string {
  return `${command.join(' ')} (from ${INTERPRETER_SOURCES[source]})`;
}
