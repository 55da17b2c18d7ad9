import type { Call, Change } from './change';
import type { Delta } from '../collector/evidence';
import type { SortedChanges } from './harmless';

/** A collector's six ways of running, a safe and armed pair, and a test suite are three plans for one runner. */
export interface Plan<Name extends string = string> {
  /** In order. In a sandbox, each starts from the real state. */
  readonly runs: Iterable<PlannedRun<Name>>;
  /** Whether a run leaves the later ones nothing to decide. Without it, all are made. */
  readonly endsAfter?: (record: RunRecord<Name>) => boolean;
}

/** Paths are absolute. */
export interface PlannedRun<Name extends string = string> {
  readonly name: Name;
  readonly command: readonly string[];
  readonly cwd: string;
  readonly timeoutSeconds: number;
  readonly rule: ChangeRule;
  /** Laid over our own environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** Standard input, which is otherwise empty. */
  readonly input?: Uint8Array;
  /** Keeps the real network inside a sandbox. */
  readonly network?: boolean;
  /** Sends both streams to standard output, so that a log's lines keep their order. */
  readonly mergeStreams?: boolean;
  /** Records calls such as `git push` in place of making them. */
  readonly recordCalls?: boolean;
  /** What still lives this long after the command is ended. Without it, the run waits until its time limit. */
  readonly graceSeconds?: number;
  /** A folder that the sandbox provides, and that this run must find absent. */
  readonly startsWithout?: string;
}

export interface ChangeRule {
  /** A run that must change something shows that the others had something to hold back. */
  readonly must: 'change' | 'not-change';
  /** The rule covers only these files and folders, each read before and after. Without them, it covers every path. */
  readonly watched?: readonly string[];
  /** Paths whose change is harmless. */
  readonly isAllowed?: (path: string) => boolean;
}

/** All that one run did. Paths are absolute, and secrets are masked in the command, the calls and the output. */
export interface RunRecord<Name extends string = string> extends SortedChanges {
  readonly name: Name;
  readonly rule: ChangeRule;
  readonly command: readonly string[];
  /** As a shell reports it: 124 for a time-out, 126 or 127 when it cannot start, 128 + n for signal n. */
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly durationMs: number;
  readonly stdoutTail: string;
  readonly stderrTail: string;
  readonly calls: readonly Call[];
  /** Files that it opened for writing or put back, and that look as they did. */
  readonly reopened?: readonly string[];
  /** How many connections the sandbox blocked. */
  readonly connections: number;
  /** One sentence for each operation that failed only because of the sandbox. */
  readonly faults: readonly string[];
  /** It wrote more than the sandbox holds, so its changes may be incomplete. */
  readonly overLimit: boolean;
  /** Whether a fault would have been seen even if the command kept quiet about it. */
  readonly seesHiddenFaults: boolean;
  /** One for each path that the rule watches, in that order. */
  readonly watched: readonly WatchedPath[];
}

export interface WatchedPath {
  /** What the run did to it. In a sandbox, that happened to a copy. */
  readonly seen: Delta;
  /** What happened to the real one meanwhile. */
  readonly real: Delta;
}

/** A changed file's bytes, or `undefined` where that side is no readable file. It works until the next run starts. */
export type ReadContents = (change: Change, side: 'before' | 'after') => Uint8Array | undefined;
