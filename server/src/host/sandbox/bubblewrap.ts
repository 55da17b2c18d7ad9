import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { SandboxFault } from '../../engine/run/effects';
import { nowMs } from '../clock';
import { lstatIfPresent } from '../files/links';
import { LONGEST_TIMER_MS, Tail, TIMED_OUT } from '../process/run-process';
import { isLostInShell, shellLine } from '../process/shell-line';
import type { Differences } from './changes/differences';
import { watchConnections } from './connections';
import { ASKING_CALLS, watchForFaults, WITHOUT_STRACE } from './faults';
import { OWN_FOLDER } from './mounts';
import { NOTHING_OBSERVED, type Outcome, type Runner, type SandboxCommand } from './runner';
import { Session, StartError, type SessionSetting } from './session';
import { DEFAULT_PATH, installStandIns, recordedCalls, STAND_IN_FOLDER } from './stand-ins';
import { CallReader, CHANGING_CALLS, OPENING_CALLS } from './strace';
import { treeToCopy, type Allowance } from './upper';
import { watchWrites } from './write-limit';
import { UNKNOWN_CONNECTION } from '../../engine/ledger/released-runs';

const KILLED = 137;
const MOST_COPIED_ENTRIES = 20_000;

/** Starting a sandbox takes longer than many a command, so one is used again while nothing in it was written. */
export class BubblewrapRunner implements Runner {
  private session: Session | undefined;
  private isAsNew = false;
  private readonly mended = new Set<string>();
  private readonly allowance: Allowance;

  constructor(
    private setting: SessionSetting,
    private readonly shared: readonly string[],
  ) {
    this.allowance = { entries: MOST_COPIED_ENTRIES, bytes: setting.writeLimitBytes / 8 };
    this.setting = { ...setting, tracing: { calls: ASKING_CALLS } };
  }

  /** Throws a `StartError`. Only a start with the real mounts tells: versions, kernels and file systems all have a say. */
  async start(hasNetwork = false, meanwhile?: () => Promise<void>): Promise<Session> {
    const { session } = this;
    if (session && this.isAsNew && !session.conversation.hasEnded && session.hasNetwork === hasNetwork) return session;
    await this.close();
    try {
      this.session = await Session.start(this.setting, hasNetwork, meanwhile);
    } catch (error) {
      if (!(error instanceof StartError) || !this.setting.strace) throw error;
      // This strace may be too old, or tracing forbidden.
      this.session = await Session.start({ ...this.setting, strace: undefined }, hasNetwork, meanwhile);
      this.setting = { ...this.setting, strace: undefined };
    }
    this.isAsNew = true;
    return this.session;
  }

  async run(command: SandboxCommand, differences: Differences): Promise<Outcome> {
    try {
      return await this.runIn(await this.start(command.network), command, differences);
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      const failed = { exitCode: 1, timedOut: false, durationMs: 0, stdoutTail: '', stderrTail: error.message };
      return { ...NOTHING_OBSERVED, ...failed, started: false };
    }
  }

  mend(faults: readonly SandboxFault[]): boolean {
    const before = this.setting;
    for (const { code, path: file } of before.privileged ? [] : faults) {
      if (file === undefined || this.mended.has(file) || !['EXDEV', 'EOVERFLOW'].includes(code)) continue;
      this.mended.add(file);
      const { workplaces, copies } = this.setting;
      const isFolder = lstatIfPresent(file)?.isDirectory();
      const tree = isFolder === (code === 'EXDEV') && treeToCopy(file, this.allowance);
      if (tree) this.setting = { ...this.setting, copies: [...copies, tree] };
      else if (code === 'EOVERFLOW') this.setting = { ...this.setting, workplaces: [...workplaces, file] };
    }
    if (this.setting !== before) this.isAsNew = false;
    return this.setting !== before;
  }

  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.close();
  }

  private async runIn(session: Session, command: SandboxCommand, differences: Differences): Promise<Outcome> {
    const { conversation, connections } = session;
    const { folder, writeLimitBytes, strace } = this.setting;
    const own = `${session.folder}/own`;
    this.isAsNew = false;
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
    const places = { memory: session.isInMemory ? session.folder : undefined, disk: [folder, ...this.shared] } as const;
    const stopWatching = watchWrites(places, writeLimitBytes, () => conversation.kill());
    const startedAt = nowMs();
    let hitWriteLimit = false;
    const { exitCode = KILLED, lastProcess } = await session.run(lineFor(command), command.graceMs).finally(() => {
      clearTimeout(timer);
      hitWriteLimit = stopWatching() || ranOutOfSpace;
    });
    const durationMs = Math.round(nowMs() - startedAt);

    const isWritten = await session.layers?.compare(differences);
    this.isAsNew = !isWritten && !timedOut && !hitWriteLimit && connections?.isUnused() !== false;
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
