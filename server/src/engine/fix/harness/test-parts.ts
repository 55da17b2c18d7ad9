import { basename } from 'node:path/posix';
import { isRecord, parseJson } from '../../ledger/json';
import { pythonDoctests, rustTests, sections, type Region } from './regions';

const PACKAGE_KEYS = ['scripts', 'config', 'jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'wireit'];
const SECTIONS: Readonly<Record<string, RegExp>> = {
  'pyproject.toml': /^tool(?:$|\.(?:pytest|coverage|tox|hatch\.envs|poe|pdm\.scripts)\b)/,
  'setup.cfg': /^(?:tool:pytest|pytest|coverage:|tox:|testenv|aliases)/,
  'Cargo.toml': /^(?:test$|profile\.(?:test|dev)\b)|(?:^|\.)dev-dependencies\b/,
};

/** Whether a file holds both the project's settings and a runner's. */
export function isSharedSettings(file: string): boolean {
  return basename(file) === 'package.json' || Object.hasOwn(SECTIONS, basename(file));
}

/**
 * One version of a file with the tests, or the runner's settings, of another version. Where a file has no such
 * parts, that is the first version as it is.
 */
export function withTestsOf(file: string, code: string, tests: string): string {
  const name = basename(file);
  if (name === 'package.json') return withPackageKeys(code, tests);
  const wanted = isSharedSettings(file) ? SECTIONS[name] : undefined;
  if (wanted) return withRegions(code, tests, (lines) => sections(lines, wanted));
  if (name.endsWith('.rs')) return withRegions(code, tests, rustTests);
  return name.endsWith('.py') ? withRegions(code, tests, pythonDoctests) : code;
}

function withPackageKeys(code: string, tests: string): string {
  const [own, theirs] = [parseJson(code || '{}'), parseJson(tests || '{}')];
  if (!isRecord(own) || !isRecord(theirs)) return code;
  const taken = Object.fromEntries(PACKAGE_KEYS.map((key) => [key, theirs[key]]));
  return `${JSON.stringify({ ...own, ...taken }, undefined, /^[ \t]+/m.exec(code)?.[0] ?? 2)}\n`;
}

function withRegions(code: string, tests: string, find: (lines: readonly string[]) => Region[]): string {
  const [ownLines, theirLines] = [code.split('\n'), tests.split('\n')];
  const [own, theirs] = [byKey(find(ownLines)), byKey(find(theirLines))];
  const linesOf = (region: Region | undefined): string[] => (region ? theirLines.slice(region.start, region.end) : []);
  let lines = ownLines;
  for (const [key, region] of [...own].sort(([, a], [, b]) => b.start - a.start)) {
    const other = theirs.get(key);
    // Documentation stays with its code, unless it holds an example that runs.
    const isTaken = region.kind === 'tests' || (other && [region.kind, other.kind].includes('example'));
    if (isTaken) lines = [...lines.slice(0, region.start), ...linesOf(other), ...lines.slice(region.end)];
  }
  const added = [...theirs].filter(([key, region]) => region.kind === 'tests' && !region.isNested && !own.has(key));
  return [...lines, ...added.flatMap(([, region]) => [...linesOf(region), ''])].join('\n');
}

/** Namesakes are told apart by their order. */
function byKey(regions: readonly Region[]): Map<string, Region> {
  const counts = new Map<string, number>();
  return new Map(
    regions.map((region) => {
      counts.set(region.name, (counts.get(region.name) ?? 0) + 1);
      return [`${region.name} ${counts.get(region.name)}`, region];
    }),
  );
}
