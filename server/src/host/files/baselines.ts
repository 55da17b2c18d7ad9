import path from 'node:path';
import type { BaselineEntry } from '../../engine/config/baseline';
import { UndecidedError, UsageError } from '../../engine/errors';
import { decodeText } from '../../engine/text/encoding';
import { ancestors, causeOf, displayPath, readNamedFile, statIfPresent } from './paths';
import { projectFileIn } from './project';

export const BASELINE_FILE = 'gateproof-baseline.json';

export interface Baseline {
  readonly file: string;
  /** By the path of the file that they belong to. */
  readonly entries: Map<string, readonly BaselineEntry[]>;
}

/** Finds the baseline of many files while reading each once. */
export class Baselines {
  private readonly homes = new Map<string, string>();
  private readonly byHome = new Map<string, Promise<Baseline>>();

  /** `fallback` is the baseline's folder for a file that has neither a baseline nor a project file above it. */
  constructor(private readonly fallback: string) {}

  /** The baseline that covers an absolute path, which may not be written yet, and the path's name in it. */
  async of(file: string): Promise<{ baseline: Baseline; key: string }> {
    const home = this.homeOf(path.dirname(file));
    let baseline = this.byHome.get(home);
    if (!baseline) this.byHome.set(home, (baseline = readBaseline(path.join(home, BASELINE_FILE))));
    return { baseline: await baseline, key: path.relative(home, file).replaceAll(path.sep, '/') };
  }

  private homeOf(folder: string): string {
    let home = this.homes.get(folder);
    if (home === undefined) {
      const holdsOne = (ancestor: string): boolean =>
        (statIfPresent(path.join(ancestor, BASELINE_FILE)) ?? projectFileIn(ancestor)) !== undefined;
      this.homes.set(folder, (home = [...ancestors(folder)].find(holdsOne) ?? this.fallback));
    }
    return home;
  }
}

/** Entries of files that no longer exist are left out. */
export async function writeBaseline({ file, entries }: Baseline): Promise<void> {
  const [{ formatBaseline }, { replaceFile }] = await Promise.all([
    import('../../engine/config/baseline-format'),
    import('./replace-file'),
  ]);
  const kept = [...entries].filter(([key]) => statIfPresent(path.resolve(path.dirname(file), key)));
  try {
    await replaceFile(file, formatBaseline(kept.flatMap(([, ofFile]) => ofFile)));
  } catch (error) {
    throw new UndecidedError(`Cannot write the baseline ${displayPath(file)}: ${causeOf(error)}.`);
  }
}

async function readBaseline(file: string): Promise<Baseline> {
  const entries = new Map<string, BaselineEntry[]>();
  if (!statIfPresent(file)) return { file, entries };
  const { parseBaseline } = await import('../../engine/config/baseline-format');
  const parsed = parseBaseline(decodeText(readNamedFile(file, 'the baseline')).text);
  if ('problem' in parsed) throw new UsageError(`Cannot use the baseline ${displayPath(file)}: ${parsed.problem}.`);
  for (const entry of parsed.entries) {
    if (!entries.get(entry.path)?.push(entry)) entries.set(entry.path, [entry]);
  }
  return { file, entries };
}
