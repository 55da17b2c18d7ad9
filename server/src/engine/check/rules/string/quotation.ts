import type { Expansion } from '../../syntax/shell/heredocs/heredoc';
import { invocationOf, type Invocation } from '../../syntax/shell/invocation';
import type { Argument, QuotedString } from '../../syntax/shell/strings/read';
import { Passage } from '../context/passage';
import { fileWritten, languageOf, type Receiver } from '../context/receiver';
import type { Script } from '../context/script';

const MESSAGE_OPTION =
  /^(?:--?)?(?:message|msg|body|title|subject|description|summary|notes?|comment|text|content|reason|prompt)=?$/;
const VERSION_CONTROL = /^(?:git|hg|svn|jj|gh|glab)$/;
const PRINTS_MESSAGE =
  /^(?:echo|printf|logger|say)$|(?:^|_)(?:die|fail|fatal|abort|err(?:or)?|warn(?:ing)?|info|log|msg)(?:_|$)/;
const CODE_OPTION = /^-[a-zA-Z]{0,4}[cerE]$|^-p$|^--(?:eval|command|execute|query)=?$|^-Command$/;
const DATA_OPTION = /^(?:-d|--data(?:-\w+)?|--json|--post-data=?)$/;
const SEARCHES = /^(?:[ef]?grep|rg|g?sed|git grep\b)(?: |$)/;
/** Those whose value is a number, a file or a filter. */
const SEARCH_OPTION = /^-[a-zA-Z]*[ABCfgmt]$|^--(?:file|glob|type|include|exclude\S*)$/;
/** Options of awk and jq, with the number of words that each takes. */
const FILTER_OPTION = /^(?:-[Fv] \S*|--(?:arg|argjson|slurpfile|rawfile) \S* \S*|-(?!f )\S*)(?: |$)/;

/** One quoted string of a script. */
export class Quotation extends Passage {
  readonly kind = 'string';
  readonly expansions: readonly Expansion[];

  constructor(
    readonly string: QuotedString,
    script: Script,
  ) {
    super(string, script);
    this.expansions = string.expansions;
  }

  protected findReceiver(): Receiver {
    const { argument } = this.string;
    return argument ? receiverOfArgument(argument, this.script) : { kind: 'reader', program: '' };
  }

  /** Whether the command shows or stores the string as a message for people. */
  get isMessage(): boolean {
    const { language, program, file, kind } = this.receiver;
    if (language === 'markdown') return true;
    const isShown = file === undefined ? this.string.setting.downstream === undefined : this.format !== 'config';
    return kind === 'reader' && PRINTS_MESSAGE.test(program) && isShown && /^(?:text|markdown)$/.test(this.format);
  }

  /** Whether it is a commit message, or the text of an issue or pull request. */
  get isForVersionControl(): boolean {
    return this.receiver.language === 'markdown' && VERSION_CONTROL.test(this.receiver.program);
  }

  /** Whether it is what a search looks for, or a script for sed. */
  get isPattern(): boolean {
    const { argument } = this.string;
    if (!argument || !SEARCHES.test(`${this.receiver.program} ${argument.command.words[1]}`)) return false;
    const { args } = invocationOf(argument.command.words.slice(0, argument.position));
    const previous = args.at(-1) ?? '';
    if (/^-[a-zA-Z]*e$/.test(previous)) return true;
    const operands = args.filter((word) => isOperand(word) && !/^(?:\d*|grep)$/.test(word));
    return argument.lead === '' && operands.length === 0 && !SEARCH_OPTION.test(previous);
  }

  /** Whether the string is the source of a program, as for `python -c`, `psql -c` and `awk`. */
  get isSource(): boolean {
    return this.receiver.kind === 'interpreter';
  }
}

function receiverOfArgument({ command, position, lead }: Argument, script: Script): Receiver {
  const leading = script.spelledOut(command.words.slice(0, position));
  const option = lead === '' ? (leading.at(-1) ?? '') : lead;
  const isCode = CODE_OPTION.test(option);
  const invocation = invocationOf(isCode && lead === '' ? leading.slice(0, -1) : leading);
  const { program, args, elsewhere } = invocation;
  const known = { program, elsewhere, asArgument: true };
  if (
    /^(?:eval|watch)$/.test(program) ||
    (program === 'sh' && (isCode || (elsewhere === 'host' && args.length === 0)))
  ) {
    return { ...known, kind: 'shell', language: 'shell' };
  }
  const language = languageOf(program);
  const takesCodeAsOperand = /^(?:sqlite3?|duckdb)$/.test(program) ? args.some(isOperand) : language === 'powershell';
  if (language && (isCode || takesCodeAsOperand)) return { ...known, kind: 'interpreter', language };
  if (/^(?:[gmn]?awk|[jy]q)$/.test(program) && lead === '' && holdsOnlyOptions(args)) {
    return { ...known, kind: 'interpreter', language: program.endsWith('awk') ? 'awk' : 'program' };
  }
  if (lead === 'query=' && args.includes('graphql')) return { ...known, kind: 'interpreter', language: 'program' };
  if (isMessageOption(option, invocation)) return { kind: 'reader', program, language: 'markdown' };
  if (/^(?:curl|wget)$/.test(program) && DATA_OPTION.test(option)) return { kind: 'reader', program, language: 'json' };
  return { kind: 'reader', program, file: PRINTS_MESSAGE.test(program) ? fileWritten(command, invocation) : undefined };
}

function isMessageOption(option: string, { program, args }: Invocation): boolean {
  if (VERSION_CONTROL.test(program)) {
    // To a subcommand that reads, the same letters give a template or a filter.
    const posts =
      /^g(?:h|lab)$/.test(program) && !args.slice(0, 2).some((word) => /^(?:api|list|view|status)$/.test(word));
    return MESSAGE_OPTION.test(option) || /^-[a-z]{0,3}m$/.test(option) || (posts && /^-[bcdnt]$/.test(option));
  }
  return option.startsWith('--') && MESSAGE_OPTION.test(option);
}

function isOperand(word: string): boolean {
  return !word.startsWith('-');
}

function holdsOnlyOptions(args: readonly string[]): boolean {
  let rest = args.map((word) => word.replace(/\s/g, '_')).join(' ');
  if (/(?:^| )(?:-[Fvf]|--(?:arg|argjson)(?: \S+)?)$/.test(rest)) return false;
  while (FILTER_OPTION.test(rest)) rest = rest.replace(FILTER_OPTION, '');
  return rest === '';
}
