import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { Call, SandboxFault } from '../../../engine/run/effects';
import { findProgram } from '../../process/programs';
import { kernelText } from '../machine';
import { openedPath, OPENING_CALLS, programOf, type CallReader, type SystemCall } from '../strace';
import { smallText } from './opened-files';
import { LOOK_UP_CALLS, SUSPECTED, type Comparison, type RunEnd } from './question';

export const PROCESS_CALLS = ['kill', 'pidfd_open'];

const FINDER = /^(?:pgrep|pkill|pidof|killall)$/;
const PID_FILE_BYTES = 256;
const PID_FILE_NAME = /pid|lock|^\/(?:var\/)?run\//i;
const MOST_SEARCHES = 20;
const SEARCH_TIMEOUT_MS = 5000;

/** The sandbox shows only its own processes. */
export function watchProcesses(reader: CallReader): Comparison {
  const missed = new Set<number>();
  const searches = new Map<string, SystemCall>();
  const listers = new Set<string>();
  reader.on(PROCESS_CALLS, ({ args, error }) => error === 'ESRCH' && missed.add(Math.abs(parseInt(args))));
  reader.on([...OPENING_CALLS, ...LOOK_UP_CALLS], (call) => {
    const id = call.error === 'ENOENT' ? /"\/proc\/(\d+)[/"]|<\/proc>, "(\d+)[/"]/.exec(call.args) : null;
    if (id) missed.add(Number(id[1] ?? id[2]));
    const isListing = call.args.includes('O_DIRECTORY') && openedPath(call) === '/proc';
    if (isListing && !FINDER.test(programOf(call)) && !idsAskedBy(call)) listers.add(programOf(call));
  });
  reader.on(['execve'], (call) => {
    if (call.error) return;
    for (const id of idsAskedBy(call) ?? []) missed.add(id);
    if (FINDER.test(programOf(call)) && searches.size < MOST_SEARCHES) searches.set(call.command.join('\0'), call);
  });

  return (end) => {
    const recorded = pidFiles(end);
    const outside = [...missed].filter((id) => (id > end.lastProcess || recorded.has(id)) && isRunning(id));
    return [
      ...outside.map((id) => unseen(`It asked for process ${id} (\`${nameOf(id)}\`), which runs outside the sandbox.`)),
      ...[...searches.values()].flatMap(compareSearch),
      ...[...listers].map((name) =>
        unseen(`\`${name || 'It'}\` listed the processes, and the sandbox hides the machine's.`),
      ),
      ...(end.lookedClosely ? [] : suspicions(recorded, end)),
    ];
  };
}

/** A signal by name that found nobody in the sandbox was meant for the machine. */
export function watchSignals(reader: CallReader): Call[] {
  const calls: Call[] = [];
  reader.onExit((process) => {
    const [name, args] = [programOf(process), process.command.slice(1)];
    const signals = (name === 'pkill' && !asksForRelatives(args)) || name === 'killall';
    if (signals && process.exitCode === 1 && !args.includes('-0'))
      calls.push({ command: [name, ...args], effect: 'changes' });
  });
  return calls;
}

function asksForRelatives(args: readonly string[]): boolean {
  return args.some((word) => /^(?:-[Pgs]\d*|--(?:parent|pgroup|session)(?:=.*)?)$/.test(word));
}

/** For `ps -p 7,8`. Nothing where it asks for all processes, or by name. */
function idsAskedBy(call: SystemCall): number[] | undefined {
  if (programOf(call) !== 'ps') return undefined;
  const args = call.command.slice(1).join(' ');
  const list = /(?:^| )(?:-?[a-z]*[pq]|--p?pid)[ =]?(\d[\d, ]*)|^(\d[\d ]*)$/.exec(args);
  if (!list || /(?:^| )(?:-\w*[eACuU]|-?ax|aux)/.test(args.replace(/-o ?\S+/g, ''))) return undefined;
  return (list[1] ?? list[2] ?? '').split(/\D+/).filter(Boolean).map(Number);
}

/** Puts the same question to the real machine. */
function compareSearch(call: SystemCall): SandboxFault[] {
  const [name, args] = [programOf(call), call.command.slice(1)];
  if (/^p(?:grep|kill)$/.test(name) && asksForRelatives(args)) return [];
  if (args.some((word) => /^(?:--help|--version|-V)$/.test(word))) return [];
  const found = searchOutside(name, args, call.cwd);
  if (found?.length === 0) return [];
  const what = found?.[0] === undefined ? 'a process' : `process ${found[0]} (\`${nameOf(found[0])}\`)`;
  return [unseen(`\`${[name, ...args].join(' ')}\` looked for ${what}, and the sandbox hides the machine's.`)];
}

