import { MOST_FINDINGS } from '../../limits';
import type { Expansion, Variable } from '../../syntax/shell/heredocs/heredoc';
import { contains, type Span } from '../../../text/span';
import { inAwkProgram } from '../context/commands';
import { isAmbient } from '../context/environment';
import { escapeFix, problemAt } from '../context/escape';
import {
  hasEscapedTwin,
  isDollarQuote,
  isSupplied,
  NUMBER_FORMAT,
  PRICE_AFTER,
  PRICE_BEFORE,
} from '../context/foreign-parameters';
import { isNginxVariable, isQueryOperator, SYSTEMD_NAME } from '../context/foreign-variables';
import { followsPreposition, wordingOf } from '../context/sentences';
import { outcome, quote } from '../context/wording';
import type { Problem, Rule } from '../rule';
import { readsFirstArgument, setsItsOwnNames } from './candidates';
import type { Quotation } from './quotation';
import { withSingleQuotes } from './single-quotes';

export const lostDollar: Rule<Quotation> = {
  id: 'string/lost-dollar',
  severity: 'warning',
  summary: 'A dollar sign that is meant as text expands between double quotes.',
  happens: 'The shell reads `$120` as `$1` and `20`. A password, a hash, an awk field and `$name` lose their text too.',
  why: 'The wrong price, hash or program is sent, with no error.',
  remedy: 'Use single quotes, or write `\\$`.',
  limits: 'Upper-case names, names that the script sets and arguments that a function is given are not reported.',
  examples: [{ fileName: 'note.sh', bad: 'echo "It costs $120."\n', good: "echo 'It costs $120.'\n" }],
  check(quotation) {
    const problems: Problem[] = [];
    for (const expansion of quotation.expansions) {
      if (problems.length > MOST_FINDINGS) break;
      const last = problems.at(-1);
      const loss = last && contains(last.span, expansion.start) ? undefined : lossIn(quotation, expansion);
      if (!loss) continue;
      const { span = expansion, cause } = loss;
      const left = quotation.textOf(span).replace(/\$(?:\$|\d|\w+|\{[^]*)/g, (lost) => (lost === '$$' ? '<pid>' : ''));
      const message = `${cause}, so ${outcome(quotation, span, left)}.`;
      problems.push(problemAt(quotation, span, message, escapeFix(quotation, span)));
    }
    return withSingleQuotes(quotation, problems);
  },
};

interface Loss {
  readonly span?: Span;
  readonly cause: string;
}

/** bcrypt, and the formats of crypt(3) that end in a long digest. */
const HASH =
  /^\$(?:2[abxy]\$\d\d\$[\w./]*|(?:[156y]|apr1|argon2(?:id?|d)|scrypt|pbkdf2[\w-]*)(?:\$[\w./=,+]+){1,3}\$[\w./+]{8,})/;
const AMOUNT = /^\$\d(?:\d*(?:,\d{3})+(?:\.\d\d)?|\d*\.\d\d+|\d+)(?![\w/]*\.[a-z])/;
/** A key or option that takes a password, or a user's name and a colon, and then the start of the value. */
const PASSWORD_BEFORE =
  /(?:(?:pass(?:word|wd|phrase)?|pwd?|secret|identified by)[\\"' ]*[:= ][\\"' ]*| -p ?"|(?:\/\/|(?:-u|--user)[ =]"?)[\w.@-]+:)[\w!@#%^&*+.-]*$/i;
const FIELD_BEFORE =
  /(?:\bprintf?\b[^;}"]*(?:"[^"]*"[^;}"]*)*|[+-]= *|\b(?:split|substr|length|tolower|toupper)\(|\w\[)$/;
/** What follows a variable of PHP or JavaScript: a member, a call, a key or an assignment. */
const CODE_AFTER = /^(?:->|\\?\.\w+\\?\(|\\?\(|\\?\[['\\]| = )/;
const FIELD_AFTER = /^ *(?:[=!<>]=|!?~|[<>] )/;

function lossIn(quotation: Quotation, expansion: Expansion): Loss | undefined {
  const written = quotation.textOf(expansion);
  if (expansion.kind === 'malformed' && quotation.script.source.typedByAgent) {
    return { cause: `The shell cannot expand ${quote(written)}` };
  }
  if (quotation.isSource && NUMBER_FORMAT.test(written)) {
    return { cause: `The shell reads the number format ${quote(written)} as its own` };
  }
  if (expansion.kind !== 'variable' || expansion.operator !== '' || /^\$\{\d/.test(written)) return undefined;
  const around = quotation.around(expansion);
  if (hasEscapedTwin(expansion.name, around)) return undefined;
  const hash = HASH.exec(written + around.after)?.[0];
  if (hash && !hash.split('$').some((name) => quotation.script.sets(name))) {
    const span = { start: expansion.start, end: expansion.start + hash.length };
    return { span, cause: 'The shell reads this password hash as variables' };
  }
  if (quotation.format === 'awk' || inAwkProgram(around)) {
    if (/^(?:\d|NF)$/.test(expansion.name)) return lostField(quotation, expansion);
  }
  return /^\d$/.test(expansion.name) ? lostNumber(quotation, expansion) : lostName(quotation, expansion);
}

function lostField(quotation: Quotation, variable: Variable): Loss | undefined {
  const { name } = variable;
  const { before, after } = quotation.around(variable);
  const isOperand = FIELD_BEFORE.test(before.replaceAll('\\"', '"')) || FIELD_AFTER.test(after);
  // A program that has only a BEGIN block reads no fields.
  const readsNoLines = /\bBEGIN *\{[^}]*$/.test(quotation.leadUpTo(variable));
  if (!isOperand || readsNoLines || quotation.escapedDollars.size > 0 || quotation.script.sets(name)) return undefined;
  if (isPassed(quotation, name)) return undefined;
  const cause = `The shell replaces the awk field ${quote(`$${name}`)}`;
  return { cause };
}

function lostNumber(quotation: Quotation, variable: Variable): Loss | undefined {
  const { name, start } = variable;
  const { script, string, format } = quotation;
  const around = quotation.around(variable);
  const written = quotation.textOf(variable);
  if (isPassed(quotation, name)) return undefined;
  const amount = AMOUNT.exec(written + around.after)?.[0];
  const hasPriceWords =
    PRICE_AFTER.test(around.after.slice((amount?.length ?? 2) - 2)) || PRICE_BEFORE.test(around.before);
  const hasNoArguments = script.getsNoArguments && string.setting.functionName === undefined;
  const isText = wordingOf(around) !== 'none' || format === 'json' || quotation.isSource || quotation.isMessage;
  // `$0.01` may be a file next to the script, and `$10` its tenth argument.
  const standsAlone = !/[\w/}]$/.test(around.before) && !(name === '1' && quotation.holds(/\$9 /));
  const isOutOfTurn =
    /[3-9]/.test(name) &&
    string.setting.functionName === undefined &&
    !readsFirstArgument(script.source) &&
    !script.source.isFragment &&
    wordingOf(around) === 'clear';
  const looksLikePrice = amount !== undefined || isOutOfTurn || (hasPriceWords && !mayBeArgument(quotation, name));
  if (looksLikePrice && standsAlone && (isText || hasNoArguments)) {
    const isDoubtful = mayBeArgument(quotation, name) && !script.namesParameter(name, string.setting.functionName);
    if (isDoubtful && !hasPriceWords && /^\$\d(?:0+|\.\d+)$/.test(amount ?? '')) return undefined;
    const value = name === '0' ? "the script's name" : 'an argument';
    const cause = `In the price ${quote(amount ?? written)}, the shell reads ${quote(written)} as ${value}`;
    return { span: { start, end: start + (amount ?? written).length }, cause };
  }
  if (!hasNoArguments || name === '0' || quotation.body === written) return undefined;
  return { cause: `${quote(written)} is empty, as the command has no arguments` };
}

function lostName(quotation: Quotation, variable: Variable): Loss | undefined {
  const { name } = variable;
  const { script, receiver, format } = quotation;
  const { source } = script;
  const written = quotation.textOf(variable);
  const cause = `${quote(written)} is empty here`;
  if (name === '$' && isDollarQuote(quotation, quotation.around(variable))) {
    return { cause: 'The shell replaces the dollar quote `$$` with its process id' };
  }
  if (name === '$' && isInPassword(quotation, variable)) {
    return { cause: 'The shell replaces the `$$` in this password with its process id' };
  }
  if (isUnitsOwn(quotation, variable) && !script.sets(name)) return { cause };
  if (name === '_' && quotation.isSource && /^(?:perl|powershell)$/.test(format)) {
    return { cause: 'The shell replaces `$_` with its own last argument' };
  }
  if (!/^_*[a-z]/.test(name) || isAmbient(name, source.dialect) || source.variables.has(name)) return undefined;
  const isOperator = isQueryOperator(quotation, variable);
  const isDeclared =
    quotation.isSource && quotation.string.argument?.command.words.join(' ').includes(` --arg ${name} `);
  const isProgramsOwn =
    receiver.kind !== 'reader' && receiver.program !== 'eval' && (isDeclared === true || quotation.defines(name));
  const isInText =
    isNginxVariable(quotation, variable) ||
    (/\w$/.test(quotation.around(variable).before) && followsPasswordKey(quotation, variable)) ||
    (source.typedByAgent
      ? isPlainlyText(quotation, variable)
      : quotation.isSource ||
        format === 'json' ||
        (quotation.isMessage && wordingOf(quotation.around(variable)) !== 'none'));
  const isForeign = isOperator || isProgramsOwn;
  // The raw text answers first, since the questions below it walk the tree.
  if (!isForeign && (!isInText || !setsItsOwnNames(source) || script.spellsAssignment(name))) return undefined;
  if (script.bindingsOf(name).length > 0 || script.uses(name, quotation.string.body)) return undefined;
  return isForeign || source.typedByAgent || !mayBeSetUnseen(quotation, variable) ? { cause } : undefined;
}

/** An agent's shell may keep names from an earlier call, or be zsh with its `$status`. So being unset proves nothing. */
function isPlainlyText(quotation: Quotation, variable: Variable): boolean {
  const { format, receiver } = quotation;
  const around = quotation.around(variable);
  const isBraced = quotation.textOf(variable).startsWith('${');
  if (quotation.isSource) {
    if (format === 'javascript') return isBraced && around.before.includes('`');
    if (format === 'python') return isBraced && /\bf\\?["']/.test(around.before);
    return format !== 'sql' || around.after.startsWith('$');
  }
  if (format === 'json') return /^\\?" *:/.test(around.after) || quotation.body.includes(`$${variable.name}:`);
  const isCode = !isBraced && (CODE_AFTER.test(around.after) || /\w\\?\($/.test(around.before));
  if (quotation.isPattern) {
    const searchesDollars = quotation.string.argument?.command.words.some((word) => /\.(?:php|p[lm]|ps1)$/.test(word));
    // To sed, `$p` and `$d` are an address and a command.
    const isAddress = receiver.program === 'sed' && /^[pd]$/.test(variable.name);
    return isCode || (!isBraced && (searchesDollars === true || isAddress));
  }
  // What is only printed does no harm, and the agent sees it.
  if (!quotation.isForVersionControl && !(quotation.isMessage && receiver.file !== undefined)) return false;
  const isInSentence = wordingOf(around) === 'clear' || /^\S* +\p{L}/u.test(around.after);
  return quotation.body.includes(' ') && (isCode || (isInSentence && !followsPreposition(around)));
}

/** A process id ends a name, as in `/tmp/build$$`. In a password the word goes on. */
function isInPassword(quotation: Quotation, variable: Variable): boolean {
  const { after } = quotation.around(variable);
  const goesOn = /^[\w!@#%]/.test(after) || quotation.script.source.typedByAgent === true;
  return goesOn && followsPasswordKey(quotation, variable);
}

function followsPasswordKey(quotation: Quotation, { start }: Variable): boolean {
  return PASSWORD_BEFORE.test(quotation.textOf({ start: Math.max(0, start - 100), end: start }));
}

/** Such as `$MAINPID`, in a systemd unit or in one line of it. */
function isUnitsOwn(quotation: Quotation, variable: Variable): boolean {
  const isUnit = quotation.format === 'systemd' || /\bExec[A-Z]\w+=/.test(quotation.around(variable).before);
  return isUnit && SYSTEMD_NAME.test(variable.name);
}

/** Whether a script writes the name as it would one that it gets from its caller, or sets through a command. */
function mayBeSetUnseen(quotation: Quotation, { name, start, end }: Variable): boolean {
  const { script, string } = quotation;
  if (quotation.textOf({ start, end }).startsWith('${')) return true;
  return script.passesWord(name) || script.expectedNames.some((other) => script.uses(other, string.body));
}

/** Whether a call of the function around the string gives it that many arguments. */
function isPassed({ script, string }: Quotation, name: string): boolean {
  return /^[1-9]$/.test(name) && (script.argumentsOf(string.setting.functionName).mostPassed ?? 0) >= Number(name);
}

/** Whether the code reads the argument elsewhere too, or is called from where we cannot see. */
function mayBeArgument(quotation: Quotation, name: string): boolean {
  const { script, string } = quotation;
  const { functionName } = string.setting;
  if (!/^[1-9]$/.test(name) || !isSupplied(quotation, name)) return false;
  if (functionName !== undefined && script.argumentsOf(functionName).mostPassed === undefined) return true;
  const uses = script.factsAbout(functionName ?? name).uses.get(name) ?? [];
  return uses.some((use) => use.functionName === functionName && !contains(string.body, use.offset));
}
