import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { ChangedFile } from '../../engine/document/check-report';
import { printable } from '../../engine/text/printable';

/** A patch for `git apply`. Control characters other than tabs and line ends are shown escaped. */
export function unifiedDiff({ path, before, after }: ChangedFile): string {
  const name = printable(path);
  const patch = createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return patch.replace(/[^\r\n]+|\r(?!\n)/g, printable);
}
