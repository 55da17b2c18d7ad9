import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { assignmentsIn, assignmentsInPlainText } from '../../engine/check/analysis/collector/assignments';
import { workOutLivePath, type WorkedOutPath } from '../../engine/check/analysis/collector/live-path';
import { missingMarkers, type CollectorLanguage } from '../../engine/check/analysis/collector/markers';
import type { Surroundings } from '../../engine/check/analysis/collector/simulation';
import type { CollectorSettings } from '../../engine/config/collector-settings';
import { kindOf } from '../../engine/check/kind';
import { scriptSource } from '../../engine/check/syntax/shell/source';
import { gapIn, type ParsedFile } from '../../engine/check/syntax/parsed-file';
import { applyEdits } from '../../engine/text/edits';
import { decodeText } from '../../engine/text/encoding';
import { plainText } from '../../engine/text/line-ends';
import type { Span } from '../../engine/text/span';
import { resolveLinks, statIfPresent } from '../../host/files/paths';
import { loadPythonParser } from '../../host/python-parser';

export interface InspectionRequest {
  readonly file: string;
  /** Without a byte order mark, and with line ends as they are in the file. */
  readonly text: string;
  readonly settings: CollectorSettings;
  /** What a relative `file` is relative to. */
  readonly cwd?: string;
}

/** What a collector's source shows. Spans index the request's text. */
export interface CollectorInspection {
  readonly language: CollectorLanguage;
  /** By plain text search, which a comment satisfies. */
  readonly missingMarkers: readonly string[];
  /** True for a language that gateproof does not parse. */
  readonly parses: boolean;
  /** Every assignment of the destination constant, in source order. */
  readonly assignments: readonly Span[];
  /** The assignment that decides the live path. Absent only when there is none. */
  readonly destination: Span | undefined;
  /** Worked out from the source alone: `settings.live` plays no part. */
  readonly livePath: LivePath;
  /** The same for a run that starts in another folder than the collector's own. */
  livePathFrom(folder: string): LivePath;
  /** The text with every assignment pointing at `sentinel`. In language `other` the text stays as it is. */
  withSentinel(sentinel: string): string;
}

/** `path` is absolute. `why` can follow "The live path cannot be worked out: ". */
export type LivePath =
  { readonly kind: 'known'; readonly path: string } | { readonly kind: 'unknown'; readonly why: string };

/** For a file that the collector imports or sources. */
const MAX_NEIGHBOUR_BYTES = 256 * 1024;

/** Reads a collector without running or importing it. */
export async function inspectCollector(request: InspectionRequest): Promise<CollectorInspection> {
  const { text, settings } = request;
  const file = path.resolve(request.cwd ?? '.', request.file);
  const language = languageOf(file, text);
  const common = { language, missingMarkers: missingMarkers(text, language, settings) };
  if (language === 'other') {
    const assignments = assignmentsInPlainText(text, settings.constant);
    const livePath = { kind: 'unknown', why: 'gateproof reads only Python and shell' } as const;
    const unchanging = { livePath, livePathFrom: () => livePath, withSentinel: () => text };
    return { ...common, parses: true, assignments, destination: assignments[0], ...unchanging };
  }

  const { plain } = plainText(text);
  const python = language === 'python' ? await loadPythonParser() : undefined;
  const parse = (source: string): ParsedFile => python?.parse(source) ?? scriptSource(source);
  const subject = parse(plain.text);
  const assignments = assignmentsIn(subject, settings.constant);
  const workOut = (folder: string): WorkedOutPath =>
    workOutLivePath(subject, settings, surroundingsOf(file, folder, parse));
  const live = workOut(path.dirname(file));
  const livePathFrom = (folder: string): LivePath => {
    const found = folder === path.dirname(file) ? live : workOut(folder);
    return found.kind === 'known'
      ? { kind: 'known', path: absolute(folder, found.path) }
      : { kind: 'unknown', why: found.why };
  };
  const destination = assignments.find(({ span }) => span.start === live.assignedAt) ?? assignments[0];
  return {
    ...common,
    parses: gapIn(subject) === undefined,
    assignments: assignments.map(({ span }) => plain.toHost(span)),
    destination: destination && plain.toHost(destination.span),
    livePath: livePathFrom(path.dirname(file)),
    livePathFrom,
    withSentinel: (sentinel) =>
      applyEdits(
        text,
        assignments.flatMap(({ redirect }) => redirect(sentinel)).map((edit) => ({ ...edit, ...plain.toHost(edit) })),
      ),
  };
}

function languageOf(file: string, text: string): CollectorLanguage {
  const language = kindOf(file, text)?.language;
  return language === 'python' || language === 'shell' ? language : 'other';
}

function surroundingsOf(file: string, folder: string, parse: (text: string) => ParsedFile): Surroundings {
  const loaded = new Map<string, ParsedFile | undefined>();
  const slashed = (name: string): string => name.replaceAll(path.sep, '/');
  return {
    file: slashed(file),
    folder: slashed(folder),
    home: slashed(homedir()),
    environment: process.env,
    resolve: (name) => slashed(resolveLinks(absolute(folder, name))),
    entryAt(name) {
      const stats = statIfPresent(absolute(folder, name));
      if (!stats) return 'absent';
      return stats.isDirectory() ? 'folder' : 'file';
    },
    load(name) {
      if (!loaded.has(name)) loaded.set(name, loadNeighbour(name, parse));
      return loaded.get(name);
    },
  };
}

function loadNeighbour(file: string, parse: (text: string) => ParsedFile): ParsedFile | undefined {
  const stats = statIfPresent(file);
  if (!stats?.isFile() || stats.size > MAX_NEIGHBOUR_BYTES) return undefined;
  try {
    const subject = parse(plainText(decodeText(readFileSync(file)).text).plain.text);
    return gapIn(subject) ? undefined : subject;
  } catch {
    return undefined;
  }
}

/** `..` after a symbolic link leads to the parent of the link's target, which `path.resolve` does not know. */
function absolute(folder: string, name: string): string {
  const [first = '', ...rest] = name.split(/(?<=^|\/)\.\.(?:\/+|$)/);
  return rest.reduce((reached, next) => path.resolve(resolveLinks(reached), '..', next), path.resolve(folder, first));
}
