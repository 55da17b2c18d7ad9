import { isParameter } from '../../syntax/shell/heredocs/facts';
import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import { isComment, namesIn, programOf } from './commands';
import { definitionsIn } from './definitions';
import { isAmbient } from './environment';
import { isPipelineFile } from './format';
import type { Site } from './site';
import { words } from '../../syntax/shell/words';

/** What these print is stale by the time that a generated script runs. */
const PRINTS_THE_MOMENT = words(
  'date mktemp uptime df du free ps pgrep pidof who ls find wc tail curl docker systemctl',
);
const READS_THE_MOMENT = /^\s*(?:git (?:diff|status|ls-files|branch)\b|cat \S*(?:\.pid\b|\/proc\/|\/sys\/))/;
const RECORDS_THE_WRITING =
  /generat|creat|built|build|install|written|deployed|release|version|revision|baked|frozen|fixed|pinned/i;
const SHEBANG = /^\s{0,40}#!/;
const CONDITION = /(?:^|[;&|]|\bif|\belif|\bwhile|\buntil)\s*(?:\[\[?|test|case|kill) /;

/** Whether a substitution in a script that is being written out should run when that script does. */
export function isMeantForGeneratedScript(site: Site, substitution: Substitution): boolean {
  const { format, script, receiver } = site;
  const holdsCommands = ['shell', 'crontab', 'dockerfile', 'systemd'].includes(format) || isPipelineFile(receiver.file);
  if (receiver.kind === 'shell' || !holdsCommands) return false;
  const { code } = substitution;
  const around = site.around(substitution);
  const program = programOf(code);
  if (isComment(around) || script.hasFunction(program)) return false;

  // A substitution that sets its own names is a small program that writes part of the body.
  const own = definitionsIn(code, 'shell');
  const names = namesIn(code).filter((name) => !own.has(name));
  const isTheBodys = (name: string): boolean =>
    site.defines(name) && !isAmbient(name, script.source.dialect) && !script.knows(name);
  if (names.some(isTheBodys) || /\\\$/.test(code)) return true;
  if (/\beval "?$|^\s*(?:alias \S+=|(?:export )?PS1=|trap )'[^']*$/.test(around.before)) return true;
  const comment = site.commentAbove(substitution);
  // An author who escapes other substitutions knows the difference.
  if (site.escapesSubstitutions) return CONDITION.test(around.before) && !around.before.includes('\\$');

  if (names.includes('0') || names.includes('BASH_SOURCE')) {
    const makesAbsolute = /\b(?:pwd|realpath|readlink)\b/.test(code);
    return !(makesAbsolute && site.escapedDollars.size > 0) && !RECORDS_THE_WRITING.test(around.before);
  }
  if (names.some(isParameter) && format === 'shell' && site.escapedDollars.size === 0) {
    const { used, mostPassed } = script.argumentsOf(site.heredoc.setting.functionName);
    if (!mostPassed && !names.some((name) => used.has(name))) return true;
  }
  if (format === 'shell' && CONDITION.test(around.before)) return !around.before.includes('\\$');
  if (format === 'dockerfile')
    return /^\s*RUN /.test(around.before) && /^(?:nproc|uname|lsb_release|dpkg)$/.test(program);
  // A file of settings with no shebang, or an old-style value after `=`, records a value on purpose.
  if (/=["']?$/.test(around.before) && (substitution.backticks || (format === 'shell' && !site.holds(SHEBANG))))
    return false;
  const isOfTheMoment = PRINTS_THE_MOMENT.has(program) || READS_THE_MOMENT.test(code.slice(0, 200));
  const isRecord = RECORDS_THE_WRITING.test(around.before) || /\b(?:baked?|frozen|freeze|pin|record)/i.test(comment);
  return isOfTheMoment && !isRecord;
}
