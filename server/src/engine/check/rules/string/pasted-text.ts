import { templatesIn, type Template } from '../../syntax/shell/source';
import { contains } from '../../../text/span';
import { problemAt } from '../context/escape';
import { pastesFreeText } from '../context/workflow-values';
import { quote } from '../context/wording';
import type { Rule } from '../rule';
import type { Quotation } from './quotation';

const STEP = 'on: issues\njobs:\n  note:\n    runs-on: ubuntu-latest\n    steps:\n';

export const pastedText: Rule<Quotation> = {
  id: 'string/pasted-text',
  severity: 'warning',
  summary: 'A workflow pastes free text between shell quotes.',
  happens: 'The workflow fills in `${{ }}` before the shell reads the line, so the text is read as shell.',
  why: 'A quote in a changelog ends the string, and a code span in it runs.',
  remedy: 'Put the expression under `env:`, and use that variable.',
  limits:
    'Free text is known by the last word of its name, such as `body`, `notes` or `title`, or by what an earlier step writes.',
  examples: [
    {
      fileName: '.github/workflows/note.yml',
      bad: `${STEP}      - run: echo "\${{ github.event.issue.body }}"\n`,
      good: `${STEP}      - run: echo "$BODY"\n        env:\n          BODY: \${{ github.event.issue.body }}\n`,
    },
  ],
  check(quotation) {
    const { string, expansions, script } = quotation;
    const isInCommand = ({ start }: Template): boolean =>
      expansions.some((expansion) => expansion.kind === 'command' && contains(expansion, start));
    return templatesIn(script.source, string.body)
      .filter((template) => pastesFreeText(template, script.source) && !isInCommand(template))
      .map((template) => {
        const effect = string.isDoubleQuoted
          ? 'a backtick in it runs a command'
          : 'an apostrophe in it ends the string';
        const written = quote(`\${{ ${template.expression.trim()} }}`);
        return problemAt(quotation, template, `${written} is pasted in before the shell reads the line, so ${effect}.`);
      });
  },
};
