import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { ChangedFile } from '../../engine/check/check-report';
import { sha256 } from '../../engine/text/digest';
import { bytesAsCharacters, decodeText } from '../../engine/text/encoding';
import { printable } from '../../engine/text/printable';
import { defuseAnnotations } from '../terminal';

/** A patch to read. Control characters other than tabs and line ends are shown escaped. */
export function unifiedDiff({ path, before, after }: ChangedFile): string {
  const patch = patchOf(printable(path), decodeText(before).text, decodeText(after).text);
  return patch.replace(/[^\r\n]+|\r(?!\n)/g, printable);
}

/** A patch for `git apply`, which holds the files' own bytes, whatever their encoding. */
export function exactPatch(changes: readonly ChangedFile[]): Uint8Array {
  const patch = changes
    .map(({ path, before, after }) => {
      const whole = patchOf(path, bytesAsCharacters(before), bytesAsCharacters(after));
      const hunks = whole.indexOf('\n@@ ');
      return bytesAsCharacters(Buffer.from(whole.slice(0, hunks))) + whole.slice(hunks);
    })
    .join('');
  if (defuseAnnotations(patch) === patch) return Buffer.from(patch, 'latin1');
  // A CI log would obey such lines. These two make it pause, and `git apply` passes over them.
  const token = sha256(patch);
  return Buffer.from(`::stop-commands::${token}\n${patch}::${token}::\n`, 'latin1');
}

function patchOf(name: string, before: string, after: string): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, options);
}
