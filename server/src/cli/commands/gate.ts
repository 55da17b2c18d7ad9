import type { Command } from 'commander';
import { runGate, type GateProgress } from '../../app/collector/gate/run-gate';
import { forOutput } from '../../app/collector/for-output';
import { evidenceMarkdown } from '../../report/collector/markdown';
import { admittedLine, gateText, legProgress, subjectText } from '../../report/collector/text';
import { EXIT } from '../exit-codes';
import { interruptSignal } from '../interrupt';
import { positiveInteger, positiveNumber, withServiceOptions } from '../options';
import { paintFor, printJson, printNote, printText } from '../output';
import { drawingFor, openRecordings, probeRequest, settle, showProgress } from '../probing';
import { warnOfRepeatedLive, withProbeOptions, type ProbeOptions } from '../probing';

interface Options extends ProbeOptions {
  readonly repeat: number;
  readonly isolate?: boolean;
  readonly connect?: readonly string[];
  readonly suiteTimeout?: number;
}

const UNPROTECTED = 'The suite runs unprotected: what it writes is real.';

export function register(program: Command): void {
  const command = program
    .command('gate')
    .description('probe a collector, and run its test suite only if it is admitted')
    .usage('[options] <collector> [-- suite...]')
    .argument('<collector>', 'the script to probe')
    .argument('[suite...]', "the test command (default: the project file's)")
    .option('--repeat <n>', 'how many green runs in a row are needed', positiveInteger, 1)
    .option('--isolate', 'run the suite in the sandbox (the default)')
    .option('--no-isolate', 'run the suite unprotected: its writes and its traffic are real')
    .option('--suite-timeout <seconds>', 'the time limit of each run (default: --timeout, or 3600)', positiveNumber);
  withProbeOptions(withServiceOptions(command)).action(gate);
}

async function gate(file: string, suite: readonly string[], options: Options): Promise<void> {
  const { repeat, isolate, connect, suiteTimeout: suiteTimeoutSeconds, format } = options;
  warnOfRepeatedLive(options);
  const signal = interruptSignal();
  const request = { ...probeRequest(file, options, signal), suite, repeat, isolate, connect, suiteTimeoutSeconds };
  const onProgress = (progress: GateProgress): void => tell(progress, file);
  const recording = (await openRecordings(options))(file);
  const recorded = await runGate({ ...request, recording, onProgress }).finally(() => showProgress(''));
  const { subject, exitCode } = settle(recorded, options);
  const runs = subject.gate?.runs ?? [];

  if (!subject.gate)
    printNote(`${subjectText(subject, await drawingFor('stderr', [subject]))}\nThe suite was not run.`);
  if (format === 'json') printJson({ subjects: [{ ...subject, runs }], runs });
  else if (format === 'markdown') printText(evidenceMarkdown([subject]));
  else if (subject.gate) printText(gateText(subject, subject.gate, await drawingFor('stdout', [subject])));
  process.exitCode = signal.aborted ? EXIT.cancelled : exitCode;
}

function tell(progress: GateProgress, file: string): void {
  if (progress.kind === 'run-started' && progress.number === 1 && !progress.isolated) printNote(UNPROTECTED);
  if (progress.kind === 'leg-started') showProgress(legProgress(file, progress.name));
  else if (progress.kind === 'run-started') showProgress(`Run ${progress.number} of ${progress.repeat}`);
  else showProgress('');
  if (progress.kind === 'admitted')
    printNote(admittedLine(forOutput(progress.evidence, process.cwd()), paintFor('stderr')));
}
