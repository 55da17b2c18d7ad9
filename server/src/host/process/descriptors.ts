import { fstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface Descriptor {
  readonly number: number;
  /** As `/proc` names it, such as `pipe:[12]`. */
  readonly target: string;
  readonly access: 'read' | 'write' | 'both';
  readonly position: number;
  /** The file or folder that it leads to, if that has a name. */
  readonly file?: string;
  /** Our standard output or error, where it is a copy of one. */
  readonly sameAs?: number;
}

const CLOSE_ON_EXEC = 0o2000000;
const LAST_CLOSED = 16;
const ACCESS = ['read', 'write'] as const;

let given: readonly Descriptor[] | undefined;

/**
 * The descriptors that a child would inherit unasked, such as the 200 of a caller's `exec 200>lock`. Node closes
 * only those up to 16 on Linux. On macOS and Windows it closes all.
 */
export function inheritedDescriptors(): number[] {
  if (process.platform !== 'linux') return [];
  return readdirSync('/proc/self/fdinfo')
    .map(Number)
    .filter((descriptor) => descriptor > LAST_CLOSED && staysOpen(descriptor));
}

/**
 * What our caller gave us besides the standard three. Node has marked those up to 16 as it marks its own, so they are
 * told apart by what they lead to. The first call comes before we hold any file open.
 */
export function givenDescriptors(): readonly Descriptor[] {
  if (!given) {
    const low = Array.from({ length: LAST_CLOSED + 1 }, (_, number) => describe(number) ?? []).flat();
    const isNodes = ({ target, access }: Descriptor): boolean =>
      (target === '/dev/null' && access === 'read') ||
      (target.startsWith('pipe:') && low.some((other) => other.target === target && other.access !== access));
    const outputs = low.filter(({ number }) => number === 1 || number === 2);
    given = [
      ...low.filter((each) => each.number > 2 && !isNodes(each)),
      ...inheritedDescriptors().flatMap((number) => describe(number) ?? []),
    ].map((each) => ({
      ...each,
      sameAs: outputs.find(({ target }) => target === each.target && each.access !== 'read')?.number,
    }));
  }
  return given.filter(({ number, target }) => describe(number)?.target === target);
}

function describe(number: number): Descriptor | undefined {
  try {
    const target = readlinkSync(`/proc/self/fd/${number}`);
    if (target.startsWith('anon_inode:')) return undefined;
    const [stats, { flags, position }] = [fstatSync(number), stateOf(number)];
    const isFile = (stats.isFile() || stats.isDirectory()) && stats.nlink > 0;
    return { number, target, position, access: ACCESS[flags & 3] ?? 'both', ...(isFile && { file: target }) };
  } catch {
    return undefined;
  }
}

function staysOpen(descriptor: number): boolean {
  try {
    return (stateOf(descriptor).flags & CLOSE_ON_EXEC) === 0;
  } catch {
    // It was closed meanwhile, as the one for the listing is.
    return false;
  }
}

function stateOf(descriptor: number): { readonly flags: number; readonly position: number } {
  const info = readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8');
  const [, position = '', flags = ''] = /^pos:\s*(\d+)\s+flags:\s*(\d+)/.exec(info) ?? [];
  return { flags: parseInt(flags, 8), position: Number(position) };
}
