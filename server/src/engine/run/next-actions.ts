import { basename, dirname, extname, join } from 'node:path/posix';
import { commandLine } from './command-line';
import type { Change, NextAction } from './effects';
import { randomParts } from './mask/recognise';
import { UNKNOWN_SERVICE, type OutsideEffects } from './outside';

/** For a created path, the name that a second run gave it. */
export type OtherNames = ReadonlyMap<string, string>;

const MOST_GLOBS = 8;
/** More changes than this in one folder get a glob for each kind of file. */
const MOST_IN_FOLDER = 3;
/** A date, a time, a counter, a process id or a hash. */
const VARYING_PART =
  /(?<![A-Za-z\d])(?:[\da-f]{8,}|(?=[a-f]*\d)[\da-f]{6,7})(?![A-Za-z\d])|(?:(?<![A-Za-z\d])\d{2,}|\d{4,})(?:[-_:.T]?\d+)*Z?|(?<=[._ -])\d(?![A-Za-z\d])/g;
const DAY_OR_MONTH =
  /(?<![A-Za-z])(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?![A-Za-z])/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** What `mktemp` and its like append. */
const TEMPORARY_NAME =
  /(?<=^\.?tmp[._-]?)\w{6,10}(?=\.|$)|(?<=[._-])(?=[a-z\d]*[A-Z])(?=\w+[A-Z\d])\w{6,10}(?=\.|$)|(?<=[._-])(?=\w*\d_*[a-z])[a-z\d_]{8}(?=\.|$)/g;

/** The services to name, so that the blocked reads get their answers. Unknown traffic can only be let through. */
export function serviceActions({ requests }: Pick<OutsideEffects, 'requests'>): NextAction[] {
  const blocked = requests.filter(({ outcome, service }) => outcome === 'blocked' && service !== UNKNOWN_SERVICE);
  const opaque = new Set(blocked.filter(({ effect }) => effect === 'unknown').map(({ service }) => service));
  return [...new Set(blocked.map(({ service }) => service))].map((service) => ({
    kind: opaque.has(service) ? 'connect' : 'read',
    service,
  }));
}

/** What lets a test suite reach what it asked for. A write arrives only with `--connect`. */
export function suiteActions({ requests }: Pick<OutsideEffects, 'requests'>): NextAction[] {
  const written = new Set(requests.filter(({ outcome }) => outcome === 'held').map(({ service }) => service));
  return [
    ...[...written].map((service) => ({ kind: 'connect' as const, service })),
    ...serviceActions({ requests: requests.filter(({ service }) => !written.has(service)) }),
  ];
}

/** Globs that allow these changes, and the next run's too. `show` spells a path as the user would. */
export function allowAction(
  changes: readonly Change[],
  show: (path: string) => string,
  otherNames?: OtherNames,
): NextAction[] {
  const paths = changes
    .flatMap(({ path, from }) => (from === undefined ? [asVarying(path, otherNames?.get(path))] : [from, path]))
    .map(show);
  const byFolder = new Map<string, Set<string>>();
  for (const glob of paths.map(globFor))
    byFolder.set(dirname(glob), (byFolder.get(dirname(glob)) ?? new Set<string>()).add(glob));
  const globs = [...byFolder].flatMap(([folder, own]) =>
    own.size > MOST_IN_FOLDER && !/^[.~/]$/.test(folder) ? globsByKind(folder, [...own]) : [...own],
  );
  return globs.length > 0 && globs.length <= MOST_GLOBS ? [{ kind: 'allow', globs }] : [];
}

/** A random part may look like a word. Where the two names differ, it is spelled as a number, which gets a star. */
function asVarying(path: string, other: string | undefined): string {
  if (other === undefined || dirname(other) !== dirname(path)) return path;
  const [own = [], others = []] = [path, other].map((each) => basename(each).split(/(?<=[\W_])|(?=[\W_])/));
  const first = own.findIndex((part, at) => part !== others[at]);
  const last = own.findLastIndex((part, at) => part !== others[at + others.length - own.length]);
  const isPartly = first >= 0 && first <= last && last - first < own.length - 1;
  return isPartly ? join(dirname(path), own.toSpliced(first, last - first + 1, '0000').join('')) : path;
}

/** The folder may also hold data of another kind, which must stay guarded. */
function globsByKind(folder: string, paths: readonly string[]): string[] {
  const kinds = new Set(paths.map((path) => extname(path)));
  if (kinds.has('') || kinds.size > MOST_IN_FOLDER) return [`${folder}/**`];
  return [...kinds].map((kind) => `${folder}/*${kind}`);
}

/** For `logs/rotate-20261231-111641.log`, it is `logs/rotate-*.log`. A folder outside the project keeps its name. */
export function globFor(path: string): string {
  const escaped = path.replace(/[*?[\]{}()!\\]/g, '\\$&');
  const vary = (name: string): string => {
    const varied = randomParts(name)
      .reduce((done, part) => done.replace(part, '*'), name.replace(UUID, '*').replace(TEMPORARY_NAME, '*'))
      .replace(VARYING_PART, '*')
      .replace(DAY_OR_MONTH, '*');
    return varied.replace(/\*(?:(?:[-_.]?| +)\*)+/g, '*');
  };
  if (/^(?:\/|\.\.)/.test(escaped)) return `${dirname(escaped).replace(/\/$/, '')}/${vary(basename(escaped))}`;
  const glob = escaped.split('/').map(vary).join('/');
  // A star alone would allow the whole project.
  return /^(?:~\/)?\*(?:\/|$)/.test(glob) ? escaped.replace(/\d/g, '[0-9]') : glob;
}

/** As flags to paste. An action that needs the user's own words has none. */
export function flagsFor(actions: readonly NextAction[]): string {
  return commandLine(actions.flatMap(flagOf));
}

function flagOf(action: NextAction): string[] {
  switch (action.kind) {
    case 'arm':
      return action.command ? ['--armed', commandLine(action.command, action.env)] : [];
    case 'ok-exit':
      return ['--ok-exit', String(action.code)];
    case 'timeout':
      return ['--timeout', String(action.seconds)];
    case 'allow':
      return action.globs.flatMap((glob) => ['--allow', glob]);
    case 'read':
    case 'connect':
      return [`--${action.kind}`, action.service];
    case 'answer':
    case 'edit':
      return [];
  }
}
