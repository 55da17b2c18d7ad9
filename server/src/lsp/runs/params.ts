import {
  array,
  boolean,
  enum as oneOf,
  int,
  maximum,
  minimum,
  minLength,
  number,
  object,
  optional,
  positive,
  refine,
  string,
  union,
  type ZodMiniType,
} from 'zod/mini';
import { UsageError } from '../../engine/errors';
import type { Method, ParamsOf } from '../../protocol/requests';
import { fileOf } from '../workspace';

const withoutNul = refine<string>((value) => !value.includes('\0'), 'cannot hold a NUL character');
const word = string().check(minLength(1), withoutNul);
const command = array(string().check(withoutNul)).check(refine((words) => Boolean(words[0]), 'must name a program'));
const fileUri = word.check(refine((uri) => uri.startsWith('file:') && !uri.includes('%00'), 'must be a file: URI'));
const flag = optional(boolean());

const words = optional(array(word));
const trust = { trusted: boolean() };
const interpreter = { pythonInterpreter: optional(word), editorPython: optional(word) };
const probe = {
  ...trust,
  ...interpreter,
  uri: fileUri,
  live: optional(word),
  mode: optional(oneOf(['auto', 'sandbox', 'sentinel'])),
  sentinelConsent: flag,
  sign: flag,
  onlyCollectors: flag,
  read: words,
};

const line = optional(string().check(withoutNul));
const amendment = {
  safe: optional(word),
  armed: line,
  allow: words,
  okExit: optional(array(int().check(minimum(0), maximum(255)))),
  read: words,
  timeoutSeconds: optional(number().check(positive())),
};
const collectorSettings = {
  constant: optional(word.check(refine((name) => /^[A-Za-z_]\w*$/.test(name), 'must be the name of a variable'))),
  interpreter: optional(word),
  markers: words,
  args: optional(array(string().check(withoutNul))),
  suite: optional(command),
};
const choice = { ...amendment, connect: words, answer: line, replaces: optional(word) };
const known = { ...choice, key: word };
const typed = { ...choice, folderUri: fileUri, safe: word };
const change = { key: word, run: oneOf(['safe', 'armed', 'probe', 'suite']), path: word };

const SCHEMAS: { readonly [Name in Method]: ZodMiniType<ParamsOf<Name>> } = {
  'gateproof/probe': object(probe),
  'gateproof/gate': object({
    ...probe,
    suite: optional(command),
    repeat: optional(int().check(minimum(1), maximum(1000))),
    isolate: flag,
    connect: words,
  }),
  'gateproof/rehearse': union([object({ ...trust, sign: flag, ...known }), object({ ...trust, sign: flag, ...typed })]),
  'gateproof/proposeRehearsal': union([object({ uri: fileUri }), object({ key: word })]),
  'gateproof/rehearsalKey': union([object(known), object(typed)]),
  'gateproof/change': object(change),
  'gateproof/globs': object(change),
  'gateproof/projectText': object({ key: word, ...amendment, settings: optional(object(collectorSettings)) }),
  'gateproof/classify': object({ uri: word, text: optional(string()), exitCode: optional(int()) }),
  'gateproof/verifyFix': object({
    ...trust,
    folderUri: fileUri,
    parent: optional(word),
    patched: optional(word),
    isolate: flag,
    read: words,
    connect: words,
    command,
    junit: optional(word),
    setup: optional(word),
    targets: words,
    tests: words,
    code: words,
  }),
  'gateproof/regrade': object({ ...trust, folderUri: fileUri, dryRun: boolean() }),
  'gateproof/doctor': object({ ...trust, ...interpreter, folderUri: fileUri }),
  'gateproof/forget': object({ ...trust, key: word }),
  'gateproof/dismiss': object({ ...trust, key: word }),
  'gateproof/projects': object({}),
  'gateproof/evidence': object({ fresh: flag }),
  'gateproof/export': object({ fresh: flag }),
  'gateproof/receipt': object({ uri: fileUri }),
  'gateproof/digest': object({ line: string(), character: int().check(minimum(0)) }),
};

/** Any editor may be the client, so nothing that it sends is taken on trust. */
export function parseParams<Name extends Method>(method: Name, sent: unknown): ParamsOf<Name> {
  const parsed = SCHEMAS[method].safeParse(sent ?? {});
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(
    (issue) =>
      `${issue.path.join('.') || 'the whole'} ${issue.code === 'custom' ? issue.message : 'is missing or invalid'}`,
  );
  throw new UsageError(`Bad parameters for ${method}: ${problems.join('; ')}.`);
}

export function pathOf(uri: string): string {
  const file = fileOf(uri);
  if (file === undefined) throw new UsageError(`${uri} is not a file on disk.`);
  return file;
}
