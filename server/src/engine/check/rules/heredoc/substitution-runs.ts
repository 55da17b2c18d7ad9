import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import type { Problem, Rule } from '../rule';
import { isComment, namesThisScript, printsValue, programOf } from '../context/commands';
import { escapeFix, problemAt, setByScript } from '../context/escape';
import { isProse } from '../context/format';
import { isMeantForGeneratedScript } from '../context/generated-script';
import type { Script } from '../context/script';
import { isTalkedAbout } from '../context/sentences';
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
    "Most substitutions are deliberate. One is reported when it is the target format's own syntax, is quoted in a sentence, or belongs to the generated script's run.",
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
const INSTRUCTIONS =
  /\b(?:examples?|run|add|paste|put|type|try|execute)\b[^\n]{0,80}:[ \t]*\n(?:[ \t]*\n)?(?:[ \t]+\S[^\n]*\n)*[ \t]+[^\n]*$/i;

function judge(site: Site, span: Substitution): Problem | undefined {
  const runs = `The shell runs ${quote(span.code)}`;
  const report = (message: string, safety: 'safe' | 'unsafe'): Problem =>
    problemAt(site, span, message, escapeFix(site, span, safety, setByScript(site)));
  if (site.receiver.kind === 'nobody') return report(`${runs}, although the block reads as a comment.`, 'safe');
  if (isForeignSyntax(site, span) || isQuotedInProse(site, span)) {
    const message = `${runs} as a command, so ${outcome(site, span)} with its output in the gap.`;
    return report(message, mayBeValue(site, span) ? 'unsafe' : 'safe');
  }
  if (!isMeantForGeneratedScript(site, span)) return undefined;
  const message = `${runs} once, now, so ${readerOf(site)} gets today's output instead of the command.`;
  return { ...report(message, 'unsafe'), severity: 'warning' };
}

/** Whether the finding rests on a name that we do not know, or on a line that reads well with the output in it. */
function mayBeValue(site: Site, span: Substitution): boolean {
  const { code } = span;
  const around = site.around(span);
  if ((around.before + around.after).includes('\\$(')) return true;
  if (!isForeignSyntax(site, span)) return !isTalkedAbout(code, around) && !/\beval "?$/.test(around.before);
  if (/^[A-Z\d_]+$/.test(code)) return site.format !== 'make' && site.script.importsNames;
  return site.format === 'make' && /^[a-z][\w-]*$/.test(code);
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

function isQuotedInProse(site: Site, span: Substitution): boolean {
  const { code } = span;
  const around = site.around(span);
  if (!isProse(site.format) && !isComment(around)) return false;
  if (site.script.hasFunction(programOf(code)) || namesThisScript(code)) return false;
  if (/\beval "?$/.test(around.before)) return true;
  if (isShownAsCode(site, span)) return true;
  if (isTalkedAbout(code, around))
    return !printsValue(code) || /^ (?:to|for|in|instead|when|if|gives|prints|returns|expands)\b/.test(around.after);
  // What is left is a command line shown to the reader. Values that help to type it, such as an address, are fine.
  if (printsValue(code) && !/^(?:pgrep|pidof) |\.pid\b/.test(code)) return false;
  const isCommandLine =
    /(?:^\s*(?:\$ )?|\b(?:run|use|try|with|example):? )(?:export \w+=|cd |source |kill |docker |sudo )[^#]*$/i.test(
      around.before,
    );
  return (
    isCommandLine &&
    (/^\s*\$ |\b(?:run|use|try|with|example)\b/i.test(around.before) ||
      INSTRUCTIONS.test(site.leadUpTo(span)) ||
      site.format === 'markdown')
  );
}

/** A value for the reader needs no shell quotes around it, and no `echo` before it. */
function isShownAsCode(site: Site, span: Substitution): boolean {
  const { before } = site.around(span);
  if (/\\`echo "?$/.test(before)) return true;
  if (!/^\s*(?:\$ )?[a-z.][\w./-]*(?: .*)?[ =]"$/.test(before) || /^\s*pwd\s*$/.test(span.code)) return false;
  const leadUp = site.leadUpTo(span);
  return INSTRUCTIONS.test(leadUp) || /\\`\\`\\`(?:ba)?sh\n[^`]*$/.test(leadUp);
}
