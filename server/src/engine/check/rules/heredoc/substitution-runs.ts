import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import type { Problem, Rule } from '../rule';
import { isComment, namesThisScript, printsValue, programOf } from '../context/commands';
import { escapeFix, problemAt, setByScript } from '../context/escape';
import { isProse } from '../context/format';
import { isMeantForGeneratedScript } from '../context/generated-script';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { outcome, quote, readerOf } from '../context/wording';
import { judgeExpansions } from './each';

export const substitutionRuns: Rule<Script> = {
  id: 'heredoc/substitution-runs',
  severity: 'error',
  summary: 'A `$(...)` that is meant as text, or for the generated file, runs now.',
  happens:
    'The shell runs the command while it builds the body. The reader gets its output, often nothing, instead of the `$(...)`.',
  why: "A Makefile loses its `$(CC)`, and a generated script keeps today's value for ever. A block disabled with `: <<END` still runs its substitutions.",
  remedy: "Write `\\$(...)`, or `<<'EOF'` if nothing in the body should expand.",
  limits:
    "Most substitutions are deliberate. One is reported when it is the target format's own syntax, is part of a command shown to the reader, or belongs to the generated script's run. The words round it never decide.",
  examples: [
    {
      fileName: 'scaffold.sh',
      bad: 'cat > Makefile <<EOF\napp: app.c\n\t$(CC) -o app app.c\nEOF\n',
      good: 'cat > Makefile <<EOF\napp: app.c\n\t\\$(CC) -o app app.c\nEOF\n',
    },
  ],
  check: (script) =>
    judgeExpansions(script, (site, span) =>
      span.kind === 'command' && !span.backticks ? judge(site, span) : undefined,
    ),
};

const MAKE_FUNCTION =
  /^(?:shell|wildcard|patsubst|subst|addprefix|addsuffix|notdir|foreach|call|filter|filter-out|abspath|firstword|strip|error|warning|info) /;
/** `$(CC)` in make, `$(POD_NAME)` in Kubernetes, `$(Build.Id)` in Azure Pipelines, `$(Get-Date)` in PowerShell. */
const FOREIGN_REFERENCE = /^(?:[A-Z][A-Z\d_]+(?::\S*=\S*)?$|[A-Z]\w+(?:\.[A-Z]\w+)+$|[A-Z][a-z]+-[A-Z]\w+|[@<^][DF]$)/;
const JQUERY_ARGUMENT = /^\s*(?:(?:document|window|this)(?:\.\w+)?\s*$|function\b|\(\) ?=>|["'][#.<[\w][^$]*["']\s*$)/;

function judge(site: Site, span: Substitution): Problem | undefined {
  const runs = `The shell runs ${quote(span.code)}`;
  const report = (message: string): Problem => problemAt(site, span, message, escapeFix(site, span, setByScript(site)));
  if (site.receiver.kind === 'nobody') return report(`${runs}, although the block reads as a comment.`);
  if (isForeignSyntax(site, span) || isShownAsCode(site, span)) {
    return report(`${runs} as a command, so ${outcome(site, span)} with its output in the gap.`);
  }
  if (!isMeantForGeneratedScript(site, span)) return undefined;
  const message = `${runs} once, now, so ${readerOf(site)} gets today's output instead of the command.`;
  return { ...report(message), severity: 'warning' };
}

function isForeignSyntax(site: Site, span: Substitution): boolean {
  const code = span.code.slice(0, 200);
  if (/^\s*(?:\.\.\.|…|command|cmd)?\s*$/.test(code)) return true;
  if (site.script.hasFunction(programOf(code))) return false;
  if (FOREIGN_REFERENCE.test(code)) return true;
  switch (site.format) {
    case 'make':
      return MAKE_FUNCTION.test(code) || (/^[\w.:%=-]+$/.test(code) && !printsValue(code));
    case 'javascript':
    case 'html':
    case 'php':
      return JQUERY_ARGUMENT.test(code) || (/^\.\w+\(/.test(site.around(span).after) && /^[\w.]+$/.test(code));
    case 'powershell':
      return code.startsWith('$');
    default:
      return /^(?:NF ?- ?\d|\w ?[+-] ?\d)$/.test(code);
  }
}

/** Whether it is part of a command for the reader to type. A mere value needs no `eval`, and no shell quotes. */
function isShownAsCode(site: Site, span: Substitution): boolean {
  const { code } = span;
  const around = site.around(span);
  if (!isProse(site.format) && !isComment(around)) return false;
  if (site.script.hasFunction(programOf(code)) || namesThisScript(code)) return false;
  if (/(?:\beval|\\`echo) "?$/.test(around.before)) return true;
  const isQuotedWord = /^\s*(?:\$ )?[a-z.][\w./-]*(?: .*)?[ =]"$/.test(around.before) && code.trim() !== 'pwd';
  return isQuotedWord && /\\`\\`\\`(?:ba)?sh\n[^`]*$/.test(site.leadUpTo(span));
}
