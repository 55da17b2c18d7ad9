import type { Cause, Change } from './effects';

/** What a tracer compares of a path, so that the line is the one that made this change and not an earlier one. */
export type Aspect = 'exists' | 'mode' | 'size' | 'content';

/**
 * A tracer's word that a path came to differ while one line ran. A line of its report holds, between tabs: the
 * path's index, `evidence`, `born`, `start`, `end`, `LINE:FILE`, the same for `enters` or nothing, and the test.
 */
export interface TraceEvent {
  readonly index: number;
  /**
   * `named`: the line itself used the path. `ran`: it did something that can write. `unsure`: so did something
   * else. `replaced`: it put another program in the script's place, and nobody looked afterwards.
   */
  readonly evidence: (typeof EVIDENCE)[number];
  /** When the process began, and when the line began and ended, in microseconds. */
  readonly born: number;
  readonly start: number;
  readonly end: number;
  readonly cause: Cause;
  /** The shell line that ran next, where the shell held the path open by then: a redirect round it may be the cause. */
  readonly enters?: Cause;
}

const EVIDENCE = ['named', 'ran', 'unsure', 'replaced'] as const;

export function aspectOf({ kind, path }: Pick<Change, 'kind' | 'path'>): Aspect {
  // Merely reading a database makes an empty write-ahead log.
  if (kind === 'created' && path.endsWith('-wal')) return 'size';
  if (kind === 'mode') return 'mode';
  return kind === 'modified' || kind === 'touched' ? 'content' : 'exists';
}

/** The traced command could write to the report too, so whatever is malformed is dropped. */
export function readTraceEvents(report: string): TraceEvent[] {
  return report.split('\n').flatMap((row) => {
    const [index, word, born, start, end, line, next, test] = row.split('\t');
    const evidence = EVIDENCE.find((known) => known === word);
    const [cause, enters] = [causeIn(line), causeIn(next)];
    if (!evidence || !cause) return [];
    return {
      index: Number(index),
      evidence,
      born: Number(born),
      start: Number(start),
      end: evidence === 'replaced' ? Infinity : Number(end),
      cause: { ...cause, ...(test && { test }) },
      ...(enters && { enters }),
    };
  });
}

/** From `LINE:FILE`. */
export function causeIn(text: string | undefined): Cause | undefined {
  const [, line, path] = /^([1-9]\d*):(\/.*)$/.exec(text ?? '') ?? [];
  return path === undefined ? undefined : { path, line: Number(line) };
}

/** Of all events of one path, the one that explains its first change. Where two lines could, there is none. */
export function decidingTraceEvent(events: readonly TraceEvent[]): TraceEvent | undefined {
  const firstEnd = events.reduce((least, { end }) => Math.min(least, end), Infinity);
  const first = events.filter(({ start }) => start <= firstEnd);
  const startedBy = (outer: TraceEvent, inner: TraceEvent): boolean =>
    inner.born > outer.born && inner.born >= outer.start && inner.end <= outer.end;
  // The line that started a process is still a true cause where that process cannot tell which of its own it was.
  const telling = first.filter((each) => each.evidence !== 'unsure' || !first.some((outer) => startedBy(outer, each)));
  const innermost = telling.filter((each) => !telling.some((inner) => startedBy(each, inner)));
  const named = innermost.filter(({ evidence }) => evidence === 'named');
  const [chosen, ...others] = named.length > 0 ? named : innermost;
  const isAgreed = others.every(({ cause }) => cause.path === chosen?.cause.path && cause.line === chosen.cause.line);
  return isAgreed && chosen?.evidence !== 'unsure' ? chosen : undefined;
}
