import type { TextEdit } from '../../../text/edits';
import type { Span } from '../../../text/span';
import type { SimpleCommand } from '../../syntax/shell/heredocs/heredoc';
import { invocationOf } from '../../syntax/shell/invocation';
import type { Argument } from '../../syntax/shell/strings/read';
import { isAmbient } from '../context/environment';
import { problemAt } from '../context/escape';
import { isPythonPattern } from '../context/foreign-variables';
import { formatOf, type Format } from '../context/format';
import type { Surroundings } from '../context/passage';
import { fileWritten } from '../context/receiver';
import type { Script } from '../context/script';
import { quote } from '../context/wording';
import type { Problem, Rule } from '../rule';
import type { Quotation } from './quotation';
import { READS_NAMES } from './quoting-candidates';
import { usesOf } from './uses';

export const notExpanded: Rule<Quotation> = {
  id: 'string/not-expanded',
  severity: 'warning',
  summary: "One of the script's variables stands between single quotes, where nothing fills it in.",
  happens: 'Between single quotes `$name` is plain text.',
  why: 'The file, request or message gets the name of the variable instead of its value, with no error.',
  remedy: "Use double quotes, or close the single quotes round it: `'a'\"$name\"'b'`.",
  limits:
    'Only names that the script or step sets are reported. One that is also expanded elsewhere is reported only where nothing can fill it in later, as in a path, a request or JSON. A name that is a word of printed text, or stands within a sentence of a commit message, may be meant as it is and is not reported.',
  examples: [
    {
      fileName: 'tag.sh',
      bad: "version=2.1\ngit tag -a latest -m 'Release $version'\n",
      good: 'version=2.1\ngit tag -a latest -m "Release $version"\n',
    },
  ],
  check(quotation) {
    const { string, body, script } = quotation;
    if (string.isDoubleQuoted || !body.includes('$')) return [];
    return Array.from(body.matchAll(REFERENCE)).flatMap(({ 0: written, 1: braced, 2: bare, index }): Problem[] => {
      const name = braced ?? bare ?? '';
      const span = { start: string.body.start + index, end: string.body.start + index + written.length };
      if (!script.sets(name) || isAmbient(name, script.source.dialect)) return [];
      const fate = fateOf(quotation, { name, written, ...quotation.around(span) });
      if (!fate || (fate === 'unknown' && !isNeverRead(script, name))) return [];
      const program = string.argument ? quotation.receiver.program : string.inputOf?.words[0];
      const reader = string.assignedTo ? quote(string.assignedTo) : program;
      const message = `${quote(written)} is between single quotes, so ${reader ?? 'the shell'} gets the name and not its value.`;
      const edits = [outOfQuotes(quotation, span)];
      return [problemAt(quotation, span, message, { title: 'Let the shell fill it in', safety: 'unsafe', edits })];
    });
  },
};

interface Reference extends Surroundings {
  readonly name: string;
  readonly written: string;
}

/** `final` where the text ends up as it is, `unknown` where something may expand it later, or else nothing. */
type Fate = 'final' | 'unknown' | undefined;

