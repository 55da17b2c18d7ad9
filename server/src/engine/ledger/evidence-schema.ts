import * as z from 'zod/mini';
import { LEG_NAMES, type SubjectEvidence } from '../collector/evidence';
import type { Result } from '../result';
import { logLineSchema, parseStored, runReasonSchema, sha256Schema, timeSchema } from './schema';

// Released versions read these records too. So every object is loose, a new field is optional, and no list of
// values grows.

const strings = z.array(z.string());
const outcome = z.enum(['passed', 'failed', 'undecided']);
const legName = z.enum(LEG_NAMES);
const digest = z.looseObject({ sha256: sha256Schema, bytes: z.number(), lines: z.number() });
const nanoseconds = z.string().check(z.regex(/^-?\d{1,30}$/));
const cause = z.looseObject({ path: z.string(), line: z.number(), test: z.optional(z.string()) });

const reading = z.union([
  z.looseObject({ exists: z.literal(false) }),
  z.looseObject({
    exists: z.literal(true),
    bytes: z.number(),
    sha256: z.string(),
    mtimeNs: nanoseconds,
    ctimeNs: nanoseconds,
    inode: z.string(),
  }),
]);

const delta = z.looseObject({
  path: z.string(),
  before: reading,
  after: reading,
  /** Empty when nothing changed. `event` is a write that the two readings do not show. */
  changed: z.array(z.enum(['exists', 'bytes', 'sha256', 'mtimeNs', 'ctimeNs', 'inode', 'event'])),
  /** For a watched folder, the entries that changed. */
  entries: z.optional(strings),
  /** The files beside a database, such as its `-wal`, that hold part of its data and changed. */
  sidecars: z.optional(z.array(z.looseObject({ suffix: z.string(), before: reading, after: reading }))),
});

const fileState = z.looseObject({
  type: z.enum(['file', 'folder', 'link', 'other']),
  bytes: z.number(),
  mode: z.number(),
  mtimeNs: z.string(),
  sha256: z.optional(z.string()),
});

const change = z.looseObject({
  path: z.string(),
  kind: z.enum(['created', 'modified', 'removed', 'renamed', 'mode', 'touched']),
  from: z.optional(z.string()),
  before: z.optional(fileState),
  after: z.optional(fileState),
  entries: z.optional(z.number()),
  cause: z.optional(cause),
  /** The legs that made it. Absent for a suite's change. */
  legs: z.optional(z.array(legName)),
  /** It lies at or below a watched path. */
  watched: z.optional(z.literal(true)),
});

const leg = z.looseObject({
  name: legName,
  outcome,
  command: strings,
  exitCode: z.nullable(z.number()),
  timedOut: z.boolean(),
  durationMs: z.number(),
  stdoutTail: z.string(),
  stderrTail: z.string(),
  /** Whether the copy of the live file was written. Its readings afterwards are what was written. */
  wrote: z.boolean(),
  /** What shows a failure that is not the collector's own decision. */
  environmentError: z.optional(z.string()),
  /** Words on an error that the collector did not raise on purpose, and that may be all that stopped it. */
  crash: z.optional(z.string()),
  /** The collector has no flag for a destination, so this leg had nothing to try. */
  notOffered: z.optional(z.literal(true)),
  /** It changed a watched path. */
  changedWatched: z.optional(z.literal(true)),
  blockedConnections: z.optional(z.number()),
  /** The copy of the live file. */
  standIn: delta,
  live: delta,
  /** A bounded unified diff of the copy, for a forbidden write of text. */
  diff: z.optional(z.string()),
});

const artifact = z.looseObject({
  role: z.enum(['collector', 'suite', 'artifact']),
  path: z.string(),
  /** `null` when the file is missing. */
  digest: z.nullable(digest),
  deployed: z.optional(
    z.looseObject({
      path: z.string(),
      digest: z.nullable(digest),
      identical: z.boolean(),
      /** From the deployed copy to the candidate. Absent when the two cannot be compared as text. */
      linesAdded: z.optional(z.number()),
      linesRemoved: z.optional(z.number()),
      diff: z.optional(z.string()),
    }),
  ),
});

