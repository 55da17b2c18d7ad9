import type { MaskingPipe } from '../../analysis/exit-codes/use';
import { literalText, nameOf } from '../../syntax/shell/program/walk';
import type { ShellSource } from '../../syntax/shell/source';
import { insertion } from '../../../text/edits';
import { textOf } from '../../../text/span';
import type { Fix } from '../rule';

/** Each makes a script fail that went on before, so none is applied unasked. */
export function pipeFixes(pipe: MaskingPipe): Fix[] {
  const { source, stages, tests } = pipe;
  const span = { start: (stages[0] ?? tests).start, end: (stages.at(-1) ?? tests).end };
  // Text after a heredoc's opener would land in the wrong place.
  if (/<<(?!<)/.test(textOf(source.text, span).replaceAll('<<<', ''))) return [];
  const keepStatus: Fix = hasPipefail(source)
    ? {
        title: 'Turn on `pipefail` for this pipeline',
        safety: 'unsafe',
        edits: [insertion(span.start, '(set -o pipefail; '), insertion(span.end, ')')],
      }
    : {
        title: "Pass the tests' exit code round the pipe, as any `sh` can",
        safety: 'unsafe',
        edits: [
          ...(tests === stages[0]
            ? [insertion(span.start, '(code=$({ { ')]
            : [insertion(span.start, '(code=$({ '), insertion(tests.start, '{ ')]),
          insertion(tests.end, ' 3>&- 4>&- || echo $? >&3; }'),
          insertion(span.end, '; } 3>&1 >&4) && exit "${code:-0}") 4>&1'),
        ],
      };
  return [keepStatus, ...replaceTee(pipe)];
}

/** A script without a shebang may be given to any shell, and dash has no `pipefail`. */
function hasPipefail({ dialect, host, text }: ShellSource): boolean {
  return dialect !== 'sh' && dialect !== 'dash' && (host !== 'script' || text.startsWith('#!'));
}

function replaceTee({ source, stages, tests, isProgram }: MaskingPipe): Fix[] {
  const [first, tee, ...others] = stages;
  if (!isProgram || first !== tests || tests.kind !== 'simple' || tee?.kind !== 'simple' || others.length > 0)
    return [];
  const [, file, ...more] = tee.words;
  const isPlainTee = nameOf(tee) === 'tee' && more.length + tee.redirects.length === 0;
  if (!isPlainTee || !file || literalText(file)?.startsWith('-') || !tests.words[0]) return [];
  return [
    {
      title: 'Run the tests with `gateproof run --log`',
      safety: 'unsafe',
      edits: [
        insertion(tests.words[0].start, `gateproof run --log ${textOf(source.text, file)} -- `),
        { start: tests.end, end: tee.end, text: '' },
      ],
    },
  ];
}
