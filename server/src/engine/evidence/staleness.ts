import { shortDigest } from '../text/printable';

/** What a file holds now. `edited` is a file whose text in the editor is not saved. */
export type FileNow =
  { readonly kind: 'present'; readonly sha256: string } | { readonly kind: 'absent' | 'unreadable' | 'edited' };

/** The files as they are now. */
export interface Present {
  file(path: string): FileNow;
  /** A path as the reader knows it. */
  nameOf(path: string): string;
  /** Absent where there is none. */
  readonly projectFile?: string;
  /** The digest of the subject's entry. Absent where the project file cannot be read. */
  readonly settingsSha256?: string;
}

/** What a piece of evidence is about. */
export interface Basis {
  readonly inputs: readonly Input[];
  /** Absent when no entry of a project file applied, or ever can. */
  readonly settingsSha256?: string;
}

export interface Input {
  readonly what: 'collector' | 'suite' | 'artifact' | 'script' | 'input';
  readonly path: string;
  /** Absent when the file was missing. */
  readonly sha256?: string;
}

export interface StaleCause {
  readonly what: Input['what'] | 'settings';
  /** The file; for `settings`, the project file, or the first input where there is none. */
  readonly path: string;
  readonly change: 'changed' | 'vanished' | 'appeared' | 'unreadable';
  /** One sentence. */
  readonly message: string;
  /** What the file holds now. */
  readonly sha256?: string;
}

/** Every way in which the files differ from these bases, once for each file. What cannot be read counts as stale. */
export function staleCauses(bases: readonly Basis[], present: Present): StaleCause[] {
  const causes = [
    ...bases.flatMap(({ inputs }) => inputs.flatMap((input) => inputCause(input, present) ?? [])),
    ...bases.flatMap((basis) => settingsCause(basis, present) ?? []),
  ];
  const byFile = new Map<string, StaleCause>();
  for (const cause of causes) {
    const key = `${cause.what === 'settings'} ${cause.path}`;
    if (!byFile.has(key)) byFile.set(key, cause);
  }
  return [...byFile.values()];
}

/** Whether two bases agree on everything that both of them name. */
export function agree(one: Basis, other: Basis): boolean {
  const digests = new Map(other.inputs.map(({ path, sha256 }) => [path, sha256]));
  const differs = ({ path, sha256 }: Input): boolean => digests.has(path) && digests.get(path) !== sha256;
  return one.settingsSha256 === other.settingsSha256 && !one.inputs.some(differs);
}

function inputCause({ what, path, sha256 }: Input, present: Present): StaleCause | undefined {
  const now = present.file(path);
  const cause = (change: StaleCause['change'], words: string): StaleCause => ({
    what,
    path,
    change,
    message: `The ${what} ${present.nameOf(path)} ${words}.`,
    ...(now.kind === 'present' && { sha256: now.sha256 }),
  });
  if (now.kind === 'unreadable') return cause('unreadable', 'cannot be read');
  if (now.kind === 'edited') return cause('changed', 'has unsaved edits');
  if (now.kind !== 'present') return sha256 === undefined ? undefined : cause('vanished', 'is gone');
  if (sha256 === undefined) return cause('appeared', what === 'suite' ? 'is new' : 'was missing then, and exists now');
  if (sha256 === now.sha256) return undefined;
  return cause('changed', `has changed (it was ${shortDigest(sha256)}, and is now ${shortDigest(now.sha256)})`);
}

function settingsCause({ inputs, settingsSha256 }: Basis, present: Present): StaleCause | undefined {
  if (settingsSha256 === undefined || settingsSha256 === present.settingsSha256) return undefined;
  const { projectFile: path } = present;
  if (path === undefined) {
    const message = 'The project file that listed it is gone.';
    return { what: 'settings', path: inputs[0]?.path ?? '', change: 'vanished', message };
  }
  const name = present.nameOf(path);
  return present.settingsSha256 === undefined
    ? { what: 'settings', path, change: 'unreadable', message: `${name} cannot be read, so its entry is unknown.` }
    : { what: 'settings', path, change: 'changed', message: `Its entry in ${name} has changed.` };
}
