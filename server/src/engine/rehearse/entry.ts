import type { RehearsalEntry } from '../config/schema';
import { sha256 } from '../text/digest';

/** What to rehearse: an entry of the project file, or the same without a name. */
export type RehearsalSpec = Omit<RehearsalEntry, 'name'> & { readonly name?: string };

/** An entry stays itself when its commands are edited. A command without a name is known by its safe run. */
export function identityOf({ name, safe, env }: RehearsalSpec): string {
  return name === undefined ? `command:${sha256(JSON.stringify([safe, sorted(env)])).slice(0, 16)}` : `entry:${name}`;
}

/** The same for a rehearsal that is yet to run, as `{ cwd, identity: identityOf(spec) }`, and for its evidence. */
export function rehearsalKey({ cwd, identity }: { readonly cwd: string; readonly identity: string }): string {
  return `${cwd}#${identity}`;
}

/** It leaves out the name, so a command that is saved in the project file keeps its digest. */
export function entryDigest({ safe, armed, env, armedEnv, allow = [], okExit = [], ...rest }: RehearsalSpec): string {
  const fields = [safe, armed, sorted(env), sorted(armedEnv), allow, okExit, rest.timeoutSeconds];
  return sha256(JSON.stringify(rest.read?.length ? [...fields, rest.read] : fields));
}

/** Variables alone can arm the safe command: by being set for the armed run, or by `armed` leaving them out. */
export function armedCommand({ safe, armed, armedEnv = {} }: RehearsalSpec): readonly string[] | undefined {
  return armed ?? (Object.keys(armedEnv).length > 0 ? safe : undefined);
}

function sorted(variables: Readonly<Record<string, string>> = {}): [string, string][] {
  return Object.entries(variables).sort(([one], [other]) => (one < other ? -1 : 1));
}
