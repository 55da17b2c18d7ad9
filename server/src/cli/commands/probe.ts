import type { Command } from 'commander';
import { describeFailure } from '../../app/errors';
import { probeCollector } from '../../app/collector/probe-collector';
import { record } from '../../app/collector/record';
import { evidenceMarkdown } from '../../report/collector/markdown';
import { legProgress, probeText } from '../../report/collector/text';
import { printable } from '../../report/terminal';
import { EXIT, worstExit, type ExitCode } from '../exit-codes';
import { interruptSignal } from '../interrupt';
import { printJson, printNote, printText } from '../output';
import {
  drawingFor,
  openRecordings,
  probeRequest,
  settle,
  showProgress,
  warnOfRepeatedLive,
  withProbeOptions,
} from '../probing';
import type { ProbeOptions, Shown } from '../probing';
import { withServiceOptions } from '../options';

export function register(program: Command): void {
  const command = program
    .command('probe')
    .description('run collectors against a copy of their live file, to see whether they write it without --deploy')
    .argument('<collector...>', 'the scripts to probe');
  withProbeOptions(withServiceOptions(command, { connect: false })).action(probe);
}

async function probe(files: readonly string[], options: ProbeOptions): Promise<void> {
  warnOfRepeatedLive(options);
  const signal = interruptSignal();
  const recordingOf = await openRecordings(options);
  const subjects: Shown['subject'][] = [];
  const skipped: { path: string; why: string }[] = [];
  const codes: ExitCode[] = [];
  for (const file of new Set(files)) {
    try {
      const evidence = await probeCollector({
        ...probeRequest(file, options, signal),
        onProgress: (progress) => showProgress(progress.kind === 'leg-started' ? legProgress(file, progress.name) : ''),
      }).finally(() => showProgress(''));
      const { subject, exitCode } = settle(await record(evidence, recordingOf(file)), options);
      subjects.push(subject);
      codes.push(exitCode);
    } catch (error) {
      const { kind, message } = describeFailure(error);
      if (kind === 'cancelled' || files.length === 1) throw error;
      printNote(`gateproof: ${printable(message)}`);
      skipped.push({ path: file, why: message });
      codes.push(EXIT[kind]);
    }
  }

  if (options.format === 'json') printJson({ subjects, skipped });
  else if (options.format === 'markdown')
    printText(
      evidenceMarkdown(
        subjects,
        skipped.map(({ why }) => why),
      ),
    );
  else if (subjects.length > 0) printText(probeText(subjects, await drawingFor('stdout', subjects)));
  process.exitCode = [EXIT.fault, EXIT.usage].find((code) => codes.includes(code)) ?? worstExit(codes);
}
