import type { Arm, Block, Command, CommandOf } from '../../../syntax/shell/program/ast';
import { programOf } from '../../../syntax/shell/program/lower';
import { findAll, literalText, nameOf, ownParts, walk } from '../../../syntax/shell/program/walk';
import type { ShellSource } from '../../../syntax/shell/source';
import { contains, type Span } from '../../../../text/span';
import { flagIdentifier } from '../markers';
import { guardOf, indentUnit, linesAfter, linesBefore, NAMES_FOLDER, type Guard, type GuardSettings } from './guard';

export function shellGuard(
  source: ShellSource,
  settings: GuardSettings,
  assignments: readonly Span[],
): Guard | undefined {
  const { commands } = programOf(source);
  for (const loop of [...findAll(commands, 'while'), ...findAll(commands, 'for')]) {
    const options = loop.body
      .filter((command) => command.kind === 'case')
      .find(({ arms }) => arms.some((arm) => namesOf(arm).some((name) => name.startsWith('--'))));
    if (options) return loopGuard(source.text, settings, loop, options);
  }
  const holder = commands.find((command) => contains(command, assignments.at(-1)?.start ?? -1));
  // A script that reads its arguments some other way would trip over the new flag.
  if (!holder || holder.kind === 'function' || readsArguments(commands)) return undefined;
  const unit = indentUnit(source.text, '  ');
  const lines = [
    'case " $* " in',
    `${unit}*" ${settings.deployFlag} "*) ;;`,
    `${unit}*) ${complaint(settings)}; exit 2 ;;`,
    'esac',
  ];
  return guardOf([linesAfter(source.text, holder, lines)], holder, false);
}

function loopGuard(
  text: string,
  settings: GuardSettings,
  loop: CommandOf<'while' | 'for'>,
  { arms }: CommandOf<'case'>,
): Guard | undefined {
  const { constant, deployFlag, outFlag } = settings;
  const armFor = (flag: string): Arm | undefined => arms.find((arm) => namesOf(arm).includes(flag));
  const assignmentIn = (arm: Arm | undefined) =>
    findAll(arm?.body ?? [], 'simple').flatMap(({ assignments }) => assignments)[0];
  const deployArm = armFor(deployFlag);
  const recorded = assignmentIn(deployArm);
  const variable = recorded?.name ?? flagIdentifier(deployFlag);
  const given = deployArm ? literalText(recorded?.values[0]) : '1';
  const isTaken = !deployArm && new RegExp(`\\b${variable}=`).test(text);
  const out = assignmentIn(armFor(outFlag))?.name;
  if (!given || !/^\w+$/.test(given) || isTaken || out === constant || !arms[0]) return undefined;
  if (out && (NAMES_FOLDER.test(out) || new RegExp(`\\$\\{?${out}\\}?"?/`).test(text))) return undefined;

  const dryRuns = settings.dryRuns.map((flag) => assignmentIn(armFor(flag)));
  const passes = [[variable, given], ...dryRuns.map((each) => [each?.name, literalText(each?.values[0])])];
  if (!passes.every(([, value]) => /^\w+$/.test(value ?? ''))) return undefined;
  const withoutFlag = passes.map(([name, value]) => `[ "\${${name}:-}" != ${value} ]`).join(' && ');
  // Where realpath lacks -m both sides are empty, and the guard refuses.
  const isLive = out && `[ "$(realpath -m -- "\${${out}:-$${constant}}")" = "$(realpath -m -- "$${constant}")" ]`;
  const unit = indentUnit(text, '  ');
  const guard = [
    `if ${isLive ? `${withoutFlag} && ${isLive}` : withoutFlag}; then`,
    unit + complaint(settings),
    `${unit}exit 2`,
    'fi',
  ];
  const armsShift = loop.kind === 'while' && !loop.body.some((command) => nameOf(command) === 'shift');
  const newArm = `${deployFlag}) ${variable}=1${armsShift ? '; shift' : ''} ;;`;
  const declaration = deployArm
    ? []
    : [linesBefore(text, loop, [`${variable}=0`]), linesBefore(text, arms[0], [newArm])];
  return guardOf([...declaration, linesAfter(text, loop, guard)], loop, out !== undefined);
}

function complaint({ deployFlag, constant }: GuardSettings): string {
  return `echo "pass ${deployFlag} to write $${constant}" >&2`;
}

function namesOf({ patterns }: Arm): string[] {
  return patterns.map((pattern) => literalText(pattern) ?? '');
}

function readsArguments(commands: Block): boolean {
  let reads = false;
  const isArgument = (command: Command): boolean =>
    ownParts(command).some((part) => part.kind === 'variable' && /^([1-9]|[@*#])$/.test(part.name));
  walk(commands, (command) => {
    reads ||= isArgument(command) || nameOf(command) === 'getopts' || (command.kind === 'for' && !command.items);
    // A function's `$1` is its own.
    return command.kind !== 'function';
  });
  return reads;
}
