import path from 'node:path';
import type { Change } from '../../engine/run/effects';
import { extentOf, isFolder } from '../../engine/run/change-text';
import { plural, printable, printableLines, type Paint, type Tone } from '../terminal';
import { briefOrigin } from './origin';

type ShownChange = Change & { readonly inside?: readonly Change[] };

interface Limits {
  readonly changes: number;
  readonly diffs: number;
}

const DIFF_LINES = 10;
const NAMES_INSIDE = 3;
const WIDEST_NAME = 40;
const LABELS = { mode: 'chmod' } as const;
const TONES: Readonly<Record<string, Tone>> = { created: 'good', '+': 'good', removed: 'bad', '-': 'bad' };

/** Changes grouped by folder, as `git status` would list them. It takes paths as they are to be shown. */
export function changeLines(
  changes: readonly ShownChange[],
  paint: Paint,
  most: Limits = { changes: 30, diffs: 3 },
): string[] {
  const groups = new Map<string, ShownChange[]>();
  for (const change of changes) {
    const folder = path.posix.dirname(change.path);
    if (!groups.get(folder)?.push(change)) groups.set(folder, [change]);
  }
  // Each folder gets its share, so that one with many changes does not hide the others.
  const folders = [...groups].slice(0, most.changes);
  const share = changes.length <= most.changes ? Infinity : Math.floor(most.changes / folders.length);
  const shown = folders.flatMap(([, members]) => members.slice(0, share));
  const withDiff = new Set(shown.filter(({ diff, kind }) => diff && kind !== 'removed').slice(0, most.diffs));
  const widthOf = (text: (change: Change) => string): number => Math.max(...shown.map((each) => text(each).length));
  const [nameWidth, extentWidth] = [Math.min(widthOf(nameOf), WIDEST_NAME), widthOf(extentOf)];

  const linesOf = (change: ShownChange): string[] => {
    const { kind, diff = '', noDiff } = change;
    const label = paint(TONES[kind] ?? 'undecided', (kind === 'mode' ? LABELS.mode : kind).padEnd(8));
    const origin = printable(briefOrigin(change));
    const facts = paint('quiet', `${extentOf(change).padEnd(extentWidth)}  ${origin && `by ${origin}`}`.trimEnd());
    const below = withDiff.has(change) ? diffLines(diff, paint) : namesInside(change, paint);
    if (noDiff && kind === 'modified') below.push(paint('quiet', `no diff, since ${noDiff}`));
    return [`  ${label}  ${nameOf(change).padEnd(nameWidth)}  ${facts}`, ...below.map((line) => `    ${line}`)];
  };
  const hidden = [...groups.values()].slice(most.changes);
  return [
    ...folders.flatMap(([folder, members]) => [
      paint('strong', printable(folder.endsWith('/') ? folder : `${folder}/`)),
      ...members.slice(0, share).flatMap(linesOf),
      ...(members.length > share ? [paint('quiet', `  … and ${members.length - share} more`)] : []),
    ]),
    ...(hidden.length > 0
      ? [paint('quiet', `… and ${hidden.flat().length} more in ${plural(hidden.length, 'other folder')}`)]
      : []),
  ];
}

function nameOf(change: Change): string {
  const name = path.posix.basename(change.path) + (isFolder(change) ? '/' : '');
  if (change.from === undefined) return printable(name);
  const isSameFolder = path.posix.dirname(change.from) === path.posix.dirname(change.path);
  return printable(`${isSameFolder ? path.posix.basename(change.from) : change.from} → ${name}`);
}

function diffLines(diff: string, paint: Paint): string[] {
  const lines = printableLines(diff).filter((line) => !/^(?:\\ No newline|@@ -1,0 )/.test(line));
  const shown = lines.slice(0, DIFF_LINES).map((line) => paint(TONES[line.charAt(0)] ?? 'quiet', line));
  return lines.length > DIFF_LINES ? [...shown, paint('quiet', '…')] : shown;
}

function namesInside({ path: folder, inside = [], held = [], entries = 0 }: ShownChange, paint: Paint): string[] {
  const files = [
    ...held,
    ...inside.filter((change) => !isFolder(change)).map((file) => file.path.slice(folder.length + 1)),
  ];
  const names = files.slice(0, NAMES_INSIDE).map(printable);
  const hasMore = files.length > NAMES_INSIDE || (held.length > 0 && entries > held.length);
  return names.length > 0 ? [paint('quiet', `holds ${names.join(', ')}${hasMore ? ', …' : ''}`)] : [];
}
