import fs from 'node:fs';
import { Session } from 'node:inspector';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { fileURLToPath } from 'node:url';

export interface Frame {
  readonly script: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

const OWN = new RegExp(process.env['GATEPROOF_TRACE_OWN'] ?? '^$');
const FOREIGN = new RegExp(process.env['GATEPROOF_TRACE_FOREIGN'] ?? '^$');
const MARK = process.env['GATEPROOF_TRACE_MARK'] ?? '';
const DEEPEST_STACK = 200;
const MOST_LINES = 9;
const LONGEST_TEST_NAME = 300;

// A test may replace these with mocks.
const { existsSync, realpathSync } = fs;

const ownFiles = new Map<string, string | undefined>();
const sourceMaps = new Map<string, SourceMap | undefined>();

/** The frames of the user's own files, innermost first, counting the functions that await this one. */
export function ownFrames(): Frame[] {
  return callSites().flatMap((site) => {
    const script = site.getFileName() ?? '';
    const file = ownFile(script);
    return file ? { script, file, line: site.getLineNumber() ?? 1, column: site.getColumnNumber() ?? 1 } : [];
  });
}

/** Tells strace which lines are running. engine/run/causes/events.ts describes the marks. */
export function mark(scope: 'next' | 'path' | 'socket', subject: string, frames: readonly Frame[]): void {
  existsSync([MARK, scope, subject, runningTest(), ...frames.slice(0, MOST_LINES).map(sourceLine)].join('\x1f'));
}

export function field(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}

/** Has `before` called first, with the same receiver and arguments. */
export function wrap(owner: object, name: string, before: (args: unknown[], receiver: unknown) => void): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  function wrapped(this: unknown, ...args: unknown[]): unknown {
    try {
      before(args, this);
    } catch {
      // No fault of ours may reach the script.
    }
    return Reflect.apply(original as () => unknown, this, args);
  }
  const properties: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(original);
  Reflect.set(owner, name, Object.defineProperties(wrapped, properties));
}

/** Of the JavaScript runners, only Vitest tells code outside the test. */
function runningTest(): string {
  const current = field(field(globalThis, '__vitest_worker__'), 'current');
  const name = field(current, 'name');
  return field(current, 'type') === 'test' && typeof name === 'string' ? name.slice(0, LONGEST_TEST_NAME) : '';
}

/** `LINE:FILE`. Test runners and TypeScript loaders run rewritten code, whose lines are not the file's. */
function sourceLine({ script, file, line, column }: Frame): string {
  if (!sourceMaps.has(script)) sourceMaps.set(script, inlineSourceMap(script, file));
  const entry = sourceMaps.get(script)?.findEntry(line - 1, column - 1);
  return `${entry && 'originalLine' in entry ? entry.originalLine + 1 : line}:${file}`;
}

function callSites(): NodeJS.CallSite[] {
  const { stackTraceLimit } = Error;
  const prepare: unknown = Reflect.get(Error, 'prepareStackTrace');
  let sites: NodeJS.CallSite[] = [];
  Error.stackTraceLimit = DEEPEST_STACK;
  Error.prepareStackTrace = (_error, stack) => (sites = stack);
  // Reading the stack is what calls the function above.
  Reflect.get(new Error(), 'stack');
  Error.stackTraceLimit = stackTraceLimit;
  Reflect.set(Error, 'prepareStackTrace', prepare);
  return sites;
}

function ownFile(script: string): string | undefined {
  if (!ownFiles.has(script)) {
    const file = fileOf(script);
    ownFiles.set(script, file && file !== __filename && OWN.test(file) && !FOREIGN.test(file) ? file : undefined);
  }
  return ownFiles.get(script);
}

function fileOf(script: string): string | undefined {
  try {
    return /^(\/|file:)/.test(script)
      ? realpathSync.native(script.startsWith('/') ? script : fileURLToPath(script))
      : undefined;
  } catch {
    return undefined;
  }
}

/** Only the debugger knows the maps of code that went through `vm`. */
function inlineSourceMap(script: string, file: string): SourceMap | undefined {
  const session = new Session();
  let encoded: string | undefined;
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url, sourceMapURL } }) => {
    if (sourceMapURL?.startsWith('data:') && (url === script || fileOf(url) === file)) {
      encoded = sourceMapURL.slice(sourceMapURL.indexOf(',') + 1);
    }
  });
  session.post('Debugger.enable');
  session.disconnect();
  const payload = encoded && (JSON.parse(Buffer.from(encoded, 'base64').toString()) as SourceMapPayload);
  // A bundle's map leads to other files, and the bundle's own line is true as it is.
  return payload && payload.sources.length === 1 ? new SourceMap(payload) : undefined;
}
