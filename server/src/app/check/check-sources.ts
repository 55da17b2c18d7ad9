import { baselineEntries } from '../../engine/config/baseline';
import type { ChangedFile, CheckReport, ReportedFile, SkippedFile } from '../../engine/check/check-report';
import type { FixLevel } from '../../engine/check/fix';
import type { Gap } from '../../engine/check/syntax/gap';
import { editBytes } from '../../engine/text/edit-bytes';
import { decodeText, type DecodedText } from '../../engine/text/encoding';
import { LineIndex } from '../../engine/text/lines';
import { writeBaseline, type Baseline } from '../../host/files/baselines';
import { causeOf, displayPath } from '../../host/files/paths';
import { Checker, type CheckedText } from './checker';
import type { TextToCheck } from './open-document';
import { contentOf, type Selection, type Source } from './sources';

export interface CheckRequest extends Selection {
  readonly suppressions: boolean;
  readonly fix?: FixRequest;
  readonly writeBaseline?: boolean;
}

interface FixRequest {
  readonly level: FixLevel;
  readonly write: boolean;
}

export interface CheckResult extends CheckReport {
  /** Standard input after the fixes, in its own encoding. */
  readonly fixedInput?: Uint8Array;
}

/** A source as it is after its fixes. */
interface Prepared {
  readonly file: string;
  readonly input?: TextToCheck & DecodedText;
  /** Why it cannot be read, or its fixes written. */
  readonly problem?: string;
}

type Fixed = DecodedText & Pick<Prepared, 'problem'>;

/** Small files take each step together, while its code is in the processor's cache. That saves a tenth of the time. */
const GROUP_LENGTH = 64 * 1024;

export function checkerFor({ cwd, suppressions, writeBaseline: rewrites }: CheckRequest): Checker {
  return new Checker({ cwd, suppressions, baseline: suppressions && !rewrites });
}

/** Checks these sources, and writes what the request asks for. */
export async function checkSources(
  request: CheckRequest,
  checker: Checker,
  sources: readonly Source[],
): Promise<CheckResult> {
  const run = new CheckRun(request, checker);
  let group: Prepared[] = [];
  let length = 0;
  for (const source of sources) {
    const prepared = await run.prepare(source);
    group.push(prepared);
    length += prepared.input?.text.length ?? 0;
    if (length < GROUP_LENGTH) continue;
    await run.check(group);
    [group, length] = [[], 0];
  }
  await run.check(group);
  return run.finish();
}

/** Why a text was not checked to its end, as words that can follow its name. */
export function describeGap(text: string, { offset, why }: Gap): string {
  return offset === 0 ? why : `${why}, at line ${new LineIndex(text).lineOf(offset)}`;
}

class CheckRun {
  private files = 0;
  private baselined = 0;
  private fixedInput?: Uint8Array;
  private readonly reported: ReportedFile[] = [];
  private readonly skipped: SkippedFile[] = [];
  private readonly changes: ChangedFile[] = [];
  private readonly baselines = new Set<Baseline>();

  constructor(
    private readonly request: CheckRequest,
    private readonly checker: Checker,
  ) {}

  async prepare(source: Source): Promise<Prepared> {
    const { file, origin } = source;
    const content = await contentOf(source);
    if (content.kind !== 'text') return { file, problem: content.kind === 'unusable' ? content.why : undefined };
    const languageId = origin === 'stdin' && !this.request.stdinFilename ? 'shellscript' : undefined;
    const { fix } = this.request;
    const { text, bytes, problem }: Fixed = fix ? await this.fixed(source, content, fix, languageId) : content;
    return { file, problem, input: { file, text, bytes, languageId, isNamed: origin !== 'found' } };
  }

  async check(group: readonly Prepared[]): Promise<void> {
    const outcomes = await Promise.all(group.map(async ({ input }) => input && this.checker.check(input)));
    for (const [index, { file, input, problem }] of group.entries()) {
      if (problem !== undefined) this.skip(file, problem);
      if (input) await this.record(input, outcomes[index]);
    }
  }

  async finish(): Promise<CheckResult> {
    for (const baseline of this.baselines) await writeBaseline(baseline);
    const { files, baselined, reported, skipped, changes, fixedInput } = this;
    const baselinesWritten = [...this.baselines].map(({ file }) => this.shown(file));
    return { files, baselined, reported, skipped, changes, baselinesWritten, fixedInput };
  }

  private async record(input: TextToCheck & DecodedText, checked?: CheckedText): Promise<void> {
    const { file, text, bytes, isNamed } = input;
    if (!checked) {
      // In a folder, a `.sh` file whose shebang names another language is like any other file of that language.
      if (isNamed) this.skip(file, 'it is not a shell script, Python, YAML, Markdown, a Dockerfile or a justfile');
      return;
    }

    if (checked.document) this.files++;
    if (checked.incomplete) this.skip(file, describeGap(text, checked.incomplete));
    this.baselined += checked.baselined;
    if (this.request.writeBaseline) await this.accept(file, { text, bytes }, checked);
    else if (checked.findings.length > 0) {
      // Without the closure, which would keep the file's syntax tree alive.
      const findings = checked.findings.map(({ suppression: _suppression, ...finding }) => finding);
      this.reported.push({ path: this.shown(file), text, findings, ...(text.includes('\ufffd') && { bytes }) });
    }
  }

  /** Applies the fixes that were asked for, and returns what the file then holds. */
  private async fixed(
    { file, origin }: Source,
    before: DecodedText,
    fix: FixRequest,
    languageId?: string,
  ): Promise<Fixed> {
    const { passes, fixes } = await this.checker.fix({ file, ...before, languageId }, fix.level);
    const after = passes.reduce((content, edits) => decodeText(editBytes(content, edits)), before);
    if (fix.write && origin === 'stdin') this.fixedInput = after.bytes;
    if (fixes === 0) return before;
    if (fix.write && origin !== 'stdin') {
      try {
        const { replaceFile } = await import('../../host/files/replace-file');
        await replaceFile(file, after.bytes);
      } catch (error) {
        return { ...before, problem: `its fixes cannot be written, so it is unchanged: ${causeOf(error)}` };
      }
    }
    this.changes.push({ path: this.shown(file), fixes, before: before.bytes, after: after.bytes });
    return fix.write ? after : before;
  }

  private async accept(file: string, content: DecodedText, checked: CheckedText): Promise<void> {
    const { baseline, key } = await this.checker.baselines.of(file);
    this.baselines.add(baseline);
    this.baselined += checked.findings.length;
    // What could not be analysed keeps the entries that it has.
    if (checked.incomplete && baseline.entries.has(key)) return;
    if (checked.findings.length > 0) baseline.entries.set(key, baselineEntries(key, content, checked.findings));
    else baseline.entries.delete(key);
  }

  private skip(file: string, why: string): void {
    this.skipped.push({ path: this.shown(file), why });
  }

  private shown(file: string): string {
    return displayPath(file, this.request.cwd);
  }
}
