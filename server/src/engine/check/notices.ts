import type { ReasonDoc } from '../reason-doc';

export const NOT_ANALYSED: ReasonDoc = {
  id: 'not-analysed',
  meaning: 'Part of the file could not be analysed, so it may hold faults that are not reported.',
  why: 'A syntax error can hide later heredocs, and a file past a limit is not read at all. Few findings there do not mean a clean file.',
  remedy: 'Mend the syntax error, or list the file under `exclude` in `gateproof.json`.',
  example: 'echo "an open quote\ncat <<EOF\nRun `tool sync` first.\nEOF',
};

export const BAD_PROJECT_FILE: ReasonDoc = {
  id: 'bad-project-file',
  meaning: '`gateproof.json` is not valid.',
  why: 'A misspelt key or rule id would silently change what is checked. The command stops, and the editor keeps the last good settings.',
  remedy: 'Mend the line that the message names.',
  example: '{ "rules": { "heredoc/unterminted": "off" } }',
};
