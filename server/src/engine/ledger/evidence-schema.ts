import * as z from 'zod/mini';
import { LEG_NAMES } from '../collector/leg-names';
import type { Result } from '../result';
import { call, cause, change, delta, list, nextAction, outsideShape, words } from '../run/schema';
import { upgradeRun } from './released-runs';
import { endingShape, logLineSchema, parseStored, runReasonSchema, sha256Schema, timeSchema } from './schema';

const upgraded = <Run extends z.ZodMiniType>(run: Run) => z.pipe(z.transform(upgradeRun), run);
const outcome = z.enum(['passed', 'failed', 'undecided']);
const legName = z.enum(LEG_NAMES);
const digest = z.object({ sha256: sha256Schema, bytes: z.number(), lines: z.number() });

const otherChange = z.extend(change, {
  /** The legs that made it. Absent for a suite's change. */
  legs: z.optional(list(legName)),
  /** It lies at or below a watched path. */
  watched: z.optional(z.literal(true)),
  /** It was written over, and is data rather than a log or a preview. */
  overwritten: z.optional(z.literal(true)),
});

const leg = z.object({
  name: legName,
  outcome,
  command: words,
  ...endingShape,
  /** Whether the copy of the live file was written. Its readings afterwards are what was written. */
  wrote: z.boolean(),
  /** Words on an error that the collector did not raise on purpose, and that may be all that stopped it. */
  crash: z.optional(z.string()),
  /** The collector has no flag for a destination, so this leg had nothing to try. */
  notOffered: z.optional(z.literal(true)),
  /** It changed a watched path. */
  changedWatched: z.optional(z.literal(true)),
  /** It removed or overwrote another file that was there before. */
  removedOthers: z.optional(z.literal(true)),
  calls: list(call),
  ...outsideShape,
  /** The copy of the live file. */
  standIn: delta,
  live: delta,
  /** A bounded unified diff of the copy, for a forbidden write of text. */
  diff: z.optional(z.string()),
  noDiff: z.optional(z.string()),
});

const artifact = z.object({
  role: z.enum(['collector', 'suite', 'artifact']),
  path: z.string(),
  /** `null` when the file is missing. */
  digest: z.nullable(digest),
  deployed: z.optional(
    z.object({
      path: z.string(),
      digest: z.nullable(digest),
      identical: z.boolean(),
      /** From the deployed copy to the candidate. Absent when the two cannot be compared as text. */
      linesAdded: z.optional(z.number()),
      linesRemoved: z.optional(z.number()),
      diff: z.optional(z.string()),
      noDiff: z.optional(z.string()),
    }),
  ),
});

const run = z.object({
  /** Starts at 1. */
  number: z.number(),
  outcome,
  exitCode: z.number(),
  durationMs: z.number(),
  passed: z.nullable(z.boolean()),
  reason: runReasonSchema,
  runner: z.string(),
  counts: z.object({ passed: z.number(), failed: z.number(), errors: z.number(), skipped: z.number() }),
  lines: list(logLineSchema),
  outputTail: z.string(),
  logSha256: sha256Schema,
  /** With temporary paths and timings masked. */
  maskedSha256: sha256Schema,
  /** In an isolated run, this and `watched` tell what happened to the sandbox's copies. */
  live: delta,
  watched: list(delta),
  isolated: z.optional(z.literal(true)),
  cancelled: z.optional(z.literal(true)),
  calls: list(call),
  ...outsideShape,
});

const pair = z.object({
  collectorSha256: sha256Schema,
  /** Of the suite's script where that is all of it, and otherwise of its command and its test files. */
  suiteSha256: sha256Schema,
});

const gate = z.object({
  outcome,
  reason: z.union([
    runReasonSchema,
    z.enum(['watched-path-changed', 'acted-outside', 'needs-outside', 'could-not-run', 'sandbox-failed']),
  ]),
  detail: z.string(),
  suite: words,
  /** Where the suite ran. A test file that appears there makes the gate stale. */
  cwd: z.optional(z.string()),
  /** The suite's files that are not among the artifacts. The gate is stale once one of them differs. */
  files: z.optional(list(z.object({ path: z.string(), sha256: sha256Schema }))),
  repeat: z.number(),
  runs: list(upgraded(run)),
  /** The pair that passed, and the earlier pair that it replaces. */
  pair: z.optional(pair),
  supersedes: z.optional(pair),
  /** The suite ran in the sandbox, so no real file changed. */
  isolated: z.optional(z.literal(true)),
  /** What the last isolated run changed besides the live file, without harmless changes. */
  changes: z.optional(list(otherChange)),
  /** The line that changed the live file or a watched path. */
  cause: z.optional(cause),
});

export const evidenceSchema = z.object({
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
    'changed-files',
    'acted-outside',
    'needs-outside',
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
  sourceCheck: z.object({
    outcome,
    missingMarkers: words,
    /** Absent when the constant is never assigned. */
    assignmentLine: z.optional(z.number()),
  }),
  /** Absent when the source check decided first. */
  livePath: z.optional(z.string()),
  interpreter: z.optional(
    z.object({
      command: words,
      source: z.enum(['setting', 'project-file', 'editor', 'venv', 'shebang', 'path']),
    }),
  ),
  /** The legs that ran, in order. The others were not reached. */
  legs: list(upgraded(leg)),
  decidingLeg: z.optional(legName),
  /** What the legs without the deploy flag changed besides the live file, without harmless changes. */
  changes: z.optional(list(otherChange)),
  /** For a refusal, the line that changed the live file or a watched path. */
  cause: z.optional(cause),
  artifacts: list(artifact),
  /** Present when the suite ran. */
  gate: z.optional(gate),
  /** A gate was asked for, and the probe did not admit the collector. */
  suiteSkipped: z.optional(z.literal(true)),
  notes: words,
  actions: z.optional(list(nextAction)),
  recordedAt: timeSchema,
  gateVersion: z.string(),
});

export function parseEvidence(content: Uint8Array): Result<z.output<typeof evidenceSchema>> {
  return parseStored(evidenceSchema, content);
}
