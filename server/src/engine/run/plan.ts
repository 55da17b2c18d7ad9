import type { Call, Change, Hindrance, ServiceRequest } from './effects';
import type { RunReason } from '../test-log/classification';
import type { Delta } from './delta';
import type { SortedChanges } from './harmless';

/** Every command that runs something is a plan for one runner. */
export interface Plan<Name extends string = string> {
  /** In order. In a sandbox, each starts from the real state. A generator may look at the records so far. */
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
  /** Laid over our own environment. `undefined` takes a variable away. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Standard input, which is otherwise empty. */
  readonly input?: Uint8Array;
  /** Without it, nothing is sent to any service. */
  readonly services?: ServiceAccess;
  /** A set-up keeps the real network and the real programs, and the later runs in its sandbox start from its writes. */
  readonly isSetup?: boolean;
  /** Its output is a test log: both streams go to standard output, so that the lines keep their order. */
  readonly isSuite?: boolean;
  /** An earlier run of these tests was not hindered, and this one decides nothing alone. It is traced less closely. */
  readonly isRepeat?: boolean;
  /** A Unix socket where nothing listens hinders it, as a closed port does. Other runs try many, and do without. */
  readonly needsItsSockets?: boolean;
  /** Its right answer may be to stop, so a usage error or a crash is left to the plan's table. */
  readonly mayRefuse?: boolean;
  /** The exit codes besides 0 that mean "ran to its end". With it, the project's own steps are held to them too. */
  readonly okExit?: readonly number[];
  /** The log of a test run that it is given to judge. Errors of those kinds, and its exit code, are left to the plan. */
  readonly replayedLog?: string;
  /** What still lives this long after the command is ended. Without it, the run waits until its time limit. */
  readonly graceSeconds?: number;
  /** A folder that the sandbox provides, and that this run must find absent. */
  readonly startsWithout?: string;
}

/** Services are spelled as for `--read`. */
export interface ServiceAccess {
  /** Reads reach these, and writes are held back. */
  readonly read?: readonly string[];
  /** The same for every service. */
  readonly network?: boolean;
  /** Traffic to these is real and unchecked. */
  readonly connect?: readonly string[];
}

export interface ChangeRule {
  /** A run that must change something shows that the others had something to hold back. */
  readonly must: 'change' | 'not-change';
  /** Files and folders that are read before and after, which also works without a sandbox. */
  readonly watched?: readonly string[];
  /** Paths whose change is harmless. */
  readonly isAllowed?: (path: string) => boolean;
}

/** All that one run did. Paths are absolute, and secrets are masked. */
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
  readonly requests: readonly ServiceRequest[];
  /** Ask `hindranceOf`, which also looks at the calls and requests. */
  readonly hindrances: readonly Hindrance[];
  /** Where a command that is not planned as a suite turned out to be one, and ran to its end. */
  readonly suite?: { readonly runner: string; readonly passed: boolean; readonly reason: RunReason };
  /** Files that it opened for writing or put back, and that look as they did. */
  readonly reopened: readonly string[];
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

/** For a run that only exists to show us something: an armed run, a probe's, or a traced one. */
export function onlyReading(services: ServiceAccess | undefined): ServiceAccess | undefined {
  return services && { read: [...(services.read ?? []), ...(services.connect ?? [])], network: services.network };
}

/** Its plan reads what it printed, so an error in there does not mean that it never reached its work. */
export function isJudgedElsewhere({ isSuite, isSetup }: PlannedRun): boolean {
  return Boolean(isSuite || isSetup);
}
