import { Buffer, isUtf8 } from 'node:buffer';
import { relative } from 'node:path/posix';
import { structuredPatch } from 'diff';
import { printable } from '../text/printable';
import type { Change, FileState } from '../run/effects';
import { isFolder } from '../run/change-text';
import type { TextSource } from '../run/kept-texts';
import { maskBothSides } from '../run/mask/file-text';

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;
const MOST_EDITS = 2000;

/**
 * The changes of text files as a patch for `git apply` or `patch -p1`. It takes every path, also those inside a whole
 * folder. Whatever it cannot carry is named in a comment.
 */
export function patchOf(changes: readonly Change[], cwd: string, source: TextSource): Uint8Array {
  const listed = changes.filter(({ kind }) => kind !== 'touched');
  const isInCwd = listed.every(({ path, from = path }) => path.startsWith(`${cwd}/`) && from.startsWith(`${cwd}/`));
  const name = (file: string): string => relative(isInCwd ? cwd : '/', file);
  const sections = listed.map((change) => sectionOf(change, name, source));
  const comments = [
    ...(isInCwd
      ? []
      : ['Some files lie outside the working folder, so paths start at /. Apply it with: patch -p1 -d /']),
    ...sections.flatMap((section) => section.comments ?? []),
  ];
  const preamble = comments.map((line) => `# ${printable(line)}\n`).join('');
  return Buffer.concat([Buffer.from(preamble), ...sections.flatMap(({ patch }) => patch ?? [])]);
}

interface Section {
  readonly patch?: Buffer;
  readonly comments?: readonly string[];
}

function sectionOf(
  change: Change,
  name: (file: string) => string,
  { contents, mask, whyPrivate }: TextSource,
): Section {
  const { path, kind, from = path, before, after } = change;
  const leftOut = (why: string, more: readonly string[] = []): Section => ({
    comments: [`Left out, since ${why}: ${name(path)} (${kind})`, ...more],
  });
  if (isFolder(change) && change.entries !== 0 && (kind === 'created' || kind === 'removed')) return {};
  if ([before, after].some((side) => side && side.type !== 'file')) return leftOut('it is no plain file');
  if (name(path).split('/').includes('.git')) return leftOut("it is git's own");

  const [oldName, newName] = [quotedName(`a/${name(from)}`), quotedName(`b/${name(path)}`)];
  const header = [`diff --git ${oldName} ${newName}`, ...modeLines(before, after)];
  const lines = (all: readonly string[], encoding: BufferEncoding = 'utf8'): Buffer =>
    Buffer.from(all.map((line) => `${line}\n`).join(''), encoding);
  if (kind === 'mode') return header.length > 1 ? { patch: lines(header) } : leftOut('a patch has no such permissions');
  if (kind === 'renamed') {
    return {
      patch: lines([...header, `rename from ${quotedName(name(from))}`, `rename to ${quotedName(name(path))}`]),
    };
  }

  const secret = whyPrivate(change);
  if (secret) return leftOut(secret);
  if (Math.max(before?.bytes ?? 0, after?.bytes ?? 0) > LARGEST_FILE_BYTES) return leftOut('it is too large');
  const [old, current] = (['before', 'after'] as const).map((side) =>
    change[side] ? contents(change, side) : Buffer.of(),
  );
  if (!old || !current) return leftOut('it cannot be read');
  if (old.includes(0) || current.includes(0)) return leftOut('it is not text');
  const encoding = isUtf8(old) && isUtf8(current) ? 'utf8' : 'latin1';
  const texts = { before: Buffer.from(old).toString(encoding), after: Buffer.from(current).toString(encoding) };
  const hunks = hunksOf(texts);
  const masked = maskBothSides(path, texts, mask);
  const shown = masked.before === texts.before && masked.after === texts.after ? hunks : hunksOf(masked);
  // Applied, a masked line would overwrite the secret.
  if (shown.join('\n') !== hunks.join('\n')) return leftOut('it holds a secret', shown);
  const sides = [`--- ${before ? withEnd(oldName) : '/dev/null'}`, `+++ ${after ? withEnd(newName) : '/dev/null'}`];
  // Without this line, `patch` takes the removal of an empty file for a reversed patch.
  const index = hunks.length === 0 && !after ? ['index e69de29..0000000'] : [];
  return {
    patch: Buffer.concat([lines([...header, ...index, ...(hunks.length > 0 ? sides : [])]), lines(hunks, encoding)]),
  };
}

function modeLines(before: FileState | undefined, after: FileState | undefined): string[] {
  const [old, current] = [before, after].map((side) => side && (side.mode & 0o100 ? '100755' : '100644'));
  if (!old || !current) return [old ? `deleted file mode ${old}` : `new file mode ${current}`];
  return old === current ? [] : [`old mode ${old}`, `new mode ${current}`];
}

function hunksOf({ before, after }: { readonly before: string; readonly after: string }): string[] {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  const hunks = patch?.hunks ?? (before === after ? [] : [replacement(before, after)]);
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
}

/** One hunk that replaces every line, for texts too unlike to compare quickly. */
function replacement(before: string, after: string): ReturnType<typeof structuredPatch>['hunks'][number] {
  const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));
  const marked = (sign: string, text: string): string[] => [
    ...linesOf(text).map((line) => sign + line),
    ...(text === '' || text.endsWith('\n') ? [] : ['\\ No newline at end of file']),
  ];
  const lines = [...marked('-', before), ...marked('+', after)];
  return { oldStart: 1, oldLines: linesOf(before).length, newStart: 1, newLines: linesOf(after).length, lines };
}

function quotedName(name: string): string {
  const escaped = name.replace(/["\\]/g, '\\$&').replace(/[\0-\x1f\x7f]/g, (character) => {
    return `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  });
  return escaped === name && !name.includes(' ') ? name : `"${escaped}"`;
}

function withEnd(name: string): string {
  return name.includes(' ') ? `${name}\t` : name;
}
