import { frameOf } from './heredocs/frame';
import { walk } from './heredocs/walk';
import { parseAs } from './tree';

/** The code between each outermost pair of backticks that a shell would run in a script. */
export function backtickCommandsIn(script: string): string[] {
  const found: string[] = [];
  walk(
    parseAs('bash', script),
    { frame: frameOf(script), setting: {} },
    {
      enter(node) {
        if (node.type !== 'CommandExpansion' || !node.text.startsWith('`')) return true;
        found.push(node.text.slice(1, -1));
        return false;
      },
    },
  );
  return found;
}
