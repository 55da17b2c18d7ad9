import { readFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import type { Script } from '../../../engine/run/steps/call-sites';
import { namesTests } from '../../../engine/run/test-commands';
import { SMALL_FILE_BYTES } from '../../files/file-digest';
import { statIfPresent } from '../../files/paths';
import { holds } from '../machine';
import { OWN_FOLDER } from '../mounts';
import { openedPath, OPENING_CALLS, pathsOf, programOf, type CallReader, type SystemCall } from '../strace';

/** Most of what a run opens is code, which is nobody's lock, pipe or pid file. */
const CODE =
  /^\/(?:usr\/(?:s?bin|lib\w*|share|include)|lib\w*|proc|sys|dev(?!\/shm))\/|\/(?:node_modules|site-packages|\.git\/objects)\/|\.(?:pyc?|[cm]?[jt]sx?|go|rs|rb|so)$/;
export const INTERPRETER = /^(?:(?:ba|da|z|k)?sh|python[\d.]*|node|perl|ruby|php)$/;
const INSTALLED_SCRIPT =
  /^\/(?:usr\/(?:s?bin|lib\w*|share)|etc\/profile[^/]*)\/|\/(?:node_modules|site-packages|lib\/(?:python\d|ruby|perl)[^/]*|\.(?:(?:py|rb|nod|go)env|nvm|asdf|sdkman))\//;
const SHELL_OF_FILE = /(?<=^#!.*\b)(?:ba|da|z|k)?sh\b/;
const MODULE = /\.(?:pyc?|[cm]?[jt]s|rb|pm)$/;
const MOST_SCRIPTS = 200;

/** The real files that a run opened. */
export class OpenedFiles {
  private readonly paths = new Set<string>();
  /** With the program that read each. */
  private readonly scriptPaths = new Map<string, string>();
  private readonly inlineScripts = new Map<string, string>();
  private readonly modules = new Set<string>();
  private own: Script[] | undefined;
  private stats: Map<string, Stats> | undefined;
  private text: string | undefined;

  constructor(
    reader: CallReader,
    private readonly command: readonly string[],
  ) {
    reader.on(OPENING_CALLS, (call) => {
      // A pipe that nobody reads refuses a writer, or lets it wait.
      const file = call.error === 'ENXIO' || call.error === 'ERESTARTSYS' ? pathsOf(call)[0] : openedPath(call);
      if (file === undefined) return;
      if (isData(file) && !call.args.includes('O_DIRECTORY')) this.paths.add(file);
      const name = file.slice(file.lastIndexOf('/') + 1);
      const named = INTERPRETER.test(programOf(call)) ? call.command : call.command.slice(0, 1);
      const isScript = /\.(?:ba)?sh$/.test(name) || named.some((word) => path.basename(word) === name);
      if (isScript && this.scriptPaths.size < MOST_SCRIPTS) this.scriptPaths.set(file, programOf(call));
      else if (MODULE.test(name) && this.modules.size < MOST_SCRIPTS && !INSTALLED_SCRIPT.test(file))
        this.modules.add(file.replace(/__pycache__\/([^./]+)[^/]*$/, '$1.py'));
    });
    reader.on(['execve'], (call) => {
      const code = call.command.find((_, at) => /^-\w*[cepE]$|^--eval$/.test(call.command[at - 1] ?? ''));
      if (code && INTERPRETER.test(programOf(call)) && this.inlineScripts.size < MOST_SCRIPTS)
        this.inlineScripts.set(code, programOf(call));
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
    const files = (): string[] => [...this.scriptPaths.keys()].map(smallText);
    return (this.text ??= [...this.command, ...this.inlineScripts.keys(), ...files()].join('\n'));
  }

  /** Those scripts one by one, with the modules that they load, and without those of installed packages. */
  ownScripts(): readonly Script[] {
    const script = (text: string, program: string, file?: string): Script => {
      const name = file && path.basename(file);
      const shell = /^(?:ba|da|z|k)?sh$/.exec(program) ?? (INTERPRETER.test(program) ? null : SHELL_OF_FILE.exec(text));
      const isShellCode = shell !== null || (name?.endsWith('.sh') && !INTERPRETER.test(program));
      return {
        name,
        file,
        text,
        ...(isShellCode && { shell: /^(?:da)?sh$/.test(shell?.[0] ?? '') ? 'dash' : 'other' }),
      };
    };
    // Tests make programs fail on purpose.
    const modules = namesTests(this.command) ? [] : [...this.modules];
    // Strace cuts a long word, and the command's own are known whole.
    const whole = (code: string): string => this.command.find((word) => word.startsWith(code)) ?? code;
    return (this.own ??= [
      ...[...this.inlineScripts].map(([code, program]) => script(whole(code), program)),
      ...[...this.scriptPaths].flatMap(([file, program]) =>
        INSTALLED_SCRIPT.test(file) || holds(OWN_FOLDER, file) ? [] : script(smallText(file), program, file),
      ),
      ...modules.map((file) => ({ name: path.basename(file), file, text: smallText(file) })),
    ]);
  }
}

/** A script that starts by its `#!` goes by its own name, which is `script` where the shell has told it. */
export function isShell(process: Pick<SystemCall, 'command'>, script?: string): boolean {
  return (
    /(?:^|\.)(?:ba|da|z|k)?sh$/.test(programOf(process)) || (script !== undefined && script === process.command[0])
  );
}

export function isData(file: string): boolean {
  return !CODE.test(file);
}

export function smallText(file: string): string {
  const stats = statIfPresent(file);
  try {
    return stats?.isFile() && stats.size <= SMALL_FILE_BYTES ? readFileSync(file, 'latin1') : '';
  } catch {
    return '';
  }
}
