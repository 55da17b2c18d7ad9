import { lineAround } from '../../../text/span';
import type { Rule } from '../rule';

export const utf16Script: Rule<{ readonly text: string; readonly isUtf16Script: boolean }> = {
  id: 'meta/utf16-script',
  severity: 'error',
  summary: 'A shell script is saved as UTF-16, which bash cannot run.',
  happens: 'Bash says "cannot execute binary file", and runs none of it.',
  why: 'Windows PowerShell saves text that way with `>`, and an editor shows nothing amiss.',
  remedy: 'Save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`.',
  limits: 'Only a file on disk or on standard input has an encoding; the text in an editor has none.',
  examples: [],
  check: ({ text, isUtf16Script }) =>
    isUtf16Script
      ? [
          {
            span: lineAround(text, 0),
            message: 'This script is saved as UTF-16, so bash cannot run it. Save it as UTF-8.',
          },
        ]
      : [],
};
