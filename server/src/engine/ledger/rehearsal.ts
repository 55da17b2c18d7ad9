import * as z from 'zod/mini';
import { HARMLESS_KINDS } from '../run/harmless';
import type { Result } from '../result';
import { parseStored, runReasonSchema, sha256Schema, timeSchema } from './schema';

/** All that one rehearsal saw, with its secrets masked. Paths are absolute in memory. */
export type Rehearsal = Omit<StoredRehearsal, 'format' | 'runs'> & { readonly runs: readonly RehearsalRun[] };
export type RehearsalRun = Omit<StoredRehearsal['runs'][number], 'listsSha256' | 'counts'> & RunLists;
export type RehearsalReason = Rehearsal['reason'];
export type RehearsalSettings = Rehearsal['settings'];
export type ListedChange = RunLists['changes'][number];
export type ListedCall = RunLists['calls'][number];

/** The ledger's record and a receipt's payload. What can be long lies in files that it names by digest. */
export type StoredRehearsal = z.infer<typeof storedRehearsalSchema>;
export type RunLists = z.infer<typeof runListsSchema>;
export type ChangeTexts = z.infer<typeof changeTextsSchema>[number];

export function parseStoredRehearsal(content: Uint8Array): Result<StoredRehearsal> {
  return parseStored(storedRehearsalSchema, content);
}

export function parseRunLists(content: Uint8Array): Result<RunLists> {
  return parseStored(runListsSchema, content);
}

export function parseChangeTexts(content: Uint8Array): Result<readonly ChangeTexts[]> {
  return parseStored(changeTextsSchema, content);
}

const list = <Item extends z.ZodMiniType>(item: Item) => z.readonly(z.array(item));
const words = list(z.string());
const variables = z.record(z.string(), z.string());
const cause = z.object({ path: z.string(), line: z.number(), test: z.optional(z.string()) });

const fileState = z.object({
  type: z.enum(['file', 'folder', 'link', 'other']),
  bytes: z.number(),
  mode: z.number(),
  mtimeNs: z.string(),
  sha256: z.optional(z.string()),
});

const onePath = z.object({
  path: z.string(),
  kind: z.enum(['created', 'modified', 'removed', 'renamed', 'mode', 'touched']),
  from: z.optional(z.string()),
  before: z.optional(fileState),
  after: z.optional(fileState),
  cause: z.optional(cause),
  /** Only for a harmless change. */
  why: z.optional(z.enum(HARMLESS_KINDS)),
  /** A short unified diff, for the first text files of a run. */
  diff: z.optional(z.string()),
  /** Where its text before and after was kept: the index in the rehearsal's texts. */
  text: z.optional(z.number()),
});

/** A folder that was created or removed whole holds the changes below it. */
const change = z.extend(onePath, { entries: z.optional(z.number()), inside: z.optional(list(onePath)) });

const runListsSchema = z.object({
  changes: list(change),
  harmless: list(change),
  calls: list(z.object({ command: words, effect: z.enum(['changes', 'reads']), cause: z.optional(cause) })),
});

/** A side on which the file does not exist is empty. */
const changeTextsSchema = list(z.object({ before: z.string(), after: z.string() }));

const run = z.object({
  name: z.enum(['safe', 'armed']),
  command: words,
  exitCode: z.nullable(z.number()),
  timedOut: z.boolean(),
  durationMs: z.number(),
  stdoutTail: z.string(),
  stderrTail: z.string(),
  /** How many connections it tried that the sandbox blocked. */
  connections: z.number(),
  /** One sentence for each operation that failed only because of the sandbox. */
  faults: words,
  /** It wrote more than the sandbox holds, and was ended, so its changes are incomplete. */
  overLimit: z.optional(z.literal(true)),
  /** Where the output is that of a test suite which ran to its end. */
  suite: z.optional(z.object({ runner: z.string(), passed: z.boolean(), reason: runReasonSchema })),
  counts: z.object({ changes: z.number(), harmless: z.number(), calls: z.number() }),
  listsSha256: sha256Schema,
});

const storedRehearsalSchema = z.object({
  format: z.literal(1),
  /** The entry's name, or else the command as one line. */
  name: z.string(),
  /** With `cwd`, it tells one rehearsal from another. */
  identity: z.string(),
  cwd: z.string(),
  /** Present for an entry of the project file. */
  projectFile: z.optional(z.string()),
  settings: z.object({
    safe: words,
    armed: z.optional(words),
    env: variables,
    armedEnv: variables,
    allow: words,
    okExit: list(z.number()),
    timeoutSeconds: z.number(),
    network: z.boolean(),
    stdin: z.optional(z.string()),
  }),
  /** A secret in the settings was masked, so they cannot be run again as they stand. */
  settingsMasked: z.boolean(),
  /** Of the entry as it was written, without its name. */
  entrySha256: sha256Schema,
  /** The evidence is stale once one of these differs. */
  files: list(z.object({ role: z.enum(['script', 'cause', 'input']), path: z.string(), sha256: sha256Schema })),
  verdict: z.enum(['admitted', 'refused', 'indeterminate']),
  reason: z.enum([
    'sandbox-failed',
    'changed-files',
    'acted-outside',
    'timed-out',
    'needs-outside',
    'could-not-run',
    'nothing-changed',
    'control-did-not-write',
    'guard-held',
  ]),
  /** One sentence on what happened. */
  detail: z.string(),
  /** What to do next, where that is known. Backticks mark code. */
  nextStep: z.optional(z.string()),
  /** The safe run, and then the armed one if it was reached. */
  runs: list(run),
  textsSha256: z.optional(sha256Schema),
  notes: words,
  recordedAt: timeSchema,
  gateVersion: z.string(),
});
