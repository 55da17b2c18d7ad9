import { basename, dirname } from 'node:path/posix';
import type { Call, Change, ServiceRequest } from '../effects';
import type { OtherNames } from '../next-actions';
import type { FileAction } from './events';
import { pairUp } from './pairing';
import type { Act, Send, Trace } from './trace';

// Finds, for each thing that the refused run did, the act of the traced run that did the same.

export type TracedChange = Pick<Change, 'path' | 'kind' | 'from' | 'after' | 'cause' | 'program'>;

/** What tells the call that sent a write from all others. */
export interface Sender {
  /** Its own TCP port. */
  readonly port: number | undefined;
  /** Its id inside the sandbox. That of the latest to connect, so a guess. */
  readonly process: number | undefined;
  /** The first bytes of the write, as Latin-1. They are never stored. */
  readonly bytes: string;
}

/** A write that the traced run tried to send, and when it arrived. */
export interface HeldWrite extends Pick<ServiceRequest, 'service' | 'summary'>, Sender {
  readonly atMs: number;
}

type Acts<Effect> = ReadonlyMap<Effect, Act | undefined>;

/** Stands for the words of a command line that were too long or too many to keep. */
export const LEFT_OUT = '…';

/** The earliest act of the first group that has one made the change. A mapped file is written without a call. */
const ACTIONS: Readonly<Record<Change['kind'], readonly (readonly FileAction[])[]>> = {
  created: [['create', 'replace']],
  renamed: [['replace'], ['create']],
  removed: [['remove']],
  modified: [['write', 'replace', 'remove'], ['open'], ['time', 'mode']],
  touched: [['write', 'replace', 'remove', 'time'], ['open']],
  mode: [['mode'], ['replace', 'create']],
};

/** A name with a time or a random part in it differs between the two runs. `exists` asks the real machine. */
export function actsOfChanges(
  trace: Trace,
  changes: readonly TracedChange[],
  exists: (file: string) => boolean,
): { readonly acts: Acts<TracedChange>; readonly otherNames: OtherNames } {
  const otherNames = new Map<string, string>();
  const actOf = actFinder(trace);
  const acts = new Map(changes.map((change) => [change, actOf(change)]));
  const unexplained = changes.filter((change) => change.kind === 'created' && !acts.get(change));
  if (unexplained.length === 0) return { acts, otherNames };
  const wanted = new Set(changes.map(({ path }) => path));
  const others = [...trace.files].flatMap(([path, { remove }]) => {
    const act = wanted.has(path) || remove || exists(path) ? undefined : actOf({ path, kind: 'created' });
    return act ? [{ path, act }] : [];
  });
  unexplained.sort((one, other) => Number(BigInt(one.after?.mtimeNs ?? 0) - BigInt(other.after?.mtimeNs ?? 0)));
  for (const [change, other] of pairUp(unexplained, others, ({ path }) => path)) {
    acts.set(change, other.act);
    otherNames.set(change.path, other.path);
  }
  return { acts, otherNames };
}

export function actsOfCalls({ starts }: Trace, calls: readonly Call[]): Acts<Call> {
  const names = new Set(calls.map(({ command }) => command[0]));
  // A stand-in may go on to the real program, which is the same call.
  const candidates = new Set(
    starts.filter((act, index) => names.has(named(act.program)[0]) && !isSameStart(act, starts[index - 1])),
  );
  const acts = new Map<Call, Act>();
  for (const call of calls) {
    const act = [...candidates].find(({ program }) => isStartOf(program, call.command));
    if (act && candidates.delete(act)) acts.set(call, act);
  }
  const textOf = (each: Call | Act): string => named('command' in each ? each.command : each.program).join(' ');
  const others = calls.filter((call) => !acts.has(call));
  return new Map([...acts, ...pairUp(others, [...candidates], textOf)]);
}

export function actsOfRequests(
  { sends }: Trace,
  requests: readonly ServiceRequest[],
  held: readonly HeldWrite[],
): Acts<ServiceRequest> {
  const writes = requests.filter(({ outcome }) => outcome === 'held' || outcome === 'rolled-back');
  const twins = pairUp(writes, held, ({ service, summary }) => `${service} ${summary}`);
  const sendOf = ({ port, process, bytes, atMs }: HeldWrite): Act | undefined => {
    const isOwn = (send: Send): boolean =>
      send.port === undefined ? (process ?? send.process) === send.process : send.port === port;
    // A client may send on before it has an answer. Under TLS, or far into a long call, only the time tells.
    return (
      sends.findLast((send) => send.atMs <= atMs && send.port === port && send.bytes.includes(bytes)) ??
      sends.findLast((send) => send.atMs <= atMs && isOwn(send))
    );
  };
  return new Map([...twins].map(([request, write]) => [request, sendOf(write)]));
}

function actFinder({ files }: Trace): (change: TracedChange) => Act | undefined {
  const at = (file: string, actions: readonly FileAction[]): Act[] =>
    actions.flatMap((action) => files.get(file)?.[action] ?? []);
  // Remembered by folder, since a tree may be thousands deep.
  const known = { remove: new Map<string, Act[]>(), replace: new Map<string, Act[]>() };
  const above = (file: string, action: 'remove' | 'replace'): Act[] => {
    const folder = dirname(file);
    if (folder === dirname(folder)) return [];
    const acts = known[action].get(folder) ?? earliest([...at(folder, [action]), ...above(folder, action)]);
    known[action].set(folder, acts);
    return acts;
  };
  return ({ path, kind, from }) => {
    // Merely reading a database makes an empty write-ahead log, and a write reaches the database itself only later.
    const logged = kind === 'removed' ? [] : at(path.endsWith('-wal') ? path : `${path}-wal`, ['write']);
    const groups = [
      kind === 'created' && !path.endsWith('-wal') ? [] : logged,
      from === undefined ? [] : at(from, ['remove']),
      ...ACTIONS[kind].map((actions) => at(path, actions)),
    ];
    return earliest(
      groups.find((acts) => acts.length > 0) ?? above(path, kind === 'removed' ? 'remove' : 'replace'),
    )[0];
  };
}

function earliest(acts: readonly Act[]): Act[] {
  return acts.toSorted((one, other) => one.order - other.order).slice(0, 1);
}

function named([program = '', ...rest]: readonly string[]): string[] {
  return [basename(program), ...rest];
}

function isStartOf(program: readonly string[], command: readonly string[]): boolean {
  const isCut = program.at(-1) === LEFT_OUT;
  return (
    (isCut || program.length === command.length) &&
    named(program).every((word, index) => word === command[index] || word === LEFT_OUT)
  );
}

function isSameStart(act: Act, earlier: Act | undefined): boolean {
  return act.process === earlier?.process && named(act.program).join('\0') === named(earlier.program).join('\0');
}
