import { homedir } from 'node:os';
import path from 'node:path';
import { commandFor, proposeRehearsal } from '../../engine/check/analysis/dry-run/proposal';
import { spanOfRehearsalName } from '../../engine/config/edit-project';
import { MAX_SCRIPT_BYTES } from '../../engine/check/limits';
import { UsageError } from '../../engine/errors';
import { commandLine, splitCommand, type SplitCommand } from '../../engine/run/command-line';
import { placeholdersIn } from '../../engine/evidence/placeholders';
import { armedCommand, entryDigest, identityOf, rehearsalKey, type RehearsalSpec } from '../../engine/rehearse/entry';
import { placeholdersOf, specToRun, type RehearsalRecords } from '../../engine/evidence/rehearsal-view';
import type { Amendment } from '../../engine/evidence/amendment';
import { PROJECT_FILE } from '../../host/files/project';
import type { Span } from '../../engine/text/span';
import { displayPath, readNamedFile, statIfPresent } from '../../host/files/paths';
import type { RehearsalRequest } from '../rehearse/request';

/** The name of an input that is no file, as with `--stdin -`. */
export const TYPED_INPUT = '/dev/stdin';

export interface OpenScript {
  readonly file: string;
  readonly text: string;
  readonly languageId?: string;
}

/** The commands of a rehearsal, each as one line that the user can edit. */
export interface TypedCommands {
  readonly safe: string;
  readonly armed?: string;
  readonly okExit?: readonly number[];
}

/** Where a script reads `--dry-run`, `DRY_RUN` or the like. */
export function switchIn({ file, text, languageId }: OpenScript): Span | undefined {
  return text.length > MAX_SCRIPT_BYTES ? undefined : proposeRehearsal({ path: file, text, languageId })?.span;
}

/** Where a rehearsal is spoken of in its script or its project file. */
export function placeIn(script: OpenScript, { listed }: RehearsalRecords): Span {
  const { file, text } = script;
  const span = file === listed?.projectFile ? spanOfRehearsalName(text, listed.spec.name ?? '') : switchIn(script);
  return span ?? { start: 0, end: text.search(/\r|\n|$/) };
}

/** A script without a switch gets only the command that starts it. */
export function proposeCommands({ file, text, languageId }: OpenScript, cwd: string): TypedCommands {
  const script = { path: displayPath(file, cwd), text, languageId };
  const proposal = proposeRehearsal(script);
  const line = (words: readonly string[], env = {}): string => commandLine(withOwnPython(words, cwd), env);
  if (!proposal) return { safe: line(commandFor(script) ?? [`./${script.path}`]) };
  const { safe, env, armed, armedEnv, okExit } = proposal;
  return { safe: line(safe, env), armed: line(armed, armedEnv), okExit };
}

export function runsScript({ listed, history: [newest] }: RehearsalRecords, file: string): boolean {
  const cwd = listed?.cwd ?? newest?.cwd ?? '';
  return (listed?.spec ?? newest?.settings)?.safe.some((word) => path.resolve(cwd, word) === file) ?? false;
}

/** A rehearsal's commands as the user would type them, where they run, and the attempt that an edit would replace. */
export function commandsOf(records: RehearsalRecords): TypedCommands & { cwd: string; replaces?: string } {
  const { spec, cwd } = repeatedRequest(records);
  const armed = armedCommand(spec);
  const lines = { safe: commandLine(spec.safe, spec.env), armed: armed && commandLine(armed, spec.armedEnv) };
  return { ...lines, okExit: spec.okExit, cwd, replaces: records.history[0]?.recordedAt };
}

/** A command that is typed again keeps what it was allowed. */
export function typedRequest(
  typed: TypedCommands & Amendment,
  cwd: string,
  known: readonly RehearsalRecords[],
): ReturnType<typeof keyedRequest> {
  const over = (spec: RehearsalSpec): ReturnType<typeof keyedRequest> =>
    keyedRequest({ spec: amended(spec, { ...typed, armed: typed.armed ?? '' }), cwd }, known);
  const fresh = over({ safe: [] });
  const earlier = known.find(({ key, listed }) => key === fresh.key && !listed);
  const spec = earlier && specToRun(earlier);
  return spec ? over(spec) : fresh;
}

export function amended<Spec extends Partial<RehearsalSpec>>(spec: Spec, amendment: Amendment): Spec {
  const { safe, armed, timeoutSeconds } = amendment;
  const [safeRun, armedRun] = [safe && split(safe, 'safe'), armed ? split(armed, 'armed') : undefined];
  const added = (['allow', 'okExit', 'read'] as const).flatMap((name) => {
    const more = amendment[name];
    return more?.length ? [[name, [...new Set([...(spec[name] ?? []), ...more])]] as const] : [];
  });
  return {
    ...spec,
    ...(safeRun && { safe: [...safeRun.words], env: safeRun.env }),
    ...(armed !== undefined && { armed: armedRun && [...armedRun.words], armedEnv: armedRun?.env }),
    ...(timeoutSeconds !== undefined && { timeoutSeconds }),
    ...Object.fromEntries(added),
  };
}

/** Commands that equal an entry of the project file are that entry. */
export function keyedRequest(
  request: RehearsalRequest,
  known: readonly RehearsalRecords[],
): { readonly key: string; readonly request: RehearsalRequest } {
  const { spec, cwd, projectFile } = request;
  const isSame = ({ listed }: RehearsalRecords): boolean =>
    projectFile === undefined && listed?.cwd === cwd && entryDigest(listed.spec) === entryDigest(spec);
  const same = known.find(isSame);
  if (same?.listed) return { key: same.key, request: { ...request, ...same.listed } };
  return { key: rehearsalKey({ cwd, identity: identityOf(spec) }), request };
}

/** A masked command, also one that was copied from a card, would test something else than the user's. */
export function requireSecrets({ spec, projectFile }: RehearsalRequest, known: readonly RehearsalRecords[]): void {
  const masked = known.flatMap(placeholdersOf);
  const left = projectFile === undefined ? placeholdersIn(spec).find((each) => masked.includes(each)) : undefined;
  if (left) throw new UsageError(`Nothing ran. Put the secret in place of ${left}.`);
}

/** It never has `--network` or `--connect`, whatever an earlier run was given. */
export function repeatedRequest(records: RehearsalRecords): RehearsalRequest {
  const [spec, newest] = [specToRun(records), records.history[0]];
  if (records.listed) return records.listed;
  if (records.isEntryUnknown && !spec) throw new UsageError(`It cannot be run until ${PROJECT_FILE} is mended.`);
  if (!spec || !newest) throw new UsageError('It cannot be run again, since its entry is gone.');
  const { stdin } = newest.settings;
  // What was typed or piped is gone, and the server's own input is the editor's connection.
  const isFile = stdin !== undefined && stdin !== TYPED_INPUT;
  return {
    spec,
    cwd: newest.cwd,
    stdin: isFile ? { path: stdin, bytes: readNamedFile(stdin, 'the input') } : undefined,
  };
}

/** A script's packages are in the project's virtual environment, where it has one. */
function withOwnPython(words: readonly string[], cwd: string): readonly string[] {
  const own = ['.venv/bin/python', 'venv/bin/python'].find((python) => statIfPresent(path.join(cwd, python)));
  return words[0] === 'python3' && own ? words.with(0, own) : words;
}

function split(line: string, run: string): SplitCommand {
  const command = splitCommand(line, homedir());
  if (!command.ok) throw new UsageError(`Cannot read the ${run} command: ${command.problem}.`);
  return command.value;
}
