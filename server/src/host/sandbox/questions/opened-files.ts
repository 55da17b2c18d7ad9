import { readFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { SMALL_FILE_BYTES } from '../../files/file-digest';
import { statIfPresent } from '../../files/paths';
import { openedPath, OPENING_CALLS, pathsOf, programOf, type CallReader } from '../strace';

/** Most of what a run opens is code, which is nobody's lock, pipe or pid file. */
const CODE =
  /^\/(?:usr\/(?:s?bin|lib\w*|share|include)|lib\w*|proc|sys|dev(?!\/shm))\/|\/(?:node_modules|site-packages|\.git\/objects)\/|\.(?:pyc?|[cm]?[jt]sx?|go|rs|rb|so)$/;
const INTERPRETER = /^(?:(?:ba|da|z|k)?sh|python[\d.]*|node|perl|ruby|php)$/;
const MOST_SCRIPTS = 200;

/** The real files that a run opened. */
export class OpenedFiles {
  private readonly paths = new Set<string>();
  private readonly scriptPaths = new Set<string>();
  private readonly inlineScripts: Set<string>;
  private stats: Map<string, Stats> | undefined;
  private text: string | undefined;

  constructor(reader: CallReader, command: readonly string[]) {
    this.inlineScripts = new Set(command);
    reader.on(OPENING_CALLS, (call) => {
      // A pipe that nobody reads refuses a writer.
      const file = call.error === 'ENXIO' ? pathsOf(call)[0] : openedPath(call);
      if (file === undefined) return;
      if (!CODE.test(file) && !call.args.includes('O_DIRECTORY')) this.paths.add(file);
      const name = file.slice(file.lastIndexOf('/') + 1);
      const named = INTERPRETER.test(programOf(call)) ? call.command : call.command.slice(0, 1);
      const isScript = /\.(?:ba)?sh$/.test(name) || named.some((word) => path.basename(word) === name);
      if (isScript && this.scriptPaths.size < MOST_SCRIPTS) this.scriptPaths.add(file);
    });
    reader.on(['execve'], (call) => {
      if (INTERPRETER.test(programOf(call)) && this.inlineScripts.size < MOST_SCRIPTS)
        this.inlineScripts.add(call.command.join('\n'));
    });
  }

  /** Those that are no code, as they are on the real machine. */
  data(): ReadonlyMap<string, Stats> {
    this.stats ??= new Map(
      [...this.paths].flatMap((file) => {
        const stats = statIfPresent(file);
        return stats ? [[file, stats] as const] : [];
      }),
    );
    return this.stats;
  }

  /** The text of the scripts that it ran, all in one. It can raise a suspicion, and never clears one. */
  scripts(): string {
    this.text ??= [...this.inlineScripts, ...[...this.scriptPaths].map(smallText)].join('\n');
    return this.text;
  }
}

export function smallText(file: string): string {
  const stats = statIfPresent(file);
  try {
    return stats?.isFile() && stats.size <= SMALL_FILE_BYTES ? readFileSync(file, 'latin1') : '';
  } catch {
    return '';
  }
}
