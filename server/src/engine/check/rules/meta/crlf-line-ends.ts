import { lineAround } from '../../../text/span';
import type { Rule } from '../rule';

/** `start` is where the shell begins in a file with CRLF line ends, if a shell gets them. */
export const crlfLineEnds: Rule<{ readonly text: string; readonly start: number | undefined }> = {
  id: 'meta/crlf-line-ends',
  severity: 'info',
  summary: "A shell script or a Dockerfile's heredoc has CRLF line ends, and was checked as if it had LF.",
  happens: 'A shell that is given this very file keeps each carriage return as part of the last word on its line.',
  why: 'CRLF throughout is usually the doing of a Windows checkout, so the findings describe the file as committed.',
  remedy:
    'Nothing, if the file is stored with LF. Otherwise convert it, and add `*.sh text eol=lf` to `.gitattributes`.',
  limits: 'A file with mixed line ends is read byte for byte, as the shell reads it.',
  examples: [{ fileName: 'hello.sh', bad: 'echo hello\r\n', good: 'echo hello\n' }],
  check: ({ text, start }) => {
    if (start === undefined) return [];
    const message =
      start === 0
        ? 'This script has CRLF line ends. It was checked as if it had LF.'
        : 'Docker keeps the CRLF line ends of this body, and a shell fails on them. It was checked as if it had LF.';
    return [{ span: lineAround(text, start), message }];
  },
};