const run = z.looseObject({
  /** Starts at 1. */
  number: z.number(),
  outcome,
  exitCode: z.number(),
  durationMs: z.number(),
  passed: z.nullable(z.boolean()),
  reason: runReasonSchema,
  runner: z.string(),
  counts: z.looseObject({ passed: z.number(), failed: z.number(), errors: z.number(), skipped: z.number() }),
  lines: z.array(logLineSchema),
  outputTail: z.string(),
  logSha256: sha256Schema,
  /** With temporary paths and timings masked. */
  maskedSha256: sha256Schema,
  /** In an isolated run, this and `watched` tell what happened to the sandbox's copies. */
  live: delta,
  watched: z.array(delta),
  isolated: z.optional(z.literal(true)),
  cancelled: z.optional(z.literal(true)),
  /** One sentence on how the sandbox hindered the suite, whose result then says nothing. */
  obstacle: z.optional(z.string()),
  blockedConnections: z.optional(z.number()),
});

const pair = z.looseObject({
  collectorSha256: sha256Schema,
  /** Of the suite's script, or of its command where it names no file. */
  suiteSha256: sha256Schema,
});

const gate = z.looseObject({
  outcome,
  reason: z.union([runReasonSchema, z.literal('watched-path-changed')]),
  detail: z.string(),
  suite: strings,
  /** The suite's files that are not among the artifacts. The gate is stale once one of them differs. */
  files: z.optional(z.array(z.looseObject({ path: z.string(), sha256: sha256Schema }))),
  repeat: z.number(),
  runs: z.array(run),
  /** The pair that passed, and the earlier pair that it replaces. */
  pair: z.optional(pair),
  supersedes: z.optional(pair),
  /** The suite ran in the sandbox, so no real file changed. */
  isolated: z.optional(z.literal(true)),
  /** What the last isolated run changed besides the live file, without harmless changes. */
  changes: z.optional(z.array(change)),
  /** The line that changed the live file or a watched path. */
  cause: z.optional(cause),
});

export const evidenceSchema = z.looseObject({
  path: z.string(),
  verdict: z.enum(['admitted', 'refused', 'indeterminate']),
  reason: z.enum([
    'markers-missing',
    'could-not-run',
    'no-assignment',
    'second-route',
    'sandbox-failed',
    'wrote-bare',
    'wrote-via-out',
    'live-changed',
    'timed-out',
    'control-did-not-write',
    'guard-held',
    'guard-unconfirmed',
  ]),
  /** One sentence on what happened. */
  detail: z.string(),
  mode: z.enum(['sandbox', 'sentinel']),
  /** In sandbox mode, whether overlay mounts were used. Absent when no sandbox came up. */
  overlay: z.optional(z.boolean()),
  /** With `sandbox-failed`: nothing ran, and sentinel mode would once the user agrees to it. */
  needsConsent: z.optional(z.literal(true)),
  digest,
  /** Of the project file's entry, so that a changed entry makes the evidence stale. */
  settingsSha256: z.string(),
  sourceCheck: z.looseObject({
    outcome,
    missingMarkers: strings,
    /** Absent when the constant is never assigned. */
    assignmentLine: z.optional(z.number()),
  }),
  /** Absent when the source check decided first. */
  livePath: z.optional(z.string()),
  interpreter: z.optional(
    z.looseObject({
      command: strings,
      source: z.enum(['setting', 'project-file', 'editor', 'venv', 'shebang', 'path']),
    }),
  ),
  /** The legs that ran, in order. The others were not reached. */
  legs: z.array(leg),
  decidingLeg: z.optional(legName),
  /** What the legs without the deploy flag changed besides the live file, without harmless changes. */
  changes: z.optional(z.array(change)),
  /** For a refusal, the line that changed the live file or a watched path. */
  cause: z.optional(cause),
  artifacts: z.array(artifact),
  /** Present when the suite ran. */
  gate: z.optional(gate),
  notes: strings,
  recordedAt: timeSchema,
  gateVersion: z.string(),
});

export function parseEvidence(content: Uint8Array): Result<SubjectEvidence> {
  return parseStored(evidenceSchema, content);
}
