import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Change } from '../../engine/run/change';
import { folderByFolder, isWholeFolder, unfold } from '../../engine/run/folding';
import type { ReadContents, RunRecord } from '../../engine/run/plan';
import type { RehearsalRunName } from '../../engine/rehearse/plan';
import { secretRedactor, valueRedactor, type Redactor } from '../../engine/run/redact';
import { ranToItsEnd } from '../../engine/rehearse/judgement';
import { maskSecrets, maskWords } from '../../engine/run/secrets';
import type { ChangeTexts, RehearsalRun } from '../../engine/ledger/rehearsal';
import type { RehearsalRequest } from './request';

const KEPT_OUTPUT_BYTES = 32 * 1024 * 1024;

/** Turns each run's record into evidence, while the sandbox still holds what that run wrote. */
export class Observer {
  readonly runs: RehearsalRun[] = [];
  readonly texts: ChangeTexts[] = [];
  /** The safe run's changes, or where it made none, the armed run's. */
  patch?: { readonly run: RehearsalRunName; readonly bytes: Uint8Array };
  /** Masks only the variables whose names suggest a secret. */
  readonly redactSecrets: Redactor;
  private output: Uint8Array[] = [];
  private outputBytes = 0;

  constructor(private readonly request: RehearsalRequest) {
    const { env, armedEnv } = request.spec;
    const redactors = [process.env, env ?? {}, armedEnv ?? {}].map(secretRedactor);
    this.redactSecrets = (text) => redactors.reduce((masked, redact) => redact(masked), text);
  }

  /** A test runner's verdict stands at the end of its output, so the start is what goes. */
  hear(chunk: Uint8Array): void {
    this.output.push(chunk);
    this.outputBytes += chunk.length;
    while (this.outputBytes > KEPT_OUTPUT_BYTES) this.outputBytes -= this.output.shift()?.length ?? 0;
  }

  forgetOutput(): void {
    [this.output, this.outputBytes] = [[], 0];
  }

  async finish(record: RunRecord<RehearsalRunName>, contents: ReadContents): Promise<void> {
    const { name, timedOut, durationMs, connections, harmless, overLimit } = record;
    const exitCode = timedOut ? null : record.exitCode;
    const mask = (text: string): string => maskSecrets(this.redactSecrets(text));
    const suite = await this.suiteOf(exitCode);
    this.forgetOutput();
    this.runs.push({
      name,
      command: maskWords(record.command.map(this.redactSecrets)),
      exitCode,
      timedOut,
      durationMs,
      stdoutTail: mask(record.stdoutTail),
      stderrTail: mask(record.stderrTail),
      connections,
      faults: record.faults,
      ...(overLimit && { overLimit }),
      ...(suite && { suite }),
      changes: await this.withTexts(record, contents),
      harmless,
      calls: record.calls.map((call) => ({ ...call, command: maskWords(call.command) })),
    });
    if (this.request.wantsPatch && !this.patch && record.changes.length > 0) {
      this.patch = { run: name, bytes: await this.patchOf(record, contents) };
    }
  }

  private async suiteOf(exitCode: number | null): Promise<RehearsalRun['suite']> {
    const { spec, signal } = this.request;
    const namesTests = spec.safe.some((word) => /test|spec|mocha|tox/i.test(word));
    if (exitCode === null || (!namesTests && ranToItsEnd({ exitCode }, { okExit: spec.okExit ?? [] })))
      return undefined;
    const { classifyLog } = await import('../test-log/classify');
    const { runner, passed, reason } = await classifyLog({ bytes: Buffer.concat(this.output), exitCode, signal });
    return passed === null ? undefined : { runner, passed, reason };
  }

  private async withTexts({ changes }: RunRecord, contents: ReadContents): Promise<RehearsalRun['changes']> {
    if (changes.length === 0) return changes;
    const { keepTexts } = await import('../../engine/run/kept-texts');
    const redactValues = valueRedactor(process.env);
    const redact: Redactor = (text) => redactValues(this.redactSecrets(text));
    return folderByFolder(changes, (inTurn) => keepTexts(inTurn, contents, redact, this.texts));
  }

  private async patchOf({ changes }: RunRecord, contents: ReadContents): Promise<Uint8Array> {
    const { patchOf } = await import('../../engine/rehearse/patch');
    const all = unfold(changes);
    const lost = new Set(
      all.filter((change) => change.kind === 'removed' && isWholeFolder(change)).flatMap(filesBelow),
    );
    const read: ReadContents = (change, side) =>
      lost.has(change) ? readIfAllowed(change.path) : contents(change, side);
    return patchOf([...all, ...lost], this.request.cwd, read, this.redactSecrets);
  }
}

/** The real folder is still there, so it tells what its removal would take along. */
function filesBelow({ path: folder }: Change): Change[] {
  try {
    return readdirSync(folder).flatMap((name): Change[] => {
      const file = path.join(folder, name);
      const stats = lstatSync(file);
      const type = stats.isFile() ? 'file' : 'other';
      const removal: Change = {
        path: file,
        kind: 'removed',
        before: { type, bytes: stats.size, mode: stats.mode, mtimeNs: '0' },
      };
      return stats.isDirectory() ? filesBelow(removal) : [removal];
    });
  } catch {
    return [{ path: folder, kind: 'removed', before: { type: 'other', bytes: 0, mode: 0, mtimeNs: '0' } }];
  }
}

function readIfAllowed(file: string): Uint8Array | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}
