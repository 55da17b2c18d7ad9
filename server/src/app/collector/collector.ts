import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { CollectorSettings } from '../../engine/config/collector-settings';
import { MAX_SCRIPT_BYTES, TOO_LARGE } from '../../engine/check/limits';
import { UndecidedError, UsageError } from '../../engine/errors';
import { digestOf, type Digest } from '../../engine/text/digest';
import type { DecodedText } from '../../engine/text/encoding';
import { causeOf, displayPath, errorCode } from '../../host/files/paths';
import { projectPath } from '../../host/files/project';
import { sourceOf } from '../../host/files/source-file';
import { settingsFor } from './collector-settings';
import { inspectCollector, type CollectorInspection } from './inspect-collector';
import { LivePathUnknownError, type ProbeRequest } from './request';
import type { Masker } from '../../engine/run/mask/masker';
import { maskerFor } from '../run/secrets';

/** A collector as it was read, with the request's choices laid over the project file's. */
export interface Collector extends DecodedText {
  readonly file: string;
  /** For messages. */
  readonly name: string;
  readonly digest: Digest;
  readonly settings: CollectorSettings;
  readonly settingsSha256: string;
  readonly projectRoot: string | undefined;
  readonly inspection: CollectorInspection;
  /** Knows the secrets round it, and learns those of its runs. */
  readonly mask: Masker;
}

export async function readCollector(request: ProbeRequest): Promise<Collector> {
  const file = path.resolve(request.cwd, request.file);
  const name = displayPath(file, request.cwd);
  const fault = faultOfFile(file);
  if (fault) throw new UsageError(`Cannot read the collector ${name}: ${fault.cause}.`);
  if (statSync(file).size > MAX_SCRIPT_BYTES) throw new UndecidedError(`Cannot probe ${name}: ${TOO_LARGE}.`);
  const bytes = readFileSync(file);
  const source = sourceOf(bytes);
  if (source.kind !== 'text') throw new UndecidedError(`Cannot probe ${name}: it is a binary file.`);

  const { settings: configured, settingsSha256, project } = await settingsFor(file);
  const settings: CollectorSettings = {
    ...configured,
    live: request.live === undefined ? configured.live : projectPath(request.cwd, request.live),
    timeoutSeconds: request.timeoutSeconds ?? configured.timeoutSeconds,
    allow: [...configured.allow, ...(request.allow ?? []).map((glob) => projectPath(request.cwd, glob))],
    read: [...configured.read, ...(request.read ?? [])],
    args: request.args ?? configured.args,
    watch: [...new Set([...configured.watch, ...(request.watch ?? []).map((each) => projectPath(request.cwd, each))])],
  };
  const { text } = source;
  const inspection = await inspectCollector({ file, text, settings });
  const digest = digestOf(bytes);
  return {
    file,
    name,
    bytes,
    text,
    digest,
    settings,
    settingsSha256,
    projectRoot: project?.root,
    inspection,
    mask: maskerFor(path.dirname(file), request.cwd),
  };
}

/** The live file may be absent, as before a first run, but not unreadable or anything other than a file. */
export function livePathOf({ name, settings, inspection }: Collector, cwd: string, named = settings.live): string {
  const live = named === undefined ? inspection.livePath : ({ kind: 'known', path: named } as const);
  if (live.kind === 'unknown') throw new LivePathUnknownError(name, live.why);
  const fault = faultOfFile(live.path);
  if (fault && !fault.absent) {
    throw new UsageError(`Cannot read the live file ${displayPath(live.path, cwd)}: ${fault.cause}.`);
  }
  return live.path;
}

function faultOfFile(file: string): { readonly cause: string; readonly absent?: boolean } | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile())
      return { cause: stats.isDirectory() ? 'it is a folder, not a file' : 'it is not a plain file' };
    accessSync(file, constants.R_OK);
    return undefined;
  } catch (error) {
    return { cause: causeOf(error), absent: errorCode(error) === 'ENOENT' };
  }
}
