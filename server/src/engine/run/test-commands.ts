import { basename } from 'node:path/posix';

/** Reads what a command stands for: a shell script's text, or a package's script. */
export interface Scripts {
  readonly shellScript: (file: string) => string | undefined;
  readonly packageScript: (name: string) => string | undefined;
}

const TEST_WORD =
  /(?:^|[^a-z])(?:(?:py|unit|c|vi|doc|next|run)?tests?|r?specs?|mocha|jest|[tn]ox|prove|bats|ava|tap)(?![a-z])/i;
const SHELL = /^(?:ba|da|z)?sh$/;
const PACKAGE_TOOL = /^(?:npm|pnpm|yarn)$/;
/** After the tests, these leave no work undone. */
const CLOSING = /^(?:echo|printf|exit|fi|done|esac|else|true|tee|tail|cat|[:}]|\w+=\$\?)(?:\s|$)/;
/** These may mention tests, and run none. */
const PLAIN = /^(?:echo|printf|cd|export|set|test|\[\[?|if \[|mkdir|rm|cp|mv|source|\.|trap)\s|^\w+=\S*$/;
const DEEPEST = 4;

/** Whether a command's words speak of tests. */
export function namesTests(command: readonly string[]): boolean {
  return command.some((word) => TEST_WORD.test(/\s/.test(word) ? word : basename(word)));
}

/** A failed test ends a script. Only where nothing but tests would have followed has such a run done all its work. */
export function endsWithTests(command: readonly string[], scripts: Scripts, depth = 0): boolean {
  const text = scriptOf(command, scripts);
  if (text === undefined || depth > DEEPEST) {
    const [program = '', ...args] = command;
    const targets = program === 'make' ? args.filter((word) => !/^-|=|^\d+$/.test(word)) : [];
    return namesTests(command) && targets.every((target) => namesTests([target]));
  }
  const steps = text
    .replaceAll('\\\n', ' ')
    .replace(/(?:^|\s)#.*/g, '')
    .split(/\n|;|&&|\|\|?/)
    .map((step) => step.trim())
    .filter(Boolean);
  const runsTests = (step: string): boolean =>
    !PLAIN.test(step) && endsWithTests(step.split(/\s+/), scripts, depth + 1);
  const first = steps.findIndex((step) => runsTests(step) || (!PLAIN.test(step) && namesTests([step])));
  return first >= 0 && steps.slice(first).every((step) => CLOSING.test(step) || runsTests(step));
}

function scriptOf([program = '', ...args]: readonly string[], scripts: Scripts): string | undefined {
  const [name, operands] = [basename(program), args.filter((word) => !word.startsWith('-'))];
  const [first = '', second = ''] = operands;
  if (SHELL.test(name)) return args.some((word) => /^-\w*c/.test(word)) ? first : scripts.shellScript(first);
  if (!PACKAGE_TOOL.test(name))
    return program.includes('/') && !program.includes('/.bin/') ? scripts.shellScript(program) : undefined;
  const script = /^run(?:-script)?$/.test(first) ? second : first;
  const text = scripts.packageScript(script);
  return text && `${text}\n${scripts.packageScript(`post${script}`) ?? ''}`;
}
