import type { Expansion } from '../../syntax/shell/heredocs/heredoc';
import { oncePerSource } from '../../syntax/shell/source';
import type { Problem, Rule } from '../rule';
import { escapeFix, problemAt, setByScript } from '../context/escape';
import { scriptOf, type Script } from '../context/script';
import type { Site } from '../context/site';
import { quote, readerOf } from '../context/wording';
import { judgeExpansions } from './each';

export const badSubstitution: Rule<Script> = {
  id: 'heredoc/bad-substitution',
  severity: 'error',
  summary: "Another language's `${...}` is not valid shell, so the command fails.",
  happens:
    'The shell cannot expand `${{ github.sha }}`, `${var.region}` or an unclosed `$(`. It skips the command, but has already emptied its target file.',
  why: '`bash -n` accepts the script, and without `set -e` it carries on with an empty file.',
  remedy: "Write `\\${...}`, or `<<'EOF'` if nothing in the body should expand.",
  limits: "Templates, and a workflow's own `${{ }}`, are not reported. In zsh and ksh only plainly foreign forms are.",
  examples: [
    {
      fileName: 'bucket.sh',
      bad: 'cat > main.tf <<EOF\nbucket = "logs-${var.region}"\nEOF\n',
      good: 'cat > main.tf <<EOF\nbucket = "logs-\\${var.region}"\nEOF\n',
    },
  ],
  check: (script) =>
    judgeExpansions(script, (site, span) =>
      span.kind === 'malformed' && !isFilledInFirst(script.source) ? report(site, span) : undefined,
    ),
};

/** The script's own code would fail on such a placeholder, so the whole file must be a template. */
const isFilledInFirst = oncePerSource((source) =>
  /^[^#'\n]*(?<!\\)\$\{\w+[.(]\w/m.test(source.dialect === 'ksh' || source.typedByAgent ? '' : scriptOf(source).code),
);

function report(site: Site, expansion: Expansion): Problem {
  const { start } = expansion;
  const [firstLine = ''] = site.textOf({ start, end: Math.min(expansion.end + 1, start + 400) }).split('\n', 1);
  const length = firstLine.startsWith('${{') ? firstLine.length : Math.min(firstLine.length, expansion.end - start);
  const span = { start, end: start + length };
  const effect = site.receiver.file === undefined ? 'the command does not run' : `${readerOf(site)} is left empty`;
  const message = `The shell cannot expand ${quote(site.textOf(span))}, so it fails and ${effect}.`;
  const fix = escapeFix(site, span, (name) => !firstLine.startsWith(`\${${name}`) && setByScript(site)(name));
  return problemAt(site, span, message, fix);
}
