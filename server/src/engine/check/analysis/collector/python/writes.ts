import type { Write } from '../simulation';
import { textOf, type Arguments, type Value } from './values';

export interface FileEffect {
  readonly target: Value | undefined;
  readonly effect: Write['effect'];
}

const OPENERS = /^((io|codecs|gzip|bz2|lzma|tarfile)\.)?open$|^zipfile\.ZipFile$/;
const MOVERS = /^(os\.(replace|renames?)|shutil\.move)$/;
const COPIERS = /^(shutil\.copy(2|file)?|os\.(sym)?link)$/;
const BY_FUNCTION = new Map<string, Write['effect']>([
  ['os.remove', 'removes'],
  ['os.unlink', 'removes'],
  ['os.truncate', 'truncates'],
  ['os.utime', 'touches'],
]);
const BY_METHOD = new Map<string, Write['effect']>([
  ['write_text', 'writes'],
  ['write_bytes', 'writes'],
  ['unlink', 'removes'],
  ['touch', 'touches'],
]);

/** What a call of an imported or built-in function does to files. */
export function effectsOfFunction(name: string, { args, keywords }: Arguments): FileEffect[] {
  const [first, second = keywords.get('dst')] = args;
  if (OPENERS.test(name)) return opening(first ?? keywords.get('file'), args[1] ?? keywords.get('mode'));
  if (MOVERS.test(name)) return moving(first, second);
  if (COPIERS.test(name)) return [{ target: second, effect: 'replaces' }];
  const effect = BY_FUNCTION.get(name);
  return effect ? [{ target: first, effect }] : [];
}

export function effectsOfMethod(receiver: Value, name: string, { args, keywords }: Arguments): FileEffect[] {
  const [first] = args;
  if (name === 'open') return opening(receiver, first ?? keywords.get('mode'));
  if ((name === 'replace' || name === 'rename') && args.length === 1) return moving(receiver, first);
  if (/^to_(json|csv|parquet|pickle)$/.test(name)) return [{ target: first, effect: 'writes' }];
  const effect = BY_METHOD.get(name);
  return effect ? [{ target: receiver, effect }] : [];
}

export function opening(target: Value | undefined, mode: Value | undefined): FileEffect[] {
  const letters = textOf(mode) ?? '';
  if (letters.includes('w')) return [{ target, effect: 'truncates' }];
  return /[ax]/.test(letters) ? [{ target, effect: 'writes' }] : [];
}

function moving(from: Value | undefined, to: Value | undefined): FileEffect[] {
  return [
    { target: from, effect: 'removes' },
    { target: to, effect: 'replaces' },
  ];
}
