import posix from 'node:path/posix';
import type { CollectorSettings } from '../../../config/collector-settings';
import type { Fix } from '../../rules/rule';
import { gapIn, isPython, type ParsedFile } from '../../syntax/parsed-file';
import type { Span } from '../../../text/span';
import { flagAt } from '../dry-run/switches';
import { assignmentsIn } from './assignments';
import { guardFor } from './guard-fix';
import { workOutLivePath } from './live-path';
import { occurrencesOf, requiredMarkers } from './markers';
import { normalize } from './paths';
import { codeTest } from './prose';
import { NOWHERE, SOME_DESTINATION, type Simulation, type Trace, type Write } from './simulation';
import { simulate } from './simulate';
import { unreadFlag, type UnreadFlag } from './unread-flag';

/** What the collector rules know of one file. */
export interface CollectorFacts {
  readonly text: string;
  readonly settings: CollectorSettings;
  /** False when part of the file could not be read, so that finding nothing proves nothing. */
  readonly isWhole: boolean;
  readonly markers: readonly Marker[];
  readonly assignments: readonly Span[];
  readonly survey: Trace;
  readonly unguardedWrites: readonly UnguardedWrite[];
  /** Whether any of those runs looked at the deploy flag. */
  readonly flagTested: boolean;
  readonly unreadFlag: UnreadFlag | undefined;
  /** Inserts a guard, where the collector's shape allows one that holds. */
  readonly guardFix: () => Fix | undefined;
}

export interface Marker {
  readonly marker: string;
  readonly occurrences: readonly Span[];
  readonly isInCode: boolean;
}

/** The probe's legs, on paper. */
export type Route = 'bare' | 'explicit-live' | 'out-elsewhere';

export interface UnguardedWrite extends Write {
  /** The first route that reaches it. */
  readonly route: Route;
}

export function factsOf(subject: ParsedFile, settings: CollectorSettings): CollectorFacts {
  const { text } = subject;
  const run = (purpose: Simulation['purpose'], args: readonly string[], until?: Span): Trace =>
    simulate(subject, { purpose, args: [...args, ...settings.args], settings, surroundings: NOWHERE, until });
  const workedOut = workOutLivePath(subject, settings, NOWHERE);
  const live = workedOut.kind === 'known' ? normalize(workedOut.path) : SOME_DESTINATION;
  // A collector may point the constant itself at another file when the flag is absent.
  const liveWrites = (trace: Trace | undefined): Write[] => trace?.writes.filter(({ path }) => path === live) ?? [];
  const traces = new Map<Route, Trace>([['bare', run('guard', [])]]);
  if (text.includes(settings.outFlag)) {
    traces.set('explicit-live', run('guard', [settings.outFlag, live]));
    traces.set('out-elsewhere', run('guard', [settings.outFlag, '/«elsewhere»/«file»']));
  }
  const writes = new Map<number, UnguardedWrite>();
  for (const [route, trace] of traces) {
    for (const write of liveWrites(trace))
      if (!writes.has(write.span.start)) writes.set(write.span.start, { ...write, route });
  }

  const isCode = codeTest(subject, settings);
  const markers = requiredMarkers(isPython(subject) ? 'python' : 'shell', settings).map((marker) => {
    const occurrences = occurrencesOf(marker, text, settings);
    return { marker, occurrences, isInCode: occurrences.some(isCode) };
  });
  const isWhole = gapIn(subject) === undefined;
  const assignments = assignmentsIn(subject, settings.constant).map(({ span }) => span);

  /** Only then does comparing its value with the live path guard anything. It may name a folder or a part of the name instead. */
  function outNamesTheFile(): boolean {
    const writesLive = (route: Route): boolean => liveWrites(traces.get(route)).length > 0;
    if (writesLive('out-elsewhere') || (writesLive('bare') && !writesLive('explicit-live'))) return false;
    const { dir, base, name } = posix.parse(live);
    const parts = [dir, base, name, posix.join(dir, name), posix.join(dir, `${name}.«other»`)];
    return parts.every((part) => part === live || liveWrites(run('guard', [settings.outFlag, part])).length === 0);
  }

  /** The flags such as `--dry-run` that keep the collector from writing. Undefined where that cannot be told. */
  function dryRunFlags(): string[] | undefined {
    const named = new Set(
      text.match(/--[\w-]+/g)?.filter((flag) => flagAt(flag, { start: 0, end: 0 })?.role === 'holds-back'),
    );
    const writes = (...args: string[]): boolean => run('locate', args).writes.length > 0;
    if (named.size > 0 && !writes()) return undefined;
    return [...named].filter(
      (flag) => !writes(flag) && !(traces.has('explicit-live') && writes(flag, settings.outFlag, live)),
    );
  }

  function findFix(): Fix | undefined {
    const dryRuns = isWhole ? dryRunFlags() : undefined;
    const guard = dryRuns && guardFor(subject, { ...settings, dryRuns }, assignments);
    if (!guard || (guard.allowsOut && !outNamesTheFile())) return undefined;
    const before = run('guard', [], guard.after);
    if (!before.arrived || before.writes.length > 0) return undefined;
    return { title: `Insert a guard that asks for ${settings.deployFlag}`, safety: 'unsafe', edits: guard.edits };
  }
  let found: { fix: Fix | undefined } | undefined;
  return {
    text,
    settings,
    isWhole,
    markers,
    assignments,
    survey: run('survey', []),
    unguardedWrites: [...writes.values()],
    flagTested: [...traces.values()].some(({ flagTested }) => flagTested),
    unreadFlag: isWhole ? unreadFlag(subject, settings.deployFlag) : undefined,
    guardFix: () => (found ??= { fix: findFix() }).fix,
  };
}
