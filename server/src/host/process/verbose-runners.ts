import path from 'node:path';
import { mayHideRunner } from '../../engine/test-log/commands';
import { assetPath } from '../files/assets';
import { findProgram } from './programs';

/**
 * A PATH on which a `go test` or `prove` that a script or `make` starts gets `-v`, which shows skips. `GOFLAGS=-v`
 * would also change what `go build` and `go run` print.
 */
export function pathShowingSkips(
  command: readonly string[],
  cwd: string,
  searchPath = process.env['PATH'],
): { PATH?: string } {
  if (!searchPath || !mayHideRunner(command)) return {};
  // A script may ask whether the program is installed.
  const folders = ['go', 'prove'].filter((name) => findProgram(name, cwd)).map((name) => assetPath(`verbose/${name}`));
  return { PATH: [...folders, searchPath].join(path.delimiter) };
}
