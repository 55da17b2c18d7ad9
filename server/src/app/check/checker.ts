import path from 'node:path';
import { notInBaseline, type BaselineEntry } from '../../engine/config/baseline';
import { checkDocument, type CheckOptions, type DocumentOutcome } from '../../engine/check/check';
import type { Document } from '../../engine/check/document';
import { fixUntilSettled, type FixedText, type FixLevel } from '../../engine/check/fix';
import { kindOf } from '../../engine/check/kind';
import { MAX_SCRIPT_BYTES, TOO_LARGE } from '../../engine/check/limits';
import { messageOf } from '../../engine/errors';
import type { Finding } from '../../engine/check/rules/rule';
import { withText } from '../../engine/text/edit-bytes';
import { isUtf16 } from '../../engine/text/encoding';
import { Baselines } from '../../host/files/baselines';
import type { Project } from '../../host/files/project';
import { Projects } from '../../host/files/projects';
import { isCollector, settingsIn } from '../collector/collector-settings';
import { openDocument, type TextToCheck } from './open-document';

export interface CheckedText extends DocumentOutcome {
  /** Absent when the text could not be taken apart at all. */
  readonly document?: Document;
  /** How many findings the baseline hides. */
  readonly baselined: number;
}

export interface CheckerOptions {
  readonly cwd: string;
  readonly suppressions?: boolean;
  readonly baseline?: boolean;
  readonly projects?: Projects;
  /** The same texts are checked again at each edit, so their garbage adds up. */
  readonly isEditing?: boolean;
  /** Told of a baseline that cannot be read, which then hides nothing. Without it, that is an error. */
  readonly onBadBaseline?: (message: string) => void;
}

const HUGE = { once: 8 * 1024 * 1024, editing: 200 * 1024 };

/** Checks texts under their projects' settings, which it reads once. Make a new one when those change. */
export class Checker {
  readonly projects: Projects;
  readonly baselines: Baselines;

  constructor(private readonly options: CheckerOptions) {
    this.projects = options.projects ?? new Projects();
    this.baselines = new Baselines(options.cwd);
  }

  async isExcluded(file: string): Promise<boolean> {
    const project = await this.projects.in(path.dirname(file));
    return project?.matches(project.config.exclude, file) ?? false;
  }

  /** `undefined` for a language that has no rules. */
  async check(input: TextToCheck): Promise<CheckedText | undefined> {
    const checked = await this.analyse(input);
    if (!checked?.findings.length || this.options.baseline === false) return checked;
    const entries = await this.acceptedIn(input.file);
    if (!entries) return checked;
    const findings = notInBaseline(input, checked.findings, entries);
    return { ...checked, findings, baselined: checked.findings.length - findings.length };
  }

  /** `known` spares the first check, where the caller has the findings. */
  fix(input: TextToCheck, level: FixLevel, known?: readonly Finding[]): Promise<FixedText> {
    const findingsIn = async (text: string): Promise<readonly Finding[]> => {
      if (known && text === input.text) return known;
      // The baseline knows a line that is not UTF-8 by its bytes.
      const bytes =
        input.bytes && text.includes('\ufffd') ? withText({ text: input.text, bytes: input.bytes }, text) : undefined;
      return (await this.check({ ...input, text, bytes }))?.findings ?? [];
    };
    return fixUntilSettled(input.text, level, findingsIn);
  }

  private async acceptedIn(file: string): Promise<readonly BaselineEntry[] | undefined> {
    try {
      const { baseline, key } = await this.baselines.of(file);
      return baseline.entries.get(key);
    } catch (error) {
      if (!this.options.onBadBaseline) throw error;
      this.options.onBadBaseline(messageOf(error));
      return undefined;
    }
  }

  private async analyse(input: TextToCheck): Promise<CheckedText | undefined> {
    const { file, text, bytes, languageId } = input;
    const kind = kindOf(file, text, languageId);
    if (!kind) return undefined;
    if (text.length > MAX_SCRIPT_BYTES) return unchecked(TOO_LARGE);
    // It would read as one line, often a comment, and so look clean.
    if (!text.includes('\n') && /\r./s.test(text)) return unchecked('its lines end in CR alone; save it with LF');
    if (text.length > HUGE[this.options.isEditing ? 'editing' : 'once'])
      (await import('../../host/v8-tuning')).tuneForHugeText();
    const project = await this.projects.in(path.dirname(file));
    const checkCollector = isCollector(project, file, text, languageId)
      ? await collectorCheck(project, file)
      : undefined;
    try {
      const document = await openDocument(input, kind, checkCollector !== undefined);
      const honourSuppressions = this.options.suppressions !== false;
      const levels = project?.config.rules;
      const { findings, incomplete } = checkDocument(document, {
        checkCollector,
        levels,
        honourSuppressions,
        isUtf16: bytes && isUtf16({ text, bytes }),
      });
      return { findings, incomplete, document, baselined: 0 };
    } catch (error) {
      // One bad file must not stop the rest.
      return unchecked(
        error instanceof RangeError ? 'it nests too deeply' : `gateproof failed on it (${messageOf(error)})`,
      );
    }
  }
}

/** Loaded only for a collector, which few files are. */
async function collectorCheck(project: Project | undefined, file: string): Promise<CheckOptions['checkCollector']> {
  const { checkCollector } = await import('../../engine/check/rules/collector/check');
  const { settings } = settingsIn(project, file);
  return (subject) => checkCollector(subject, settings);
}

export function unchecked(why: string): CheckedText {
  return { findings: [], incomplete: { offset: 0, why }, baselined: 0 };
}
