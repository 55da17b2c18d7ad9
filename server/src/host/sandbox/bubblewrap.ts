import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { SandboxFault } from '../../engine/run/effects';
import { nowMs } from '../clock';
import { givenDescriptors } from '../process/descriptors';
import { statIfPresent } from '../files/paths';
import { findProgram } from '../process/programs';
import { LONGEST_TIMER_MS, Tail, TIMED_OUT } from '../process/run-process';
import { isLostInShell, SHELL_LINE_PRELUDE, shellLine } from '../process/shell-line';
import { SandboxNetwork, type ServiceUse } from '../services/sandbox-network';
import type { Differences } from './changes/differences';
import { Writes } from './changes/writes';
import { FaultFinder, WITHOUT_STRACE } from './faults';
import { watchSignals } from './questions/processes';
import { watchReads } from './reads';
import { NOTHING_OBSERVED, type Outcome, type SandboxCommand } from './runner';
import { StartError, type Session } from './session';
import type { Sessions } from './sessions';
import { DEFAULT_PATH, recordedCalls, STAND_IN_FOLDER } from './stand-ins';
import { CallReader, CHANGING_CALLS, OPENING_CALLS } from './strace';
import { watchWrites } from './write-limit';

const KILLED = 137;

export class BubblewrapRunner {
  private readonly network: SandboxNetwork;
  private readonly finder: FaultFinder;

  constructor(
    private readonly sessions: Sessions,
    private readonly shared: readonly string[],
  ) {
    this.network = new SandboxNetwork(sessions.setting.folder);
    this.finder = new FaultFinder(sessions.setting.workplaces[0] ?? '/');
    sessions.setting = { ...sessions.setting, tracing: this.finder.tracing };
    // Before the sandbox holds files of its own.
    givenDescriptors();
  }

  /** The next sandbox shows the files that this run's services need. */
  async applyServices(use: ServiceUse): Promise<void> {
    const { sessions } = this;
    const serviceMounts = await this.network.mountsFor(use);
    if (serviceMounts.join() !== (sessions.setting.serviceMounts ?? []).join()) await sessions.outdate();
    sessions.setting = { ...sessions.setting, serviceMounts };
  }

  async run(command: SandboxCommand, differences: Differences): Promise<Outcome> {
    this.finder.expect(command);
    await this.sessions.retrace(this.finder.tracing);
    await this.applyServices(command);
    try {
      return await this.runIn(await this.sessions.start(command.network), command, differences);
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      const failed = { exitCode: 1, timedOut: false, durationMs: 0, stdoutTail: '', stderrTail: error.message };
      return { ...NOTHING_OBSERVED, ...failed, started: false };
    }
  }

  async mend(faults: readonly SandboxFault[]): Promise<boolean> {
    const { sessions, finder } = this;
    const tracing = JSON.stringify(finder.tracing);
    const mended = [sessions.mend(faults), this.network.wantsRepeat, finder.mend(faults)];
    if (mended[0] || JSON.stringify(finder.tracing) !== tracing) await sessions.outdate();
    return mended.includes(true);
  }

  close(): Promise<void> {
    this.network.close();
    return this.sessions.close();
  }

