import { forEachChild, parse, type SyntaxNode } from 'unbash';

export interface ScriptCommand {
  readonly words: readonly string[];
  readonly isInLoop: boolean;
}

const DEEPEST = 100;
const LOOPS = ['For', 'ArithmeticFor', 'While'];

/** A script's commands in source order. Of a pipeline only the first counts, and none inside a word. */
export function simpleCommands(script: string): ScriptCommand[] {
  const found: ScriptCommand[] = [];
  const visit = (node: SyntaxNode, isInLoop: boolean, depth: number): void => {
    if (node.type === 'Command') {
      const args = node.args.map((arg) => (arg.type === 'Word' ? arg.value : ''));
      if (node.name) found.push({ words: [node.name.value, ...args], isInLoop });
    } else if (node.type === 'Pipeline' && node.commands[0]) visit(node.commands[0], isInLoop, depth + 1);
    else if (node.type !== 'Word' && depth < DEEPEST) {
      forEachChild(node, (child) => visit(child, isInLoop || LOOPS.includes(node.type), depth + 1));
    }
  };
  visit(parse(script), false, 0);
  return found;
}
