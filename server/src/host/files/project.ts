import { homedir } from 'node:os';
import path from 'node:path';
import type { ConfigProblem, ParsedConfig } from '../../engine/config/parse-config';
import type { ProjectConfig } from '../../engine/config/schema';
import { UsageError } from '../../engine/errors';
import { decodeText } from '../../engine/text/encoding';
import { LineIndex } from '../../engine/text/lines';
import { ancestors, displayPath, readNamedFile, statIfPresent } from './paths';

export const PROJECT_FILE = 'gateproof.json';

export interface Project {
  readonly file: string;
  /** The project file's folder, to which its paths are relative. */
  readonly root: string;
  readonly config: ProjectConfig;
  /** Whether an absolute path matches one of the globs, or lies in a folder that does. */
  matches(globs: readonly string[] | undefined, file: string): boolean;
}

/** The hook for Copilot and VS Code has the same name, in a folder of its own. */
export function namesProjectFile(file: string): boolean {
  return path.basename(file) === PROJECT_FILE && !/(?:^|[\\/])\.github[\\/]hooks$/.test(path.dirname(file));
}

/** The project file in this very folder. */
export function projectFileIn(folder: string): string | undefined {
  const file = path.join(folder, PROJECT_FILE);
  return statIfPresent(file)?.isFile() && namesProjectFile(file) ? file : undefined;
}

/** The nearest project file at or above a folder. */
export function findProjectFile(folder: string): string | undefined {
  for (const ancestor of ancestors(path.resolve(folder))) {
    const file = projectFileIn(ancestor);
    if (file !== undefined) return file;
  }
  return undefined;
}

export async function loadProject(folder: string): Promise<Project | undefined> {
  const file = findProjectFile(folder);
  return file === undefined ? undefined : readProject(file);
}

/** Throws a UsageError that names the line of the first problem. */
export async function readProject(file: string): Promise<Project> {
  const text = readProjectText(file);
  const parsed = await parseProjectText(text);
  if (!parsed.ok) throw new UsageError(describeProblems(file, text, parsed.problems));
  return projectOf(file, parsed.config);
}

export function readProjectText(file: string): string {
  return decodeText(readNamedFile(file, 'the project file')).text;
}

export async function projectOf(file: string, config: ProjectConfig): Promise<Project> {
  const root = path.dirname(file);
  const { globMatcher } = await import('./globs');
  return { file, root, config, matches: globMatcher(root, (glob) => projectPath(root, glob)) };
}

export async function parseProjectText(text: string): Promise<ParsedConfig> {
  const [{ parseConfig }, { RULES }] = await Promise.all([
    import('../../engine/config/parse-config'),
    import('../../engine/check/rules/catalogue'),
  ]);
  return parseConfig(text, RULES);
}

/** A path as the project file writes it, made absolute. */
export function projectPath(root: string, written: string): string {
  return /^~($|[\\/])/.test(written) ? path.join(homedir(), written.slice(1)) : path.resolve(root, written);
}

function describeProblems(file: string, text: string, problems: readonly ConfigProblem[]): string {
  const lines = new LineIndex(text);
  const described = problems.slice(0, 5).map((problem) => {
    const { line, column } = lines.positionOf(problem.span.start);
    return `${displayPath(file)}:${line}:${column}: ${problem.message}`;
  });
  return described.join(' ');
}
