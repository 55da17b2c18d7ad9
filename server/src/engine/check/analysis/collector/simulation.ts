import type { CollectorSettings } from '../../../config/collector-settings';
import type { ParsedFile } from '../../syntax/parsed-file';
import type { Span } from '../../../text/span';

/** What a collector's source can ask of the machine it runs on. Paths have forward slashes. */
export interface Surroundings {
  /** The collector's absolute path. */
  readonly file: string;
  /** Where it runs. Default: its own folder. */
  readonly folder?: string;
  readonly home: string;
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** Follows the symbolic links in an absolute path. */
  resolve(path: string): string;
  /** Undefined where that cannot be told. */
  entryAt(path: string): 'file' | 'folder' | 'absent' | undefined;
  /** Parses a file that the collector imports or sources; undefined when that fails. */
  load(path: string): ParsedFile | undefined;
}

/**
 * One run of a collector on paper: its source is followed with the values that the text fixes, and
 * both ways where a condition is unknown.
 *
 * - `locate` follows it to the end, for the destination's value.
 * - `guard` stops where a guard that it cannot read may have run, so each write that it sees is unguarded.
 * - `survey` takes every branch and enters every function.
 */
export interface Simulation {
  readonly purpose: 'locate' | 'guard' | 'survey';
  readonly args: readonly string[];
  readonly settings: CollectorSettings;
  readonly surroundings: Surroundings;
  /** A statement after which the run ends. */
  readonly until?: Span;
}

export interface Trace {
  /** The destination's last value. Absent when it was never given one. */
  readonly destination?: Assigned;
  readonly assigned: readonly Assigned[];
  /** Changes to the destination. */
  readonly writes: readonly Write[];
  /** In a survey, each piece of source that gives a path, in the order of evaluation. */
  readonly mentions: readonly Mention[];
  /** Whether any condition looked at the deploy flag. */
  readonly flagTested: boolean;
  /** Whether the run got past `until` with the destination assigned. */
  readonly arrived: boolean;
}

export interface Assigned {
  /** The offset of the assignment. */
  readonly at: number;
  /** Absolute; undefined when it is unknown. */
  readonly path: string | undefined;
  /** The offset of the assignment whose value this one replaces. */
  readonly replaces?: number;
}

export interface Write {
  readonly span: Span;
  /** The destination's value at that moment. */
  readonly path: string;
  readonly effect: 'writes' | 'truncates' | 'removes' | 'replaces' | 'touches';
}

export interface Mention {
  readonly span: Span;
  readonly path: string;
  /** A name or a call that only hands on a path spelled elsewhere. */
  readonly isReference: boolean;
}

/** Stands for the destination where its value is unknown, and throughout a survey. */
export const SOME_DESTINATION = '/«folder»/«destination»';

const SOME_HOME = '/«home»';

/** The rules give the same findings on every machine, so they run in no real one. */
export const NOWHERE: Surroundings = {
  file: '/«project»/«scripts»/«collector»',
  home: SOME_HOME,
  environment: { HOME: SOME_HOME },
  resolve: (path) => path,
  entryAt: () => undefined,
  load: () => undefined,
};
