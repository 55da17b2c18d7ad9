import type { Block, Command, CommandOf } from '../../syntax/shell/program/ast';
import { programOf } from '../../syntax/shell/program/lower';
import { blocksOf, findAll, nameOf } from '../../syntax/shell/program/walk';
import { scriptSource } from '../../syntax/shell/source';
import { textOf } from '../../../text/span';
import { isPrinter } from '../context/commands';
import { changeBy, wordsIn, writesFile } from '../context/effects';
import { insertion } from '../../../text/edits';
import { problemAt } from '../context/escape';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { errexitSetBy, readsStatus, statusUseAt } from '../context/status';
import { quote } from '../context/wording';
import type { Fix, Problem, Rule } from '../rule';
import { judgeHeredocs } from './each';

export const maskedFailure: Rule<Script> = {
  id: 'heredoc/masked-failure',
  severity: 'warning',
  summary: 'A script in a heredoc goes on after a failure, and reports success.',
  happens:
    "The shell behind `RUN`, `ssh`, `sudo`, `chroot` or `docker exec` does not inherit `set -e`, and returns its last command's status. `psql` returns 0 after an SQL error.",
  why: 'A failed build or migration looks like a success.',
  remedy: 'Start the body with `set -e`, or give `psql` `-v ON_ERROR_STOP=1`.',
  limits: 'The body must change something, and the caller rely on its status.',
  examples: [
    {
      fileName: 'deploy.sh',
      bad: 'set -e\nssh web1 <<EOF\nmake install\necho done\nEOF\n',
      good: 'set -e\nssh web1 <<EOF\nset -e\nmake install\necho done\nEOF\n',
    },
  ],
  check: (script) => inRunBody(script).concat(judgeHeredocs(script, (site) => inShell(site) ?? inPsql(site))),
};

const CHANGES_DATA = /(?:^|;)[ \t]*(?:create|alter|drop|insert|update|delete|truncate|grant|revoke|\\i|\\copy)\s/im;
/** These hardly fail, or fail when there is nothing to do. */
const MINOR_STEP = /^(?:touch|rmdir|kill|pkill|killall|umount)$/;

function inRunBody({ source }: Script): Problem[] {
  if (!source.isRunBody || source.errexit) return [];
  const step = maskedStep(programOf(source).commands);
  if (!step) return [];
  const start = source.text.startsWith('#!') ? source.text.indexOf('\n') + 1 : 0;
  const fix = lineAtStart(start, source.text.slice(start), 'set -e');
  const message = describe(textOf(source.text, step), 'the build');
  return [{ span: { start: step.start, end: step.end }, message, fixes: [fix], atHostOpener: true }];
}

function inShell(site: Site): Problem | undefined {
  const { kind, elsewhere, command } = site.receiver;
  const isRun = site.script.source.host === 'dockerfile-run';
  if (kind !== 'shell' || !command || !site.isDelimited || (elsewhere === undefined && !isRun)) return undefined;
  if (/(?:sh|SHELL\}?)(?: [-\w]+){0,8} -(?:[a-z]*e|o errexit)/.test(command.words.join(' ')) || !isReliedOn(site))
    return undefined;
  const { text } = site.received;
  const step = maskedStep(programOf(scriptSource(text)).commands);
  if (!step) return undefined;
  const { opener, body } = site.heredoc;
  return problemAt(
    site,
    opener,
    describe(textOf(text, step), 'the caller'),
    lineAtStart(body.start, site.body, 'set -e'),
  );
}

function inPsql(site: Site): Problem | undefined {
  const { kind, program, command } = site.receiver;
  if (kind !== 'interpreter' || program !== 'psql' || !command || !site.isDelimited) return undefined;
  const hidesOptions = command.words.some((word) => /^\$.*(?:@|opts|options|args|flags)/i.test(word));
  if (hidesOptions || site.script.source.text.includes('ON_ERROR_STOP')) return undefined;
  if (!site.holds(CHANGES_DATA) || !isReliedOn(site)) return undefined;
  const { opener, body } = site.heredoc;
  const message =
    'Without `ON_ERROR_STOP`, psql goes on after a failed statement and exits 0, so the caller sees success.';
  return problemAt(site, opener, message, lineAtStart(body.start, site.body, '\\set ON_ERROR_STOP on'));
}

function isReliedOn({ script, heredoc }: Site): boolean {
  const last = heredoc.setting.downstream?.().at(0) ?? heredoc.command;
  return !heredoc.setting.inSubstitution && statusUseAt(script.source, last.start) !== 'ignored';
}

/** The first command that changes something, and whose failure a later command hides. */
function maskedStep(block: Block): Command | undefined {
  const all = findAll(block, 'simple');
  const handlesErrors = (command: CommandOf<'simple'>): boolean => {
    const words = wordsIn(command);
    return errexitSetBy(words) !== undefined || (words[0] === 'trap' && words.includes('ERR'));
  };
  if (all.some(handlesErrors)) return undefined;
  // A bare `exit` keeps the status, and `exit 0` gives it up on purpose.
  const last = block.at(-1);
  const closing = last?.kind === 'simple' ? wordsIn(last).join(' ') : '';
  if (closing === 'exit 0' || closing === 'true') return undefined;
  const steps = closing === 'exit' ? block.slice(0, -1) : block;
  return steps.slice(0, -1).flatMap((step, index) => uncheckedChanges(step, steps[index + 1]))[0];
}

function uncheckedChanges(command: Command, next: Command | undefined): Command[] {
  if (command.kind === 'function' || (next && readsStatus(next))) return [];
  if (
    command.kind === 'chain' &&
    (command.operators.includes('||') || nameOf(command.links.at(-1) ?? command) === 'exit')
  )
    return [];
  if (command.kind === 'simple') {
    const words = wordsIn(command);
    const changes =
      changeBy(words) !== 'none' || (writesFile(command) && words.length > 1 && !isPrinter(words[0] ?? ''));
    return !changes || words.some((word) => MINOR_STEP.test(word)) ? [] : [command];
  }
  const bodies = command.kind === 'if' ? [...command.branches.map(({ body }) => body), command.otherwise] : undefined;
  const blocks = command.kind === 'while' ? [command.body] : (bodies ?? blocksOf(command));
  return blocks.flatMap((block) => block.flatMap((inner, index) => uncheckedChanges(inner, block[index + 1])));
}

function describe(step: string, caller: string): string {
  return `The body has no \`set -e\`, so when ${quote(step)} fails the rest still runs, and ${caller} sees only the last command's status.`;
}

/** The body may hold a step that is allowed to fail, so this is never safe. */
function lineAtStart(offset: number, body: string, line: string): Fix {
  const indent = /^[ \t]*/.exec(body)?.[0] ?? '';
  return { title: `Start the body with ${line}`, safety: 'unsafe', edits: [insertion(offset, `${indent}${line}\n`)] };
}
