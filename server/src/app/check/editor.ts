import { REASON_TO_FILL_IN } from '../../engine/config/suppressions';
import { liveSpansIn, previewAt, type LiveSpan } from '../../engine/check/surfaces';
import { RULES } from '../../engine/check/rules/catalogue';
import type { RuleDoc } from '../../engine/check/rules/rule';
import type { TextEdit } from '../../engine/text/edits';
import { statIfPresent } from '../../host/files/paths';
import { readSourceFile } from '../../host/files/source-file';
import { takingTurns } from '../../host/turns';
import { walk } from '../../host/files/walk';
import { unchecked, type CheckedText, type Checker } from './checker';

export { tuneForEditing } from '../../host/v8-tuning';

export interface CheckedFile {
  readonly text: string;
  readonly checked: CheckedText;
}

export function ruleById(id: string): RuleDoc | undefined {
  return RULES.find((rule) => rule.id === id);
}

/** The comment that suppresses a finding once the user has written its reason. */
export function suppressionOf(finding: CheckedText['findings'][number]): TextEdit | undefined {
  return finding.suppression(REASON_TO_FILL_IN);
}

/** What runs or expands in the heredocs of a text. One that could not be taken apart has none. */
export function liveSpansOf(checked: CheckedText | undefined): LiveSpan[] {
  return checked?.document ? liveSpansIn(checked.document) : [];
}

export function previewIn({ document }: CheckedText, offset: number): ReturnType<typeof previewAt> {
  return document && previewAt(document, offset);
}

/** The files that `check` would open below these folders. It leaves the server time to answer meanwhile. */
export async function* filesBelow(
  folders: readonly string[],
  checker: Checker,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const takeTurn = takingTurns(signal);
  const seen = new Set<string>();
  for (const folder of folders) {
    for await (const entry of walk(folder, checker.projects, seen)) {
      await takeTurn();
      if (entry.kind === 'file') yield entry.path;
    }
  }
}

export function isPlainFile(file: string): boolean {
  return statIfPresent(file)?.isFile() ?? false;
}

/** `undefined` for a file of another language. */
export async function checkOnDisk(file: string, checker: Checker): Promise<CheckedFile | undefined> {
  const source = readSourceFile(file, false);
  if (source.kind === 'other') return undefined;
  if (source.kind === 'unusable') return statIfPresent(file) && { text: '', checked: unchecked(source.why) };
  const checked = await checker.check({ file, text: source.text });
  return checked && { text: source.text, checked };
}