/** Between two dollars, a name is a quoting mark of SQL. */
const REFERENCE = /(?<![\\$])\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*)\b(?!\$(?![\w{])))/g;
const WITHOUT_VARIABLES: readonly Format[] = ['json', 'python', 'c', 'html'];
const SETTINGS: readonly Format[] = ['yaml', 'env', 'config'];
const STEP_RESULT = /GITHUB_(?:OUTPUT|ENV|STEP_SUMMARY)/;
/** A sed script up to some place in the replacement of an `s` command. It captures the pattern. */
const IN_REPLACEMENT = /(?:^|[;{\s/\d$])s([^\w\s\\])((?:\\.|(?!\1)[^\\])*)\1(?:\\.|(?!\1)[^\\])*$/;
/** One word with no shell syntax but its names, such as a path, an address or a tag. */
const PLAIN_VALUE = /^(?:[\w./:@~,=+-]|\$\{\w+\}|\$(?=\w)){1,300}$/;

/** At either end of the string, it takes the place of that quote. */
function outOfQuotes(quotation: Quotation, { start, end }: Span): TextEdit {
  const { body } = quotation.string;
  const [opens, closes] = [
    start === body.start,
    end === body.end && quotation.textOf({ start: end, end: end + 1 }) === "'",
  ];
  const text = `${opens ? '' : "'"}"${quotation.textOf({ start, end })}"${closes ? '' : "'"}`;
  return { start: opens ? start - 1 : start, end: closes ? end + 1 : end, text };
}

function fateOf(text: Quotation, reference: Reference): Fate {
  if (reference.before.split('`').length % 2 === 0) return undefined;
  if (text.string.assignedTo === undefined) return fateIn(text, text, reference);
  if (text.script.importsNames) return undefined;
  const fates = usesOf(text).map((use) => fateIn(use, text, reference));
  if (fates.includes(undefined)) return undefined;
  if (fates.includes('final')) return 'final';
  return PLAIN_VALUE.test(text.body) && text.script.uses(text.string.assignedTo) ? 'unknown' : undefined;
}

/** `use` hands the single-quoted `text` to a program. They differ where a variable carries it there. */
function fateIn(use: Quotation, text: Quotation, reference: Reference): Fate {
  const { role, argument, inputOf } = use.string;
  if (inputOf) return fateOfInput(use, text, inputOf, reference);
  if (role === 'path') return PLAIN_VALUE.test(text.body) ? 'final' : undefined;
  if (role !== 'argument' || !argument) return undefined;
  const { kind, program, language } = use.receiver;
  if (kind !== 'reader') {
    // SQLite has parameters of this form, and Python has templates.
    if (language === 'sql') return /^(?:sqlite|duckdb)/.test(program) ? 'unknown' : 'final';
    return language === 'python' && !isPythonPattern(reference) ? 'unknown' : undefined;
  }
  if (use.isForVersionControl) return isMentioned(text, reference) ? undefined : 'final';
  if (program === 'sed') return fateInSed(use, reference);
  const isKey = isKeyIn(text, reference);
  if (/^(?:curl|wget)$/.test(program)) return isKey ? undefined : 'final';
  if (showsNameAndValue(argument, reference)) return undefined;
  if (/^(?:echo|printf)$/.test(program)) return fateOfPrinted(use, text, reference, use.receiver.file, use.format);
  if (mayReadNames(use, argument)) return undefined;
  if (text.format === 'json') return isKey ? undefined : 'unknown';
  return PLAIN_VALUE.test(text.body) ? fateOfValue(use, argument, text.body) : undefined;
}

/** A message about code may name a variable: within a sentence, in quotes, or after an edit that seeks it as text. */
function isMentioned({ script, body }: Quotation, reference: Reference): boolean {
  const { written, name, after } = reference;
  const isInSentence = !isInLongerWord(reference) && /\p{L}/u.test(after);
  const isSought = script.code.includes(`\\${written}`) || script.code.includes(`/${written}/`);
  return isInSentence || isSought || body.includes(`"$${name}"`);
}

/** As in `v$version` and `$dir/bin`, where only the value makes a word. */
function isInLongerWord({ before, after }: Reference): boolean {
  return /(?:(?<!\\)\w|[/@])$/.test(before) || /^[/.:-][\w$]/.test(after);
}

/** As in `echo '$name is' "$name"`, and `replace '$name' "$name"`. */
function showsNameAndValue({ command, position }: Argument, { name }: Reference): boolean {
  return command.words.some((word, index) => index > position && (word === `$${name}` || word === `\${${name}}`));
}

function fateInSed({ string, script }: Quotation, { before }: Reference): Fate {
  const pattern = IN_REPLACEMENT.exec(before)?.[2];
  if (pattern === undefined || /\\\$|\$[\w{]|\[\$\]/.test(pattern)) return undefined;
  const target = formatOf('', { kind: 'reader', file: string.argument?.command.words.at(-1) });
  if (WITHOUT_VARIABLES.includes(target)) return 'final';
  return target === 'nginx' ? undefined : forAgent(script);
}

/** JSON keys, OData options and GraphQL variables start with a dollar of their own. */
function isKeyIn({ body }: Quotation, { name, after }: Reference): boolean {
  return /^"?\s*[:=]/.test(after) || body.includes(`$${name}:`);
}

function fateOfInput(use: Quotation, text: Quotation, command: SimpleCommand, reference: Reference): Fate {
  const invocation = invocationOf(use.script.spelledOut(command.words));
  if (/^(?:curl|jq|mailx?)$/.test(invocation.program)) return isKeyIn(text, reference) ? undefined : 'unknown';
  if (!/^(?:cat|tee)$/.test(invocation.program)) return undefined;
  const file = fileWritten(command, invocation);
  return fateOfPrinted(use, text, reference, file, formatOf(text.body, { kind: 'reader', file }));
}

function fateOfPrinted(
  { string: { setting } }: Quotation,
  text: Quotation,
  reference: Reference,
  file: string | undefined,
  format: Format,
): Fate {
  if (file !== undefined) {
    if (STEP_RESULT.test(file) || WITHOUT_VARIABLES.includes(format)) return 'final';
    return SETTINGS.includes(format) && !/[;)&] *export \w+=/.test(text.body) ? 'unknown' : undefined;
  }
  // A line of shell that is printed may be for the reader to run, and a message may speak of the variable itself.
  if (setting.downstream || setting.inSubstitution || /[="]/.test(text.body)) return undefined;
  return isInLongerWord(reference) ? 'unknown' : undefined;
}

/** A command that is typed once has no later use for the name. */
function forAgent({ source, importsNames, code }: Script): Fate {
  return source.typedByAgent && !importsNames && !code.includes('envsubst') ? 'final' : 'unknown';
}

/** A function, or a program named by a variable, may be any of those that do. */
function mayReadNames({ script, receiver: { program } }: Quotation, { command, position }: Argument): boolean {
  const isFunction = script.hasFunction(program) || (program.includes('_') && script.importsNames);
  return isFunction || program.includes('$') || READS_NAMES.test(command.words.slice(0, position).join(' '));
}

/** A setting, a comparison and the format of a query, as in `$(dpkg-query -f '${Version}')`, may be meant as they are. */
function fateOfValue({ string }: Quotation, { command, position, lead }: Argument, value: string): Fate {
  const previous = command.words[position - 1] ?? '';
  const isCompared = [previous, command.words[position + 1]].some((word) => /^[=!]?=$/.test(word ?? ''));
  const isFormat = string.setting.inSubstitution === true && /^[^/]*\$\{[^/]*$/.test(value);
  // To an editor, `$d` is an address and a command.
  const isOptionCode = previous.startsWith('-') && (isFormat || value.length === 2);
  return lead !== '' || value.includes('=') || isCompared || isOptionCode ? 'unknown' : 'final';
}

/** A value that nothing else reads, and that no other process gets, was set for this place. */
function isNeverRead(script: Script, name: string): boolean {
  const { source, code } = script;
  if (script.importsNames || /\benvsubst\b/.test(code) || script.uses(name)) return false;
  const isInBody = script.heredocs.some(({ body }) => source.text.slice(body.start, body.end).includes(name));
  const isPassedOn =
    script.factsAbout(name).exported.has(name) || script.bindingsOf(name).some(({ kind }) => kind === 'prefix');
  return !isInBody && !isPassedOn;
}
