import type { Command } from 'commander';
import { describeFailure } from '../app/errors';
import { UsageError } from '../engine/errors';
import { causeSources, forOutput, type ShownEvidence } from '../app/collector/for-output';
import { ledgerOfCollector, type Recorded, type Recording } from '../app/collector/record';
import type { ProbeRequest } from '../app/collector/request';
import type { Drawing } from '../report/collector/text';
import { printable } from '../report/terminal';
import { EXIT, worstExit, type ExitCode } from './exit-codes';
import { collect, collectFilled, formatOption, keyOption, ledgerOption, modeOption, positiveNumber } from './options';
import { paintFor, printNote } from './output';

/** The flags that `probe` and `gate` share. */
export interface ProbeOptions extends Pick<ProbeRequest, 'allow' | 'read' | 'network'> {
  readonly live?: readonly string[];
  readonly watch?: readonly string[];
  readonly timeout?: number;
  readonly mode: 'auto' | 'sandbox' | 'sentinel';
  readonly arg?: readonly string[];
  readonly interpreter?: string;
  readonly record: boolean;
  readonly receipt?: boolean;
  readonly key?: string;
  readonly ledger?: string;
  readonly format: 'text' | 'json' | 'markdown';
}

export function withProbeOptions(command: Command): Command {
  return command
    .option('--live <file>', "the live file (default: the project file's, or worked out from the source)", collect)
    .option('--watch <path>', 'another file or folder that must not change (repeatable)', collect)
    .option('--allow <glob>', 'other paths that may change or be removed (repeatable)', collectFilled)
    .option('--timeout <seconds>', 'the time limit of each run of the collector (default: 180)', positiveNumber)
    .addOption(modeOption())
    .option('--arg <arg>', 'an extra argument for every run of the collector (repeatable)', collect)
    .option('--interpreter <program>', "what runs the collector (default: the project's .venv, the shebang or PATH)")
    .option('--no-record', 'do not record the evidence in the ledger')
    .option('--receipt', 'also sign the evidence')
    .addOption(keyOption())
    .addOption(ledgerOption())
    .addOption(formatOption('markdown'));
}

export function probeRequest(file: string, options: ProbeOptions, signal: AbortSignal): ProbeRequest {
  const { live, watch, timeout: timeoutSeconds, mode, arg: args, interpreter: runWith, allow, read, network } = options;
  const sentinelConsent = mode === 'sentinel';
  return {
    file,
    cwd: process.cwd(),
    live: live?.at(-1),
    watch,
    timeoutSeconds,
    mode,
    sentinelConsent,
    args,
    runWith,
    allow,
    read,
    network,
    signal,
  };
}

export function warnOfRepeatedLive({ live = [] }: ProbeOptions): void {
  if (new Set(live).size < 2) return;
  const last = printable(live.at(-1) ?? '');
  printNote(
    `gateproof: --live was given more than once, and only the last is probed: ${last}. Name others with --watch.`,
  );
}

export async function drawingFor(stream: 'stdout' | 'stderr', subjects: readonly ShownEvidence[]): Promise<Drawing> {
  return { paint: paintFor(stream), sources: await causeSources(subjects, process.cwd()) };
}

/** Gives each collector's recording. A missing key stops the command before anything runs. */
export async function openRecordings(options: ProbeOptions): Promise<(file: string) => Recording | undefined> {
  const cwd = process.cwd();
  if (options.receipt && !options.record) {
    throw new UsageError('--receipt needs the ledger, so --no-record cannot go with it.');
  }
  const key = options.receipt ? await (await import('../app/ledger/keys')).openSigningKey(cwd, options.key) : undefined;
  return (file) => {
    try {
      return options.record
        ? { ledger: ledgerOfCollector(file, cwd, options.ledger), key, isUnattended: true }
        : undefined;
    } catch (error) {
      printNote(`gateproof: The evidence will not be recorded. ${printable(describeFailure(error).message)}`);
      return undefined;
    }
  };
}

export interface Shown {
  readonly subject: ShownEvidence;
  readonly exitCode: ExitCode;
}

/** Says what became of the record. A receipt that was asked for and not written is no success. */
export function settle({ evidence, receipt, recordingFailure }: Recorded, options: ProbeOptions): Shown {
  if (recordingFailure) printNote(`gateproof: The evidence was not recorded. ${printable(recordingFailure)}`);
  if (receipt) printNote(`Receipt: ${printable(receipt)}`);
  const codes = [
    { admitted: EXIT.ok, refused: EXIT.refused, indeterminate: EXIT.undecided }[evidence.verdict],
    { passed: EXIT.ok, failed: EXIT.failed, undecided: EXIT.undecided }[evidence.gate?.outcome ?? 'passed'],
    options.receipt && !receipt ? EXIT.undecided : EXIT.ok,
  ];
  return { subject: forOutput(evidence, process.cwd(), receipt), exitCode: worstExit(codes) };
}

/** One line that the next replaces. It is shown only on a terminal, and an empty text clears it. */
export function showProgress(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY && process.env['TERM'] !== 'dumb') process.stderr.write(`\r\x1b[K${printable(text).slice(0, columns - 1)}`);
}
