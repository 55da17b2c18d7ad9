import { jsonReport } from '../report/json';
import { defuseAnnotations, painter, type Paint } from '../report/terminal';

/** A result, on standard output. */
export function printText(text: string): void {
  process.stdout.write(asLines(defuseAnnotations(text)));
}

export function printJson(fields: object): void {
  process.stdout.write(jsonReport(fields));
}

/** Progress or an error, on standard error. */
export function printNote(text: string): void {
  process.stderr.write(asLines(defuseAnnotations(text)));
}

export function paintFor(stream: 'stdout' | 'stderr'): Paint {
  return painter(process[stream].isTTY && !process.env['NO_COLOR'] && process.env['TERM'] !== 'dumb');
}

function asLines(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}