/** Only `pgrep` and `pidof` run here, which send no signal. Nothing where they cannot tell. */
function searchOutside(name: string, args: readonly string[], cwd: string): number[] | undefined {
  const isByName = name === 'pidof' || name === 'killall';
  const program = findProgram(isByName ? 'pidof' : 'pgrep', '/');
  // Signals go, and so do the options that would print something else than every id.
  const words = isByName
    ? args.filter((word) => !word.startsWith('-') || word === '-x')
    : args
        .filter((word) => !/^-(?:\d+|[A-Z]{3,}\d?|-(?:count|newest|oldest|echo|signal=.*))$/.test(word))
        .map((word) => (/^-[a-z]+$/.test(word) ? word.replace(/[cnoeq]/g, '') : word))
        .filter((word) => word !== '-');
  if (!program || words.includes('--signal')) return undefined;
  const { status, stdout } = spawnSync(program, words, { cwd, encoding: 'utf8', timeout: SEARCH_TIMEOUT_MS });
  if (status !== 0 && status !== 1) return undefined;
  const ids = stdout.match(isByName ? /\d+/g : /^\d+/gm) ?? [];
  return ids.map(Number).filter((id) => !isOurs(id) || isInSandbox(id));
}

/** Once the command has ended, that is strace or our shell, which its search has found too. */
function isInSandbox(id: number): boolean {
  const depthOf = (each: number): number =>
    /^NSpid:.*/m.exec(kernelText(`/proc/${each}/status`))?.[0].split('\t').length ?? 0;
  return depthOf(id) > depthOf(process.pid);
}

/** We, what we started, and the shells that started us, whose command lines hold the command's own words. */
function isOurs(id: number): boolean {
  const startedUs = (): boolean =>
    lineOf(process.pid).includes(id) &&
    kernelText(`/proc/${id}/cmdline`).includes(path.basename(process.argv.at(-1) ?? ''));
  return lineOf(id).includes(process.pid) || startedUs();
}

/** A process and its ancestors. */
function lineOf(id: number): number[] {
  return id > 0 ? [id, ...lineOf(Number(/^PPid:\s*(\d+)/m.exec(kernelText(`/proc/${id}/status`))?.[1] ?? 0))] : [];
}

/** The files that it opened and that begin with the id of a running process, by that id. */
function pidFiles({ opened }: RunEnd): Map<number, string> {
  const small = [...opened.data()].filter(([, stats]) => stats.isFile() && stats.size <= PID_FILE_BYTES);
  return new Map(
    small.flatMap(([file]) => {
      const id = Number(/^\s*(\d{2,7})[ \t]*\r?$/m.exec(smallText(file).split('\n', 1)[0] ?? '')?.[1]);
      return id && isRunning(id) ? [[id, file] as const] : [];
    }),
  );
}

/** `[ -d /proc/7 ]` is a mere look-up. Where the run can be repeated, a weak sign of one is enough. */
function suspicions(recorded: ReadonlyMap<number, string>, { opened, mayRepeat }: RunEnd): SandboxFault[] {
  const read = [...recorded]
    .filter(([, file]) => mayRepeat || PID_FILE_NAME.test(file))
    .map(([id, file]) => `It read ${file}, which names process ${id} outside the sandbox.`);
  const mayLookUp =
    mayRepeat && /\/proc\/["']?[$\d{%]|\s-[bce] "?\/dev\/(?!null|tty\b|std|fd\/)/.test(opened.scripts());
  const details = [...read, ...(mayLookUp ? ['It may look for a process or a device that the sandbox hides.'] : [])];
  return details.map((detail) => ({ code: SUSPECTED, detail }));
}

function unseen(detail: string): SandboxFault {
  return { code: 'ESRCH', detail };
}

/** The shell that started us counts, since it would also have started the real run. */
function isRunning(id: number): boolean {
  return id > 1 && kernelText(`/proc/${id}/cmdline`) !== '' && !lineOf(id).includes(process.pid);
}

function nameOf(id: number): string {
  return kernelText(`/proc/${id}/comm`).trim();
}
