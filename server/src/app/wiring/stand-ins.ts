import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Canary } from '../../engine/wiring/canaries';
import type { RunnerName } from '../../engine/wiring/runners';
import { FOLDER_VARIABLE, standInScripts } from './stand-in-scripts';

/** A folder of programs and modules that replay a canary in place of a test runner. */
export class StandIns {
  constructor(
    private readonly folder: string,
    private readonly runner: RunnerName,
  ) {}

  get wasCalled(): boolean {
    return existsSync(path.join(this.folder, 'called'));
  }

  /** Writes everything anew, since the last run could write here too. */
  load({ log, exitCode, report = '' }: Canary): void {
    rmSync(this.folder, { recursive: true, force: true });
    for (const [name, text] of Object.entries({
      ...standInScripts(this.runner),
      log,
      report,
      'exit-code': `${exitCode}\n`,
    })) {
      const file = path.join(this.folder, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  /** The variables to lay over `base`. */
  environment(base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const first = (name: string, value: string, separator: string): NodeJS.ProcessEnv => ({
      [name]: base[name] ? `${value}${separator}${base[name]}` : value,
    });
    const [python, preload] = [path.join(this.folder, 'python'), path.join(this.folder, 'preload.cjs')];
    return {
      [FOLDER_VARIABLE]: this.folder,
      ...first('PATH', path.join(this.folder, 'bin'), path.delimiter),
      ...(existsSync(python) && first('PYTHONPATH', python, path.delimiter)),
      ...(existsSync(preload) && first('NODE_OPTIONS', `--require ${JSON.stringify(preload)}`, ' ')),
    };
  }
}
