import * as z from 'zod/mini';
import { HARMLESS_KINDS } from './harmless-kinds';

// What a run did, as every plan records it. The types in `effects.ts` come from here.

export const list = <Item extends z.ZodMiniType>(item: Item): z.ZodMiniReadonly<z.ZodMiniArray<Item>> =>
  z.readonly(z.array(item));
export const words = list(z.string());

/** The line starts at 1. */
const place = z.object({ path: z.string(), line: z.number() });

/** The innermost line of the user's own files that did something. */
export const cause = z.extend(place, {
  /** The test that was running, where the runner tells. */
  test: z.optional(z.string()),
  /** The lines that led there, innermost first. */
  callers: z.optional(list(place)),
});

export const fileState = z.object({
  type: z.enum(['file', 'folder', 'link', 'other']),
  bytes: z.number(),
  /** The permission bits. */
  mode: z.number(),
  mtimeNs: z.string(),
  /** Of a file's bytes, or of a link's target. Absent where it was not read. */
  sha256: z.optional(z.string()),
});

export const change = z.object({
  path: z.string(),
  /** `touched` is the same bytes, written again. */
  kind: z.enum(['created', 'modified', 'removed', 'renamed', 'mode', 'touched']),
  /** For `renamed`, the old path. */
  from: z.optional(z.string()),
  before: z.optional(fileState),
  after: z.optional(fileState),
  /** For a folder that was created or removed whole, how many entries lie below it. */
  entries: z.optional(z.number()),
  /** For a folder that was removed, the first few files in it, by their paths from there. */
  held: z.optional(words),
  cause: z.optional(cause),
  /** The command line of the program that made it. */
  program: z.optional(words),
  /** Only for a harmless change. */
  why: z.optional(z.enum(HARMLESS_KINDS)),
  /** A short unified diff, for the first text files of a run. */
  diff: z.optional(z.string()),
  /** Why its text was not kept, as words that can follow "No diff, since". */
  noDiff: z.optional(z.string()),
  /** Where its text before and after was kept: the index in the evidence's texts. */
  text: z.optional(z.number()),
});

const nanoseconds = z.string().check(z.regex(/^-?\d{1,30}$/));

export const reading = z.union([
  z.object({ exists: z.literal(false) }),
  z.object({
    exists: z.literal(true),
    bytes: z.number(),
    sha256: z.string(),
    mtimeNs: nanoseconds,
    ctimeNs: nanoseconds,
    inode: z.string(),
  }),
]);

export const delta = z.object({
  path: z.string(),
  before: reading,
  after: reading,
  /** Empty when nothing changed. `event` is a write that the two readings do not show. */
  changed: list(z.enum(['exists', 'bytes', 'sha256', 'mtimeNs', 'ctimeNs', 'inode', 'event'])),
  /** For a watched folder, the entries that changed. */
  entries: z.optional(words),
  /** The files beside a database, such as its `-wal`, that hold part of its data and changed. */
  sidecars: z.optional(list(z.object({ suffix: z.string(), before: reading, after: reading }))),
});

const effect = z.enum(['changes', 'reads', 'unknown']);

/** A call of a program whose traffic we cannot read, such as `ssh`. It was recorded and not made. */
export const call = z.object({ command: words, effect, cause: z.optional(cause) });

/** A request or statement for a service, or a connection whose protocol is not known. */
export const request = z.object({
  /** `HOST:PORT`, or a socket's path. */
  service: z.string(),
  /** Such as `DELETE /items/7`. */
  summary: z.string(),
  /** `held` and `rolled-back` are writes. `blocked` is a read of a service that was not named, or unknown traffic. */
  outcome: z.enum(['sent', 'held', 'rolled-back', 'blocked']),
  effect,
  /** How many it stands for, where that is more than one. */
  count: z.optional(z.number()),
  /** The start of what a write would have sent. */
  body: z.optional(z.string()),
  /** It was rolled back after the run had looked for its result, so holding it back may have caused that. */
  inDoubt: z.optional(z.literal(true)),
  /** The service was named with `--connect`, so this traffic was real and nobody looked at it. */
  unchecked: z.optional(z.literal(true)),
  program: z.optional(words),
  cause: z.optional(cause),
});

/** Something other than the command's own choice, which may have made the run do less than it really would. */
export const hindrance = z.object({
  /**
   * `over-limit`: it wrote more than the sandbox holds. `needs-outside`: it got no answer from something outside.
   * `service`: a named service failed. `sandbox`: the sandbox answered otherwise than the machine would.
   * `unfinished`: it did not reach its work. `prompt`: it asked a question, and got no answer.
   * `step-failed`: one of the project's own scripts failed, and the run's exit code does not show it.
   */
  kind: z.enum([
    'over-limit',
    'timed-out',
    'needs-outside',
    'service',
    'sandbox',
    'prompt',
    'unfinished',
    'step-failed',
  ]),
  /** One sentence. Backticks mark code. */
  detail: z.string(),
  /** The port or socket that it tried to connect to, where nothing listens. */
  closedService: z.optional(z.string()),
  /** That of the step that failed. */
  exitCode: z.optional(z.number()),
});

/** The fields that every stored run has besides its own. */
export const outsideShape = { requests: list(request), hindrances: list(hindrance) };

/** What to change so that the next run can decide, or pass. The command words it as a flag, the editor as a button. */
export const nextAction = z.discriminatedUnion('kind', [
  /** Without `command`, the user must name it. */
  z.object({ kind: z.literal('arm'), command: z.optional(words), env: z.optional(z.record(z.string(), z.string())) }),
  z.object({ kind: z.literal('ok-exit'), code: z.number() }),
  z.object({ kind: z.literal('timeout'), seconds: z.number() }),
  z.object({ kind: z.literal('allow'), globs: words }),
  z.object({ kind: z.enum(['read', 'connect']), service: z.string() }),
  z.object({ kind: z.enum(['answer', 'edit']) }),
]);
