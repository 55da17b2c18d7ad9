import { kindOf } from '../kind';
import { scriptSource, type ShellSource } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { MappedTextBuilder, rewritten, type MappedText } from '../../text/mapped-text';
import { textOf } from '../../text/span';
import { assignedNames, shellOptionsOf, type EmbeddedShell, type ShellBlock, type ShellOptions } from './block';
import { readInstructions, type Heredoc, type Instruction } from './dockerfile-instructions';

const DEFAULT_SHELL: ShellOptions = { dialect: 'sh', errexit: false, pipefail: false };
/** These start `cmd`. */
const WINDOWS_IMAGE = /windows|nanoserver|servercore/i;

const RUNS_SHELL = /^(?:RUN|CMD|ENTRYPOINT)$/;

type Setting = Pick<ShellSource, 'variables' | 'templates' | 'isFragment'>;

/** Each `RUN`, `CMD` and `ENTRYPOINT`, and each `COPY` or `ADD` that has a heredoc, as the shell text that Docker makes of it. */
export function shellInDockerfile(text: string): EmbeddedShell {
  const { instructions, comments } = readInstructions(text);
  // A stage can build on another, so a name counts wherever the file sets it.
  const setting: Setting = { variables: new Set(instructions.flatMap(namesSetBy)), templates: [] };
  const isCounterexample = comparesDelimiters(text, instructions);
  const blocks = [...withShells(instructions)].flatMap(([instruction, shell]) => {
    const { keyword, heredocs, arguments: args } = instruction;
    const [first] = heredocs;
    if (!RUNS_SHELL.test(keyword)) {
      if (!first) return [];
      return { ...commandBlock(text, instruction, { ...DEFAULT_SHELL, ...setting }), isCounterexample };
    }
    if (!shell || /^\s*\[\s*"[^]*"\s*\]\s*$/.test(args)) return [];
    // Whoever starts the container may set any name.
    if (keyword !== 'RUN') return commandBlock(text, instruction, { ...shell, ...setting, isFragment: true });
    // An unclosed body is shown as the heredoc that it is, so that the terminator rule sees it.
    const isScript = first?.terminator && args.trim() === first.opener;
    if (!isScript) return commandBlock(text, instruction, { ...shell, ...setting });
    return scriptBlock(text, instruction, first, { ...shell, ...setting }) ?? [];
  });
  return { blocks, comments };
}

/** A file that copies one text with a `$` under both kinds of delimiter exists to show what Docker does with each. */
function comparesDelimiters(text: string, instructions: readonly Instruction[]): boolean {
  const copied = instructions.flatMap(({ keyword, heredocs }) => (keyword === 'RUN' ? [] : heredocs));
  const bodies = (isQuoted: boolean): string[] =>
    copied.filter(({ opener }) => /["']/.test(opener) === isQuoted).map(({ body }) => textOf(text, body));
  const quoted = new Set(bodies(true));
  return bodies(false).some((body) => body.includes('$') && quoted.has(body));
}

/** The shell in force at each instruction; `undefined` for PowerShell and the like. A stage inherits it. */
function* withShells(instructions: readonly Instruction[]): Generator<[Instruction, ShellOptions | undefined]> {
  const defaults = new Map<string, string>();
  const ofStage = new Map<string, ShellOptions | undefined>();
  let stage: string | undefined;
  let shell: ShellOptions | undefined = DEFAULT_SHELL;
  for (const instruction of instructions) {
    const words = instruction.arguments.split(/[\s",[\]]+/).filter(Boolean);
    if (instruction.keyword === 'ARG') {
      for (const [, name = '', value = ''] of instruction.arguments.matchAll(/(\w+)="?([^\s"]*)/g))
        defaults.set(name, value);
    } else if (instruction.keyword === 'FROM') {
      const [written = '', , name] = words;
      const base = written.replace(/\$\{?(\w+)\}?/g, (_, argument: string) => defaults.get(argument) ?? '');
      if (ofStage.has(base.toLowerCase())) shell = ofStage.get(base.toLowerCase());
      else shell = WINDOWS_IMAGE.test(base) ? undefined : DEFAULT_SHELL;
      stage = name?.toLowerCase();
    } else if (instruction.keyword === 'SHELL') shell = shellOptionsOf(words);
    if (stage !== undefined) ofStage.set(stage, shell);
    yield [instruction, shell];
  }
}

/** The body of a RUN that holds only a heredoc is the script itself. With a shebang, SHELL plays no part. */
function scriptBlock(
  text: string,
  { start: offset }: Instruction,
  { body, stripsTabs, opener }: Heredoc,
  setting: ShellOptions & Setting,
): ShellBlock | undefined {
  const map = rewritten(text, body, stripsTabs ? replacements(text, body, /^\t+/gm, () => '') : []);
  let options: ShellOptions = setting;
  if (map.text.startsWith('#!')) {
    const kind = kindOf('', map.text);
    if (kind?.language !== 'shell') return undefined;
    options = scriptSource(map.text, kind.dialect);
  }
  const { dialect, errexit, pipefail } = options;
  const start = text.indexOf(opener, offset);
  const holder = { offset, indent: '', comments: 'inside' } as const;
  return {
    source: { ...setting, dialect, errexit, pipefail, text: map.text, host: 'dockerfile-run', isRunBody: true },
    map,
    opener: { start, end: start + opener.length },
    holderOf: () => holder,
  };
}

function commandBlock(text: string, instruction: Instruction, setting: ShellOptions & Setting): ShellBlock {
  const map = commandOf(text, instruction);
  const host = RUNS_SHELL.test(instruction.keyword) ? 'dockerfile-run' : 'dockerfile-copy';
  const lineEnd = map.text.indexOf('\n');
  return {
    source: { ...setting, text: map.text, host },
    map,
    holderOf: (at) => ({ offset: instruction.start, indent: '', comments: 'above', isOneLine: at <= lineEnd }),
  };
}

function commandOf(text: string, instruction: Instruction): MappedText {
  const builder = new MappedTextBuilder(text);
  const start = instruction.parts[0]?.start ?? instruction.start;
  if (!RUNS_SHELL.test(instruction.keyword)) builder.append(start, start, `${instruction.keyword} `);
  for (const part of instruction.parts) builder.copy(part.start, part.end);
  const lineEnd = instruction.parts.at(-1)?.end ?? start;
  let copied = instruction.heredocs[0]?.body.start ?? instruction.end;
  builder.append(lineEnd, copied, '\n');
  // Docker writes each terminator anew, without a carriage return.
  for (const { terminator } of instruction.heredocs) {
    if (!terminator || text[terminator.end - 1] !== '\r') continue;
    builder.copy(copied, terminator.end - 1);
    copied = terminator.end;
  }
  builder.copy(copied, instruction.end);
  return builder.build();
}

function namesSetBy({ keyword, arguments: args }: Instruction): string[] {
  if (keyword !== 'ARG' && keyword !== 'ENV') return [];
  // `ARG A B` and `ENV A value` set names without an equals sign.
  const bare = args.trim().split(/\s+/, keyword === 'ENV' ? 1 : undefined);
  return [...assignedNames(args), ...bare.filter((word) => /^\w+$/.test(word))];
}
