import path from 'node:path';
import type { ConfigProblem } from '../../engine/config/parse-config';
import { BAD_PROJECT_FILE } from '../../engine/check/notices';
import { messageOf } from '../../engine/errors';
import { decodeText } from '../../engine/text/encoding';
import { BASELINE_FILE } from '../../host/files/baselines';
import { ancestors, readNamedFile, statIfPresent } from '../../host/files/paths';
import { findProjectFile, namesProjectFile, parseProjectText } from '../../host/files/project';

export interface SettingsProblem extends ConfigProblem {
  readonly code: string;
  /** Whether any JSON reader would see it too. */
  readonly isSyntax: boolean;
}

export function settingsFileKind(file: string): 'project' | 'baseline' | undefined {
  return namesProjectFile(file) ? 'project' : path.basename(file) === BASELINE_FILE ? 'baseline' : undefined;
}

/** The nearest project file and baseline at or above a folder. */
export function settingsFilesFor(folder: string): string[] {
  const baseline = [...ancestors(folder)].map((above) => path.join(above, BASELINE_FILE)).find(statIfPresent);
  return [findProjectFile(folder), baseline].filter((file) => file !== undefined);
}

/** What is wrong with a project file or a baseline: in `unsaved`, or else on disk. */
export async function settingsProblems(
  file: string,
  unsaved?: string,
): Promise<{ readonly text: string; readonly problems: readonly SettingsProblem[] }> {
  const isProject = settingsFileKind(file) === 'project';
  const code = isProject ? BAD_PROJECT_FILE.id : 'bad-baseline';
  const whole = (message: string): SettingsProblem => ({ span: { start: 0, end: 1 }, message, code, isSyntax: false });
  if (unsaved === undefined && !statIfPresent(file)) return { text: '', problems: [] };
  let text: string;
  try {
    text = unsaved ?? decodeText(readNamedFile(file, 'the file')).text;
  } catch (error) {
    return { text: '', problems: [whole(messageOf(error))] };
  }
  if (!isProject) {
    const parsed = (await import('../../engine/config/baseline-format')).parseBaseline(text);
    return { text, problems: 'problem' in parsed ? [whole(`This baseline cannot be used: ${parsed.problem}.`)] : [] };
  }
  const parsed = await parseProjectText(text);
  const problems = parsed.ok ? [] : withoutEchoes(parsed.problems);
  return {
    text,
    problems: problems.map((each) => ({ ...each, code, isSyntax: each.message.startsWith('Not valid JSON') })),
  };
}

/** A misspelt key also makes its right spelling look missing. */
function withoutEchoes(problems: readonly ConfigProblem[]): ConfigProblem[] {
  return problems.filter(({ span, message }) => {
    const missing = /^(".*") is missing/.exec(message)?.[1];
    const explains = (other: ConfigProblem): boolean =>
      other.message.endsWith(`${missing}?`) && span.start <= other.span.start && other.span.end <= span.end;
    return missing === undefined || !problems.some(explains);
  });
}
