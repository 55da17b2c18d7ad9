import {
  applyEdits,
  findNodeAtLocation,
  modify,
  parseTree,
  printParseErrorCode,
  type JSONPath,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { problem, success, type Result } from '../result';
import { LineIndex } from '../text/lines';
import { AGENTS, type AgentName } from './agents';

const OUR_HOOK = /(gateproof\S*\s+hook)\b/;

/** An agent's settings with the hook in them. Comments, layout and other hooks stay as they are. */
export function withHook(settings: string, name: AgentName): Result<string> {
  const { event, entry, version, tools = [] } = AGENTS[name];
  const mark = settings.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = settings.trim() === '' ? '{}\n' : settings.slice(mark.length);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = new LineIndex(text).lineOf(errors[0].offset);
    return problem(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  if (root?.type !== 'object') return problem('it does not hold a JSON object');
  const [hooks, list] = [findNodeAtLocation(root, ['hooks']), findNodeAtLocation(root, ['hooks', event])];
  if (hooks && hooks.type !== 'object') return problem('its "hooks" is not an object');
  if (list && list.type !== 'array') return problem(`its "${event}" is not a list`);

  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const set = (where: JSONPath, value: unknown): void => {
    text = applyEdits(text, modify(text, where, value, { formattingOptions }));
  };
  const ours = list?.children?.filter(ourCommandIn) ?? [];
  const present = ours.flatMap((each) => ourCommandIn(each) ?? []);
  for (const { value, offset, length } of present.toReversed()) {
    const wanted = updated(String(value), name);
    if (wanted !== value) text = applyEdits(text, [{ offset, length, content: JSON.stringify(wanted) }]);
  }
  const unwatched = tools.filter((tool) => !ours.some((each) => matches(each, tool)));
  if (ours.length === 0 || unwatched.length > 0) {
    if (version !== undefined && !findNodeAtLocation(root, ['version'])) set(['version'], version);
    set(['hooks', event, -1], entry(updated(String(present[0]?.value ?? 'gateproof hook'), name), unwatched));
  }
  return success(mark + text);
}

function updated(command: string, name: AgentName): string {
  const named = command.includes(`--agent ${name}`)
    ? command
    : command.replace(/\s+--agent[ =]\w+\b/, '').replace(OUR_HOOK, `$1 --agent ${name}`);
  const { fallback } = AGENTS[name];
  const hasOne = /\bexit 0\s*$|\|\| *(?:echo|printf) /.test(named);
  return fallback && !hasOne ? named.replace(/[;\s]+$/, '') + fallback : named;
}

/** Only a matcher that plainly lists tools can leave one out. */
function matches(entry: Node, tool: string): boolean {
  const matcher = String(findNodeAtLocation(entry, ['matcher'])?.value ?? '');
  return !/^[\w|]+$/.test(matcher) || matcher.split('|').includes(tool);
}

function ourCommandIn(node: Node): Node | undefined {
  if (node.type === 'string') return OUR_HOOK.test(String(node.value)) ? node : undefined;
  return node.children?.map(ourCommandIn).find((found) => found !== undefined);
}
