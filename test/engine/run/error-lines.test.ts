import { expect, test } from 'vitest';
import { LineScanner, printedErrors } from '../../../server/src/engine/run/error-lines';

function scan(text: string, stream: 'stdout' | 'stderr', chunkBytes: number) {
  const scanner = new LineScanner(printedErrors({ command: ['collect.sh'], mayRefuse: true }));
  const bytes = Buffer.from(`starting\n${text}\ndone\n`);
  for (let start = 0; start < bytes.length; start += chunkBytes)
    scanner.write(bytes.subarray(start, start + chunkBytes), stream);
  return scanner.line;
}

test.each([
  "ModuleNotFoundError: No module named 'café'",
  'SyntaxError: invalid syntax',
  'collect.sh: line 3: fleet-query: command not found',
  'collect.sh: 3: fleet-query: not found',
  'collect.sh: 9: Syntax error: "fi" unexpected',
  "OSError: [Errno 30] Read-only file system: '/var/log/fleet.log'",
  'OSError: [Errno 75] Value too large for defined data type',
  'urllib.error.URLError: <urlopen error [Errno -3] Temporary failure in name resolution>',
  'curl: (6) Could not resolve host: fleet.invalid',
  "PermissionError: [Errno 13] Permission denied: 'hosts.txt'",
])('%s is a failure of the surroundings, however it is chunked', (line) => {
  expect(scan(line, 'stderr', 1000)).toBe(line);
  expect(scan(line, 'stderr', 7)).toBeDefined();
});

test.each([
  'PermissionError: writing into the data folder needs --deploy',
  'Permission denied: pass --deploy',
  'read-only mode: pass --deploy to write',
  'collect.py: error: unrecognized arguments: --out x',
  'flag --deploy not found',
])("%s is the collector's own word", (line) => {
  expect(scan(line, 'stderr', 1000)).toBeUndefined();
});

test('on standard output only what the mounts cause counts, since the rest may be collected data', () => {
  expect(scan('alder: Connection refused', 'stdout', 1000)).toBeUndefined();
  expect(scan('cannot create log: Read-only file system', 'stdout', 1000)).toBeDefined();
});