  private async runIn(session: Session, command: SandboxCommand, differences: Differences): Promise<Outcome> {
    const { conversation, namespace } = session;
    const { writeLimitBytes, strace, writeTrace } = this.sessions.setting;
    const own = `${session.folder}/own`;
    this.sessions.isAsNew = false;
    await command.onReady?.();
    if (command.input) {
      rmSync(`${own}/input`, { force: true });
      writeFileSync(`${own}/input`, command.input, { flag: 'wx' });
    }
    const reader = new CallReader(command.cwd, session.processes, writeTrace?.listener());
    if (command.onRead) watchReads(reader, command.onRead);
    if (command.recordCalls) session.standIns?.begin(command, reader);
    const [watched, signals] = [this.finder.watch(reader, command, own), watchSignals(reader)];
    differences.writes = strace ? new Writes(reader, command.cwd) : undefined;
    const tails = { stdout: new Tail(), stderr: new Tail() };
    session.onOutput = (chunk, stream) => {
      tails[stream].add(chunk);
      watched.hear(chunk, stream);
      command.onOutput?.(chunk, stream);
    };
    const network = await this.network.begin(command, { namespace, own, reader, stop: () => conversation.kill() });
    let ranOutOfSpace = false;
    reader.on([...OPENING_CALLS, ...CHANGING_CALLS], ({ error }) => (ranOutOfSpace ||= error === 'ENOSPC'));
    conversation.onTrace = (line) => reader.add(line);

    let timedOut = false;
    const timeOut = (): void => {
      timedOut = true;
      conversation.kill();
    };
    const timer = setTimeout(timeOut, Math.min(command.timeoutMs ?? Infinity, LONGEST_TIMER_MS));
    const places = { memory: session.folder, disk: [this.sessions.setting.folder, ...this.shared] };
    const stopWatching = watchWrites(places, writeLimitBytes, () => conversation.kill());
    const startedAt = nowMs();
    let hitWriteLimit = false;
    const line = lineFor({ ...command, env: network.env }, watched.redirections);
    const { exitCode = KILLED, lastProcess } = await session.run(line, command.graceMs).finally(() => {
      clearTimeout(timer);
      hitWriteLimit = stopWatching() || ranOutOfSpace;
    });
    const durationMs = Math.round(nowMs() - startedAt);
    const { requests, secrets, faults, isAsNew } = await network.finish();

    differences.limitTime(command.timeoutMs);
    await session.layers?.compare(differences);
    this.sessions.isAsNew = !timedOut && !hitWriteLimit && isAsNew;
    const [stdoutTail, stderrTail] = [tails.stdout.text(), tails.stderr.text()];
    return {
      exitCode: timedOut ? TIMED_OUT : exitCode,
      timedOut,
      durationMs,
      stdoutTail,
      stderrTail,
      started: true,
      requests,
      secrets,
      calls: command.recordCalls ? [...recordedCalls(own), ...signals] : [],
      isOnlyLock: watched.isOnlyLock,
      faultsGiven: async (changes) => [
        ...faults,
        ...(strace ? await watched.faults(changes, lastProcess) : [WITHOUT_STRACE]),
      ],
      hitWriteLimit,
    };
  }
}

/** The command's variables are set inside, so that one such as LD_PRELOAD never reaches a program outside. */
function lineFor(
  { command, cwd, env = process.env, mergeStreams, recordCalls }: SandboxCommand,
  redirections: ReadonlyMap<number, string>,
): string {
  const searchPath = [STAND_IN_FOLDER, env['PATH'] ?? DEFAULT_PATH].join(path.delimiter);
  const wanted: NodeJS.ProcessEnv = recordCalls ? { ...env, PATH: searchPath } : env;
  // Loading a locale would take `setsid` and `env` longer than their work.
  const ours: NodeJS.ProcessEnv = { ...process.env, LC_ALL: 'C' };
  const differs = (name: string): boolean => isLostInShell(name) || (name !== 'PWD' && wanted[name] !== ours[name]);
  const differing = Object.keys({ ...ours, ...wanted }).filter(differs);
  const unset = differing.filter((name) => wanted[name] === undefined).flatMap((name) => ['-u', name]);
  const set = differing.flatMap((name) => (wanted[name] === undefined ? [] : `${name}=${wanted[name]}`));
  // `env` would take a program with `=` in its name for one more variable.
  const program = command[0]?.includes('=') ? ['/bin/sh', '-c', 'exec "$@"', 'sh', ...command] : command;
  // In a process group of its own, its `kill 0` ends its children and not the sandbox.
  const setsid = ['/usr/bin/setsid', '/bin/setsid'].find(statIfPresent);
  const words = [...(setsid ? [setsid] : []), '/usr/bin/env', ...unset, '--', ...set, ...program];
  const [low, high] = [false, true].map((isHigh) =>
    [...redirections].flatMap(([number, text]) => (number > 9 === isHigh ? text : [])).join(' '),
  );
  // Dash knows no descriptor above 9.
  const bash = high ? findProgram('bash', '/') : undefined;
  const opening = bash ? [bash, '-pc', `${SHELL_LINE_PRELUDE}; exec "$@" ${high}`, 'bash'] : [];
  return `${shellLine(['cd', '--', cwd])} || exit 126; export LC_ALL=C; exec ${shellLine([...opening, ...words])} ${low} ${mergeStreams ? '2>&1' : ''}`;
}
