import posix from 'node:path/posix';
import type { CollectorSettings } from '../../../config/collector-settings';
import type { ParsedFile } from '../../syntax/parsed-file';
import { LineIndex } from '../../../text/lines';
import { SOME_DESTINATION, type Surroundings } from './simulation';
import { simulate } from './simulate';

export type WorkedOutPath = { readonly assignedAt?: number } & (
  { readonly kind: 'known'; readonly path: string } | { readonly kind: 'unknown'; readonly why: string }
);

/** The live path is the destination constant's value in a run with the deploy flag. */
export function workOutLivePath(
  subject: ParsedFile,
  settings: CollectorSettings,
  surroundings: Surroundings,
): WorkedOutPath {
  const locate = (args: readonly string[]) =>
    simulate(subject, { purpose: 'locate', args, settings, surroundings }).destination;
  let destination = locate([settings.deployFlag, ...settings.args]);
  // `${1:-default}` takes the flag for a path.
  if (posix.basename(destination?.path ?? '') === settings.deployFlag) destination = locate(settings.args);
  if (destination?.path) return { kind: 'known', path: destination.path, assignedAt: destination.at };

  // The run may have ended early, or branched in a way that makes no difference.
  const { assigned } = simulate(subject, { purpose: 'survey', args: settings.args, settings, surroundings });
  // In a survey the constant reads as a placeholder, so an assignment that only resolves it gives that placeholder.
  const candidates = assigned.filter(({ path }) => path !== SOME_DESTINATION);
  const paths = new Set(candidates.map(({ path }) => (path && !derivesFromPlaceholder(path) ? path : undefined)));
  const [first] = candidates;
  const [only] = paths;
  if (!first) return { kind: 'unknown', why: `${settings.constant} is never given a path` };
  if (only && paths.size === 1) return { kind: 'known', path: only, assignedAt: first.at };
  const assignedAt = destination?.at ?? first.at;
  const line = new LineIndex(subject.text).lineOf(assignedAt);
  const why = paths.has(undefined)
    ? `the value of ${settings.constant} on line ${line} is known only when the collector runs`
    : `which assignment of ${settings.constant} applies is known only when the collector runs`;
  return { kind: 'unknown', why, assignedAt };
}

function derivesFromPlaceholder(path: string): boolean {
  return SOME_DESTINATION.split('/').some((name) => name !== '' && path.includes(name));
}
