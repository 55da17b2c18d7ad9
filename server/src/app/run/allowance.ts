import { resolveLinks } from '../../host/files/paths';
import { projectPath } from '../../host/files/project';

/** The sandbox names real paths, so a glob that leads through a link is also tried with that link resolved. */
export async function allowance(
  allow: readonly string[],
  cwd: string,
): Promise<((file: string) => boolean) | undefined> {
  if (allow.length === 0) return undefined;
  const { globMatcher } = await import('../../host/files/globs');
  const root = resolveLinks(cwd);
  const globs = allow.map((glob) => projectPath(root, glob)).flatMap((glob) => [glob, resolveLinks(glob)]);
  const matches = globMatcher(root, (glob) => glob);
  return (file) => matches(globs, file);
}
