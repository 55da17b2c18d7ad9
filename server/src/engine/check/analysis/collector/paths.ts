import posix from 'node:path/posix';

export function isAbsolute(path: string): boolean {
  return /^([A-Za-z]:[\\/]|\/)/.test(path);
}

/** As `os.path.join` does: an absolute part discards those before it. */
export function joinPaths(parts: readonly string[]): string {
  return parts.reduce(
    (joined, part) => (isAbsolute(part) || joined === '' ? part : `${joined}${joined.endsWith('/') ? '' : '/'}${part}`),
    '',
  );
}

/** Drops `.` and spare slashes. `..` stays, since what it means depends on symbolic links. */
export function tidy(path: string): string {
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  return (path.startsWith('/') ? '/' : '') + names.join('/') || '.';
}

export function normalize(path: string): string {
  return tidy(posix.normalize(path));
}

/** Undefined for another user's home folder. */
export function expandHome(path: string, home: string): string | undefined {
  if (!path.startsWith('~')) return path;
  return path === '~' || path.startsWith('~/') ? home + path.slice(1) : undefined;
}
