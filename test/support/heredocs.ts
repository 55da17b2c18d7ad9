import { spawnSync } from 'node:child_process';
import { checkShell } from '../../server/src/engine/check/rules/shell';
import { scriptSource, type ShellSource } from '../../server/src/engine/check/syntax/shell/source';
import { LineIndex } from '../../server/src/engine/text/lines';

/** A source whose dialect follows its shebang. */
export function sourceOf(text: string, overrides: Partial<ShellSource> = {}) {
  const dialect = /^#!.*\b(sh|dash|ksh|zsh|bats)\n/.exec(text)?.[1] as ShellSource['dialect'] | undefined;
  return { ...scriptSource(text, dialect), ...overrides };
}

/** The errors and warnings, as `rule:line`. */
export function reported(text: string, overrides: Partial<ShellSource> = {}) {
  const lines = new LineIndex(text);
  return checkShell(sourceOf(text, overrides))
    .findings.filter(({ severity }) => severity !== 'info')
    .map(({ rule, span }) => `${rule.replace('heredoc/', '')}:${lines.lineOf(span.start)}`);
}

export function runShell(script: string, cwd: string, shell = 'bash') {
  const env = { PATH: process.env.PATH, HOME: cwd, LC_ALL: 'C.UTF-8' };
  return spawnSync(shell, ['-c', script], { cwd, env, encoding: 'utf8', input: '', timeout: 60_000 });
}
