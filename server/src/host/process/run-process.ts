import { constants } from 'node:os';
import { Writable, type Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { throwIfCancelled } from '../../engine/errors';
import { nowMs } from '../clock';
import { inheritedDescriptors } from './descriptors';
import { untilExit } from './exit-cleanup';
import { causeOf, errorCode } from '../files/paths';
import { killGroup, killTree, livingTree } from './process-tree';
import { isLostInShell } from './shell-line';

/** How much of each output stream is kept. */
export const TAIL_BYTES = 8 * 1024;
/** The exit code of a run that reached its time limit. */
export const TIMED_OUT = 124;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ProcessRequest {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Without it, standard input is empty. `inherit` gives the command our own, and every descriptor that we were given. */
  readonly input?: Readable | 'inherit';
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Gets the means to signal the command's group, which a terminal's Ctrl-C does not reach. */
  readonly onStart?: (send: (signal: NodeJS.Signals) => void) => void;
  /** Gets both streams whole, in the order in which they arrive. */
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  /** Sends both streams down one pipe, so that their lines keep their order and never land inside each other. */
  readonly mergeStreams?: boolean;
  /** Gives the command a descriptor 3, which stays open while any process that it starts lives. */
  readonly sparePipe?: boolean;
  /** The command does nothing before its first input and ends with its input, so it cannot outlive us. */
  readonly followsInput?: boolean;
  /** Waits for what the command leaves behind, in its group or holding its pipes, which is otherwise ended. */
  readonly waitForGroup?: boolean;
  /** With `waitForGroup`, what still lives this long after the command is ended, and that is no time-out. */
  readonly graceMs?: number;
  /** A temporary folder of this run. A process that works in there belongs to the run, even if it left the group. */
  readonly privateFolder?: string;
}

export interface ProcessResult {
  /** As a shell reports it: 124 for a time-out, 126 or 127 when it cannot start, 128 + n for signal n. */
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly durationMs: number;
  readonly stdoutTail: string;
  readonly stderrTail: string;
}

// The janitor can learn a process's id only once it runs. If we were killed in between, it would run on for ever, so
// this shell holds the command back until we say that the janitor knows.
const HOLD_BACK = `read -r gateproof_go <&4 || exit; exec 4<&-
case $1 in */*) ;; *) command -v -- "$1" >/dev/null || { echo "$1: command not found" >&2; exit 127; } ;; esac
exec "$@"`;
const POLL_MS = 20;
// A process that left the group can hold the pipes open for ever.
const DRAIN_MS = 500;

/** Runs a command in a process group of its own. Nothing of that group outlives the call. */
export async function runProcess(request: ProcessRequest): Promise<ProcessResult> {
  throwIfCancelled(request.signal);
  const isHeldBack = process.platform !== 'win32' && !request.followsInput;
  const [program = '', ...args] = isHeldBack ? heldBack(request) : request.command;
  const { input } = request;
  // Node cannot close a descriptor for the child alone, so a pipe that leads nowhere takes its place. It takes what is
  // written, since a broken one would end the writer before its next steps are seen.
  const covered = input === 'inherit' ? [] : inheritedDescriptors();
  const used = [input, true, true, request.sparePipe, isHeldBack];
  for (const descriptor of covered) used[descriptor] = true;
  const pipes = Array.from(used, (isUsed) => (isUsed ? 'pipe' : 'ignore'));
  const started = nowMs();
  const child = spawn(program, args, {
    cwd: request.cwd,
    env: request.env,
    detached: process.platform !== 'win32',
    windowsHide: true,
    stdio: input === 'inherit' ? [input, ...pipes.slice(1)] : pipes,
  });
  // A command may end without reading its input.
  if (child.stdin && input !== 'inherit') input?.pipe(child.stdin).on('error', () => undefined);
  request.onStart?.((signal) => killGroup(child.pid, signal));
  const tails = { stdout: new Tail(), stderr: new Tail() };
  const receive = (chunk: Buffer, stream: 'stdout' | 'stderr'): void => {
    tails[stream].add(chunk);
    request.onOutput?.(chunk, stream);
  };
  child.stdout?.on('data', (chunk: Buffer) => receive(chunk, 'stdout'));
  child.stderr?.on('data', (chunk: Buffer) => receive(chunk, 'stderr'));
  for (const pipe of child.stdio.slice(3)) pipe?.on('data', () => undefined).on('error', () => undefined);
  const covers = covered.map((descriptor) => child.stdio.at(descriptor));
  for (const cover of covers) if (cover instanceof Writable) cover.end();
  child.once('exit', () => covers.forEach((cover) => cover?.destroy()));
  let pipesOpen = true;
  const closed = new Promise((resolve) => child.once('close', resolve)).then(() => (pipesOpen = false));
  const tree = { leader: child.pid, privateFolder: request.privateFolder };

  let timedOut = false;
  let ended = false;
  const end = (): void => {
    ended = true;
    killTree(tree);
  };
  const timeOut = (): void => {
    timedOut = true;
    end();
  };
  const timer = setTimeout(timeOut, Math.min(request.timeoutMs ?? Infinity, LONGEST_TIMER_MS));
  const release = untilExit(end, child.pid ? [['kill', '-s', 'KILL', '--', `-${child.pid}`]] : []);
  if (child.stdio[4] instanceof Writable) child.stdio[4].end('\n');
  request.signal?.addEventListener('abort', end);

  const exitCode = await new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    child.once('error', (error) => {
      const missing = errorCode(error) === 'ENOENT';
      receive(Buffer.from(`${request.command[0]}: ${missing ? 'command not found' : causeOf(error)}\n`), 'stderr');
      resolve(missing ? 127 : 126);
    });
  });
  const graceEnds = nowMs() + (request.graceMs ?? Infinity);
  while (request.waitForGroup && !ended && (pipesOpen || livingTree(tree).length > 0)) {
    await (pipesOpen ? Promise.race([closed, sleep(POLL_MS)]) : sleep(POLL_MS));
    if (nowMs() > graceEnds) end();
  }
  clearTimeout(timer);
  killGroup(child.pid);
  release();
  request.signal?.removeEventListener('abort', end);
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  throwIfCancelled(request.signal);

  return {
    exitCode: timedOut ? TIMED_OUT : exitCode,
    timedOut,
    durationMs: Math.round(nowMs() - started),
    stdoutTail: tails.stdout.text(),
    stderrTail: tails.stderr.text(),
  };
}

function heldBack({ command, env = process.env, mergeStreams }: ProcessRequest): string[] {
  const lost = Object.keys(env).filter(isLostInShell);
  const restoring = lost.length > 0 ? ['/usr/bin/env', '--', ...lost.map((name) => `${name}=${env[name]}`)] : [];
  return ['/bin/sh', '-c', `${mergeStreams ? 'exec 2>&1; ' : ''}${HOLD_BACK}`, 'sh', ...restoring, ...command];
}

/** The second turn follows a whole poll, which delivers what pipes and watches hold. */
export async function readWhatIsQueued(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Keeps the end of a stream of any length. */
export class Tail {
  private kept: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.kept = Buffer.concat([this.kept, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }

  text(): string {
    return this.kept.toString('utf8');
  }
}
