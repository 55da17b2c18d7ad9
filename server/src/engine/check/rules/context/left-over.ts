import type { Binding } from '../../syntax/shell/heredocs/facts';
import type { Variable } from '../../syntax/shell/heredocs/heredoc';
import { programOf } from '../../syntax/shell/program/lower';
import { findAll } from '../../syntax/shell/program/walk';
import { oncePerSource } from '../../syntax/shell/source';
import { contains, lineAround, textOf } from '../../../text/span';
import type { Site } from './site';

const MOST_BINDINGS = 20;

const loopsOf = oncePerSource((source) => {
  const { commands } = programOf(source);
  return [...findAll(commands, 'for'), ...findAll(commands, 'while')];
});

/** Whether the script sets a name only for other purposes: in loops that have ended, or locally in a function. */
export function isLeftOver(site: Site, variable: Variable): boolean {
  const bindings = site.script.bindingsOf(variable.name);
  return (
    bindings.length > 0 &&
    bindings.length <= MOST_BINDINGS &&
    bindings.every((binding) => isOutOfReach(site, binding, variable))
  );
}

function isOutOfReach({ script, heredoc }: Site, binding: Binding, { start }: Variable): boolean {
  const { text } = script.source;
  const isInFunction = heredoc.setting.functionName !== undefined;
  const lead = text.slice(lineAround(text, binding.offset).start, binding.offset);
  if (/\blocal [^;]*$/.test(lead)) return !isInFunction;
  const isOfLoop = binding.kind === 'loop' || (binding.kind === 'read' && /\bwhile (?:IFS=\S* )?$/.test(lead));
  const loop = isOfLoop
    ? loopsOf(script.source).findLast(
        (each) => contains(each, binding.offset) && lineAround(text, each.start).end >= binding.offset,
      )
    : undefined;
  if (!loop || contains(loop, start)) return false;
  // A loop that breaks off has picked a value, and one that calls functions may lead here.
  const used: readonly string[] = textOf(text, loop).match(/[\w-]+/g) ?? [];
  return !used.includes('break') && !(isInFunction && used.some((word) => script.hasFunction(word)));
}
