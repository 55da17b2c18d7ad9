import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { SandboxFault } from '../../engine/run/effects';
import { nowMs } from '../clock';
import { LONGEST_TIMER_MS, Tail, TIMED_OUT } from '../process/run-process';
import { isLostInShell, shellLine } from '../process/shell-line';
import type { Differences } from './changes/differences';
import { watchConnections } from './connections';
import { ASKING_CALLS, watchForFaults, WITHOUT_STRACE } from './faults';
import { OWN_FOLDER } from './mounts';
import { NOTHING_OBSERVED, type Outcome, type Runner, type SandboxCommand } from './runner';
import { StartError, type Session } from './session';
import type { Sessions } from './sessions';
import { DEFAULT_PATH, installStandIns, recordedCalls, STAND_IN_FOLDER } from './stand-ins';
import { CallReader, CHANGING_CALLS, OPENING_CALLS } from './strace';
import { watchWrites } from './write-limit';
import { UNKNOWN_CONNECTION } from '../../engine/ledger/released-runs';

const KILLED = 137;

export class BubblewrapRunner implements Runner {
  constructor(
    private readonly sessions: Sessions,
    private readonly shared: readonly string[],
  ) {
    sessions.setting = { ...sessions.setting, tracing: { calls: ASKING_CALLS } };
  }

  async run(command: SandboxCommand, differences: Differences): Promise<Outcome> {
    try {
      return await this.runIn(await this.sessions.start(command.network), command, differences);
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      const failed = { exitCode: 1, timedOut: false, durationMs: 0, stdoutTail: '', stderrTail: error.message };
      return { ...NOTHING_OBSERVED, ...failed, started: false };
    }
  }

  mend(faults: readonly SandboxFault[]): boolean {
    return this.sessions.mend(faults);
  }

  close(): Promise<void> {
    return this.sessions.close();
  }

  private async runIn(session: Session, command: SandboxCommand, differences: Differences): Promise<Outcome> {
    const { conversation, connections } = session;
    const { writeLimitBytes, strace } = this.sessions.setting;
    const own = `${session.folder}/own`;
    this.sessions.isAsNew = false;
    if (command.input) {
      rmSync(`${own}/input`, { force: true });
      writeFileSync(`${own}/input`, command.input, { flag: 'wx' });
    }
    const reader = new CallReader(command.cwd);
    if (command.recordCalls) installStandIns(own, command, reader);
    const tails = { stdout: new Tail(), stderr: new Tail() };
    session.onOutput = (chunk, stream) => {
      tails[stream].add(chunk);
      command.onOutput?.(chunk, stream);
    };
    const [faultsAt, failed] = [watchForFaults(reader), watchConnections(reader)];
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
    const { exitCode = KILLED, lastProcess } = await session.run(lineFor(command), command.graceMs).finally(() => {
      clearTimeout(timer);
      hitWriteLimit = stopWatching() || ranOutOfSpace;
    });
    const durationMs = Math.round(nowMs() - startedAt);

    const isWritten = await session.layers?.compare(differences);
    this.sessions.isAsNew = !isWritten && !timedOut && !hitWriteLimit && connections?.isUnused() !== false;
    const count = (connections?.blocked(failed.ports) ?? 0) + failed.sockets;
    const [stdoutTail, stderrTail] = [tails.stdout.text(), tails.stderr.text()];
    return {
      exitCode: timedOut ? TIMED_OUT : exitCode,
      timedOut,
      durationMs,
      stdoutTail,
      stderrTail,
      started: true,
      requests: count > 0 ? [{ ...UNKNOWN_CONNECTION, count }] : [],
      calls: command.recordCalls ? recordedCalls(own) : [],
      faultsGiven: (changes) => (strace ? faultsAt({ changes, lastProcess }) : [WITHOUT_STRACE]),
      hitWriteLimit,
    };
  }
}

/** The command's variables are set inside, so that one such as LD_PRELOAD never reaches a program outside. */
function lineFor({ command, cwd, env = process.env, input, mergeStreams, recordCalls }: SandboxCommand): string {
  const searchPath = [STAND_IN_FOLDER, env['PATH'] ?? DEFAULT_PATH].join(path.delimiter);
  const wanted: NodeJS.ProcessEnv = recordCalls ? { ...env, PATH: searchPath } : env;
  const ours = { ...process.env };
  const differs = (name: string): boolean => isLostInShell(name) || (name !== 'PWD' && wanted[name] !== ours[name]);
  const differing = Object.keys({ ...ours, ...wanted }).filter(differs);
  const unset = differing.filter((name) => wanted[name] === undefined).flatMap((name) => ['-u', name]);
  const set = differing.flatMap((name) => (wanted[name] === undefined ? [] : `${name}=${wanted[name]}`));
  // `env` would take a program with `=` in its name for one more variable.
  const program = command[0]?.includes('=') ? ['/bin/sh', '-c', 'exec "$@"', 'sh', ...command] : command;
  const words = differing.length > 0 ? ['/usr/bin/env', ...unset, '--', ...set, ...program] : command;
  const redirections = `${input ? `<${OWN_FOLDER}/input` : ''} ${mergeStreams ? '2>&1' : ''}`;
  return `${shellLine(['cd', '--', cwd])} || exit 126; exec ${shellLine(words)} ${redirections}`;
}
