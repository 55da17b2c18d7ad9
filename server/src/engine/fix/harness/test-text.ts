import { basename, extname } from 'node:path/posix';
import { levelsOf } from '../test-ids';
import { isSource } from './file-kinds';

export interface FileVersions {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

const TITLED =
  /\b(it|test|describe|suite|context|specify)(?:[\w.]{0,40}(?:\(.{0,1000}\))??\(\s{0,8}|(?<=@test) )(['"`])(.{0,1000}?)\2/;

/** Those of the tests that both versions of some file define, and differently. */
export function editedTests(ids: readonly string[], files: readonly FileVersions[]): string[] {
  return ids.filter((id) => {
    const levels = levelsOf(id);
    return files.some(({ path, before, after }) => {
      if (!before.includes(levels.at(-1) ?? '') || !couldHold(path, levels)) return false;
      const [old, current] = [unformatted(linesOf(levels, before, path)), unformatted(linesOf(levels, after, path))];
      if (old === '' || current === '' || old === current) return false;
      // A new test of the same title leaves the old one as it was.
      const kept =
        testBodies(after, path)
          .get(levels.at(-1) ?? '')
          ?.includes(old) === true && current.includes(old);
      return !kept;
    });
  });
}

/** The same for tests that no id leads to, such as those with computed titles, as `FILE: TITLE`. */
export function editedUnnamed(named: readonly string[], files: readonly FileVersions[]): string[] {
  return files.flatMap(({ path, before, after }) => {
    // For prove the whole file is the test.
    if (path.endsWith('.t')) return before && after && unformatted([before]) !== unformatted([after]) ? path : [];
    const known = new Set(
      named
        .map(levelsOf)
        .filter((levels) => couldHold(path, levels))
        .map((levels) => levels.at(-1)),
    );
    const [old, current] = [testBodies(before, path), testBodies(after, path)];
    const isEdited = (title: string, bodies: readonly string[]): boolean =>
      bodies.some((body) => current.get(title)?.includes(body) === false);
    return [...old]
      .filter(([title, bodies]) => !known.has(title) && isEdited(title, bodies))
      .map(([title]) => `${path}: ${title}`);
  });
}

/** The lines of a test in a file, or none if it does not define it. */
export function linesOfTest(id: string, path: string, source: string): string[] {
  const levels = levelsOf(id);
  return source.includes(levels.at(-1) ?? '') && couldHold(path, levels) ? linesOf(levels, source, path) : [];
}

function testBodies(source: string, file: string): Map<string, string[]> {
  const lines = source.split(/\r?\n/);
  const bodies = new Map<string, string[]>();
  for (const at of lines.keys()) {
    const { name, isTest } = definitionAt(lines, at, file) ?? {};
    if (name !== undefined && isTest) bodies.set(name, [...(bodies.get(name) ?? []), unformatted(blockAt(lines, at))]);
  }
  return bodies;
}

/** An id that names a file or a Python module must name this one. */
function couldHold(file: string, levels: readonly string[]): boolean {
  const [first = ''] = levels;
  if (isSource(first) && levels.length > 1) return basename(first) === basename(file);
  return !file.endsWith('.py') || [basename(file, extname(file)), '__main__'].some((name) => levels.includes(name));
}

/** Each level that the file defines, such as a class or a `describe`, narrows the search for the next. */
function linesOf(levels: readonly string[], source: string, file: string): string[] {
  let lines = source.split(/\r?\n/);
  for (const [index, name] of levels.entries()) {
    const isTest = index === levels.length - 1;
    // A doctest is named after the class or function that it documents.
    if (isTest && file.endsWith('.py') && !name.startsWith('test')) return [];
    const found = lines.flatMap((_, at) => (defines(lines, at, name, file) ? blockAt(lines, at) : []));
    if (found.length > 0 || isTest) lines = found;
  }
  return lines;
}

/** What a formatter changes is no edit. */
function unformatted(lines: readonly string[]): string {
  return lines.join('').replace(/[\s;,'"]/g, '');
}

function defines(lines: readonly string[], at: number, name: string, file: string): boolean {
  return (
    (lines[at]?.includes(name) === true || lines[at]?.endsWith('(') === true) &&
    definitionAt(lines, at, file)?.name === name
  );
}

/** The test, or the group of tests, that starts on a line. */
function definitionAt(
  lines: readonly string[],
  at: number,
  file: string,
): { name: string; isTest: boolean } | undefined {
  const line = lines[at] ?? '';
  const [, keyword, name] = /^\s{0,80}(?:async |pub )?(def|class|func|fn) (\w{1,200})/.exec(line) ?? [];
  if (name !== undefined && file.endsWith('.rs'))
    return { name, isTest: /#\[.*test/.test(blockAt(lines, at)[0] ?? '') };
  if (name !== undefined)
    return /^(?:test|[A-Z])/.test(name) ? { name, isTest: keyword !== 'class' && /^test/i.test(name) } : undefined;
  const [, opener, , title] = TITLED.exec(line.endsWith('(') ? `${line}${lines[at + 1]?.trim()}` : line) ?? [];
  return title === undefined
    ? undefined
    : { name: title.trim(), isTest: !/^(?:describe|suite|context)/.test(opener ?? '') };
}

/** A definition with its decorators, and all that is indented below it. */
function blockAt(lines: readonly string[], at: number): string[] {
  const indentOf = (index: number): number => lines[index]?.search(/\S/) ?? 0;
  const isInner = (index: number): boolean => indentOf(index) > indentOf(at) || /^\s*[\])]/.test(lines[index] ?? '');
  let start = at;
  for (let above = at - 1; above >= 0 && indentOf(above) >= 0; above--) {
    if (indentOf(above) === indentOf(at) && /^\s*(?:@|#\[)/.test(lines[above] ?? '')) start = above;
    else if (!isInner(above)) break;
  }
  let end = at + 1;
  while (end < lines.length && (indentOf(end) < 0 || isInner(end))) end++;
  return lines.slice(start, end);
}
