import * as z from 'zod/mini';
import type { Result } from '../result';
import { call, change, list, nextAction, outsideShape, words } from '../run/schema';
import { upgradeRun } from './released-runs';
import { endingShape, parseStored, runReasonSchema, sha256Schema, timeSchema } from './schema';

/** All that one rehearsal saw, with its secrets masked. Paths are absolute in memory. */
export type Rehearsal = Omit<StoredRehearsal, 'format' | 'runs'> & { readonly runs: readonly RehearsalRun[] };
export type RehearsalRun = Omit<StoredRehearsal['runs'][number], 'listsSha256' | 'counts'> & RunLists;
export type RehearsalReason = Rehearsal['reason'];
export type RehearsalSettings = Rehearsal['settings'];
export type ListedChange = RunLists['changes'][number];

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

const variables = z.record(z.string(), z.string());

/** A folder that was created whole holds the changes below it. */
const folded = z.extend(change, { inside: z.optional(list(change)) });

const runListsSchema = z.object({ changes: list(folded), harmless: list(folded), calls: list(call) });

/** A side on which the file does not exist is empty. */
const changeTextsSchema = list(z.object({ before: z.string(), after: z.string() }));

const run = z.object({
  name: z.enum(['safe', 'armed']),
  command: words,
  ...endingShape,
  ...outsideShape,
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
    read: z.optional(words),
    connect: z.optional(words),
    stdin: z.optional(z.string()),
  }),
  /** A secret in the settings was masked, so they cannot be run again as they stand. */
  settingsMasked: z.boolean(),
  /** What then stands for each secret. Older records lack it. */
  placeholders: z.optional(words),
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
    'unchecked-traffic',
    'nothing-changed',
    'control-did-not-write',
    'guard-held',
  ]),
  /** One sentence on what happened. */
  detail: z.string(),
  /** What to do next, where that is known. Backticks mark code. */
  nextStep: z.optional(z.string()),
  actions: z.optional(list(nextAction)),
  /** The safe run, and then the armed one if it was reached. */
  runs: list(z.pipe(z.transform(upgradeRun), run)),
  textsSha256: z.optional(sha256Schema),
  notes: words,
  recordedAt: timeSchema,
  gateVersion: z.string(),
});
