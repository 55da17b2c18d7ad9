import type { LogLine } from '../../classification';
import { detach, quote, Run } from '../run';

/** In characters. A report is parsed whole, unlike a log. */
const LARGEST_REPORT = 4 * 1024 * 1024;

const START = /^\s{0,8}<(?:\?xml |testsuites?[\s>/]|!DOCTYPE testsuite)/;

/** Either the run that a report describes, or why the report is refused. */
export type JUnitOutcome =
  { readonly run: Run; readonly refusal?: never } | { readonly run?: never; readonly refusal: string };

/** Gathers a JUnit XML report, which may follow other output such as npm's banner. */
export class JUnitReport {
  private opening: LogLine | undefined;
  private last = 0;
  private root: string | undefined;
  private complete = false;
  private size = 0;
  private parts: string[] = [];

  constructor(private readonly nameTests: boolean) {}

  /** Takes whole lines, however long. */
  read(line: LogLine): void {
    const { text } = line;
    if (this.complete || (!this.opening && !START.test(text))) return;
    this.opening ??= quote(line);
    this.root ??= /<(testsuites?)[\s>/]/.exec(text)?.[1] ?? (/<\w/.test(text) ? '' : undefined);
    if (this.root === '') {
      // Some other XML, which a test printed.
      this.opening = this.root = undefined;
      this.parts = [];
      this.size = 0;
      return;
    }
    this.size += text.length + 1;
    if (this.size <= LARGEST_REPORT) this.parts.push(detach(text));
    this.last = line.line;
    this.complete =
      text.endsWith(`</${this.root}>`) ||
      (text.includes(`<${this.root}`) && /<testsuites?\b[^<]*\/>$/.test(text.slice(-2000)) && this.parts.length <= 2);
  }

  async finish(): Promise<JUnitOutcome | undefined> {
    if (!this.opening || !this.root) return undefined;
    const run = new Run('junit', this.opening, this.nameTests);
    run.lastLine = this.last;
    const xml = this.parts.join('\n').trimStart();
    if (this.size > LARGEST_REPORT) return { refusal: 'The JUnit report is larger than 4 MiB.' };
    if (/<!DOCTYPE/i.test(xml.slice(0, xml.indexOf(`<${this.root}`))))
      return { refusal: 'The JUnit report has a DOCTYPE.' };
    if (!this.complete) return { run };
    const { readJUnitCases } = await import('./junit-cases');
    const fault = readJUnitCases(xml, run);
    return fault === undefined ? { run } : { refusal: `The JUnit report is not valid XML: ${fault}` };
  }
}
