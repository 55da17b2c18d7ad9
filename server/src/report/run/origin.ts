import path from 'node:path';
import { commandLine } from '../../engine/run/command-line';
import type { Cause, Change } from '../../engine/run/effects';
import { LineIndex } from '../../engine/text/lines';
import { markdownCode } from '../../engine/text/markdown';
import { shorten } from '../../engine/text/printable';
import { lineFrame } from '../check/code-frame';
import { printable, type Paint } from '../terminal';

/** Where a change or a request came from. */
export type Origin = Pick<Change, 'cause' | 'program'>;

const LONGEST_CODE = 100;

export function placeText({ path: file, line }: Cause): string {
  return `${file}:${line}`;
}

/** The program's command line, unless it only runs the script that the cause names anyway. */
export function programText({ cause, program }: Origin): string | undefined {
  const script = cause && path.basename(cause.path);
  const isNamed = program?.some((word) => path.basename(word) === script);
  return program && !isNamed ? shorten(commandLine(program), LONGEST_CODE) : undefined;
}

/** For a list: the line, or else the program's name. */
export function briefOrigin({ cause, program }: Origin): string {
  if (cause) return placeText(cause);
  return path.basename(program?.[0] ?? '');
}

/** Such as "job.py:3, called from job.py:5, through rm f", with `code` round each of those. */
export function originPhrase(origin: Origin, code: (text: string) => string = markdownCode): string {
  const { cause } = origin;
  const program = programText(origin);
  if (!cause) return program ? `${code(program)} (no line was found)` : '';
  const places = [cause, ...(cause.callers ?? [])].map((place) => code(placeText(place)));
  return `${places.join(', called from ')}${program ? `, through ${code(program)}` : ''}`;
}

/** The causing line, underlined, with its callers and its program. `sources` holds files' text by their paths. */
export function originLines(origin: Origin, sources: ReadonlyMap<string, string> | undefined, paint: Paint): string[] {
  const { cause } = origin;
  const codeAt = ({ path: file, line }: Cause): string => {
    const text = sources?.get(file) ?? '';
    const lines = new LineIndex(text);
    const { start, end } = line <= lines.lineCount ? lines.spanOf(line) : { start: 0, end: 0 };
    return text.slice(start, end).trim();
  };
  const callerLine = (caller: Cause): string =>
    `    ${paint('quiet', 'called from')} ${printable(`${placeText(caller)}  ${shorten(codeAt(caller), LONGEST_CODE)}`)}`.trimEnd();
  const isOnLine =
    cause &&
    codeAt(cause)
      .split(/[^\w.-]+/)
      .includes(path.basename(origin.program?.[0] ?? '/'));
  const program = isOnLine ? undefined : programText(origin);
  const text = cause && sources?.get(cause.path);
  return [
    ...(cause && text !== undefined ? lineFrame(text, cause.line, paint, 'bad') : []),
    ...(cause?.callers ?? []).map(callerLine),
    ...(program ? [`    ${paint('quiet', 'the program was')} ${printable(program)}`] : []),
  ];
}
