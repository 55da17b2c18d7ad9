import type { Block, Expression } from '../../../syntax/python/ast';
import { childrenOf, dottedName, findAll, lastName, walk } from '../../../syntax/python/walk';
import { namesFailures } from '../verdict-words';
import { effectsOf, EXITS, tallyOf } from './effects';

/** How a function, or the module, uses its names. */
export interface NameUse {
  /** Returned, or given to an exit. They may be dotted. */
  readonly passedOn: ReadonlySet<string>;
  /** Used only to choose an exit code, or in conditions that abort or retry. A tally of failures may be shown too. */
  readonly steering: ReadonlySet<string>;
}

const known = new WeakMap<Block, NameUse>();

export function nameUseIn(body: Block): NameUse {
  let use = known.get(body);
  if (!use) known.set(body, (use = findNameUse(body)));
  return use;
}

function findNameUse(body: Block): NameUse {
  const passed: Expression[] = [];
  const steered: Expression[] = [];
  const targets: Expression[] = [];
  const tallies = new Set<string>();
  walk(body, (node) => {
    if (node.kind === 'assign') targets.push(...node.targets);
    const tally = tallyOf(node);
    if (tally && namesFailures(tally)) tallies.add(tally);
    if (node.kind === 'assert') steered.push(node.test);
    if (node.kind === 'loop') steered.push(node.subject);
    if (node.kind === 'return' && node.value) passed.push(node.value);
    if (node.kind === 'return' && node.value?.kind === 'conditional') steered.push(node.value.test);
    if (node.kind === 'call' && EXITS.test(lastName(node.callee))) {
      passed.push(...node.args.slice(0, 1));
      steered.push(node);
    }
    if (node.kind !== 'if') return;
    const retries = childrenOf(node).some(({ kind }) => kind === 'break' || kind === 'continue');
    if (retries || effectsOf([node], () => false).includes('aborts'))
      for (const { test } of node.branches) steered.push(test);
  });
  const steering = findAll(steered, 'name');
  const accounted = new Set([...steering, ...findAll(targets, 'name')]);
  const names = new Set(steering.map(({ name }) => name));
  for (const use of findAll(body, 'name')) if (!accounted.has(use) && !tallies.has(use.name)) names.delete(use.name);
  return { passedOn: new Set(passed.flatMap((node) => dottedName(node) ?? [])), steering: names };
}
