import { isParameter } from '../../syntax/shell/heredocs/facts';
import type { Variable } from '../../syntax/shell/heredocs/heredoc';
import { inAwkProgram, isComment } from './commands';
import { isProse } from './format';
import type { Passage, Surroundings } from './passage';

/** A dollar sign before a field of an f-string, as in `${total:.2f}`. No offset of the shell's starts so. */
export const NUMBER_FORMAT = /^\$\{\w+:[.,]/;
export const PRICE_BEFORE =
  /\b(?:costs?|price[sd]?|pay|fee|charges?|worth|save|refund|US)(?: (?:is|of|at|you|just|only|about))? ?$/i;
export const PRICE_AFTER =
  /^(?:[kKM]\b| ?(?:\/|per |a |an )(?:mo|year|yr|day|week|hour|seat|user|GB)| (?:per|each|USD|off|million|dollars)\b)/;
const SQL_WITH_PARAMETERS = /\b(?:PREPARE|FUNCTION|PROCEDURE)\b|\\bind\b/i;
const GROUP = /\([^()]{0,60}[*+\]][^()]{0,60}\)/;
const REWRITING = /^\s*rewrite(?:rule)? |preg_replace/i;
const OPENS_BLOCK = /\b(?:DO|AS|plpgsql)\s+\$\$/i;
const ADVICE = /\b(?:use|check|pass|write|quote|test|inspect) "?$/i;
const PERL_MATCH = /=~|-match\b/;
const FIRST_ARGUMENT = /\$\{?1(?![\d.])/;
const PARAMETERS = '0 1 2 3 4 5 6 7 8 9 @ * # $'.split(' ');

/** What `$1`, `$@`, `$$` and their kin mean to the body's reader, when the text shows that they are its. */
export function readersMeaning(site: Passage, variable: Variable): string | undefined {
  const around = site.around(variable);
  if (hasEscapedTwin(variable.name, around) || isArgumentInAwk(site, variable.name, around)) return undefined;
  const bySyntax = meaningBySyntax(site, variable.name, around);
  if (bySyntax !== undefined) return bySyntax;
  if (site.format !== 'shell')
    return /^[1-9]$/.test(variable.name) ? meaningOfDigit(site, variable, around) : undefined;
  return site.receiver.kind === 'shell' || isComment(around) ? undefined : meaningInScript(site, variable.name, around);
}

/** Whether the script gives `$1` or `$@` a value at this place, or shows that it expects one. */
export function isSupplied({ script, parsed }: Passage, name: string): boolean {
  if (!isParameter(name)) return false;
  const { functionName } = parsed.setting;
  const { used, mostPassed = 0 } = script.argumentsOf(functionName);
  return /\d/.test(name) ? used.has(name) || mostPassed >= Number(name) : used.size > 0 || mostPassed > 0;
}

/** In `https://$1/\$1` and `\$$1` the author has chosen which dollars are the reader's. */
export function hasEscapedTwin(name: string, { before, after }: Surroundings): boolean {
  if (!before.includes('\\$') && !after.includes('\\$')) return false;
  // Two lists of arguments make sense in one command, as in `exec tool $@ "\$@"`, and not in two.
  const near = /[@*]/.test(name)
    ? `${before.replace(/^.*[;&|]/, '')}\n${after.replace(/[;&|].*/, '')}`
    : `${before}\n${after}`;
  const escaped = Array.from(near.matchAll(/\\\$\{?(\d|\w+|[@*#?!])/g), (match) => match[1] ?? '');
  return before.endsWith('\\$') || escaped.some((twin) => twin === name || /^\d\d$/.test(twin + name));
}

/** PostgreSQL's `$$` opens a block of code or stands at both ends of a text. Alone, it is the process id. */
export function isDollarQuote(site: Passage, { before, after }: Surroundings): boolean {
  if (site.format !== 'sql') return false;
  return (
    site.holds(OPENS_BLOCK) ||
    (/^[^\s,);][^$]*\$\$/.test(after) && !/\w$/.test(before)) ||
    /\$\$[^\s,);][^$]*$/.test(before)
  );
}

/** A field makes no sense in a pattern or a string of awk, as in `/^$1/`. */
function isArgumentInAwk(site: Passage, name: string, around: Surroundings): boolean {
  if (!/^[1-9]$/.test(name) || (site.format !== 'awk' && !inAwkProgram(around))) return false;
  const program = around.before.slice(around.before.lastIndexOf("'") + 1);
  return /(?:^|[~(!&|]) *\/[^/]*$/.test(program) || (program.match(/"/g)?.length ?? 0) % 2 === 1;
}

/** Signs that hold whatever arguments the script has. */
function meaningBySyntax(site: Passage, name: string, around: Surroundings): string | undefined {
  const { format } = site;
  const { before, after } = around;
  if (name === '$') {
    if (isDollarQuote(site, around)) return 'a dollar quote';
    if (format === 'make' || /^[A-Za-z_{(]/.test(after)) return 'an escaped dollar';
    if (format === 'tex' || (format === 'markdown' && (before + after).trim() === '')) return 'a formula';
  }
  if (/^\d$/.test(name)) {
    if (format === 'awk' || inAwkProgram(around)) return 'an awk field';
    if (name !== '0' && /^[aby]?\$[^\s"']{16}/.test(after) && /[:="'\s]$/.test(before)) return 'a password hash';
    if (format !== 'shell' && (/^\d|^[.,]\d\d/.test(after) || (name === '0' && PRICE_AFTER.test(after))))
      return 'a price';
  }
  if (isProse(format) && /^[@*?#]$/.test(name) && ADVICE.test(before)) return 'advice to the reader';
  if (format === 'make' && /^[@*?]$/.test(name) && !/^\w+ *[:?+]?= *$/.test(before)) return 'an automatic variable';
  return format === 'perl' && /^[!@]$/.test(name) ? 'a Perl variable' : undefined;
}

/** Whether a regular expression with a group stands before the variable, on its line or at the head of its block. */
function followsPattern(site: Passage, variable: Variable, before: string): boolean {
  const code = before.replace(/\$\([^()]*\)/g, '');
  if (REWRITING.test(code)) return !isProse(site.format);
  if (GROUP.test(code)) return /[\^/]\S*\(|\)\S*\$|replace/.test(code);
  return site.format === 'nginx' && /\blocation +~[^{\n]*\([^{}]*\{[^{}]*$/.test(site.leadUpTo(variable));
}

function meaningOfDigit(site: Passage, variable: Variable, { before, after }: Surroundings): string | undefined {
  const digit = variable.name;
  const { format, script } = site;
  const { functionName } = site.parsed.setting;
  if (followsPattern(site, variable, before)) {
    // A function that uses its argument all over the body means it here too.
    const isArgument = isSupplied(site, digit) && !script.namesParameter(digit, functionName);
    return isArgument && /(?:\/\/|\.)$/.test(before) ? undefined : 'a captured group';
  }
  const { used, mostPassed = 0 } = script.argumentsOf(functionName);
  if (mostPassed >= Number(digit)) return undefined;
  if (PRICE_AFTER.test(after) || PRICE_BEFORE.test(before)) return 'a price';
  if (used.has(digit)) return undefined;
  if ((format === 'perl' || format === 'powershell') && site.holds(PERL_MATCH)) return 'a captured group';
  if (format === 'sql' && site.holds(SQL_WITH_PARAMETERS)) return 'a query parameter';
  // Nobody reads a fifth argument without a first, or by its number after giving the first a name.
  if (digit === '1' || site.holds(FIRST_ARGUMENT) || (functionName !== undefined && mostPassed === 0)) return undefined;
  const isOutOfTurn = used.size === 0 || (script.namesParameter('1', functionName) && /\w $/.test(before));
  if (!isOutOfTurn) return undefined;
  return isProse(format) ? 'a price' : 'text';
}

function meaningInScript(site: Passage, name: string, { before, after }: Surroundings): string | undefined {
  if (/^[?!]$/.test(name)) return 'a result of the generated script';
  // An author who escapes some parameters means the others to be filled in now. But `"$@"` in quotes is written for a
  // shell to split, and here it becomes one word: beside an escaped one, it was overlooked.
  const isOverlooked = name === '@' && before.endsWith('"') && after.startsWith('"');
  if (name === '-' || (!isOverlooked && PARAMETERS.some((parameter) => site.escapedDollars.has(parameter))))
    return undefined;
  if (name === '$') return /\becho $/.test(before) ? "the generated script's process id" : undefined;
  if (name === '0') return /generated|created|written/i.test(before) ? undefined : "the generated script's name";
  const { script } = site;
  const { functionName } = site.parsed.setting;
  // Arguments that are built with `set --`, or given to a function that reads none itself, are for this.
  const { used, mostPassed = 0 } = script.argumentsOf(functionName);
  const isBuiltHere = script
    .factsAbout('set')
    .calls.get('set')
    ?.some(({ command, setting }) => setting.functionName === functionName && command().words.includes('--'));
  const isHandedOn = mostPassed > 0 && used.size === 0 && !site.holds(FIRST_ARGUMENT);
  if (/[@*]/.test(name) && (isBuiltHere || isHandedOn)) return undefined;
  const isArgument = /\d/.test(name) && isSupplied(site, name) && !script.namesParameter(name, functionName);
  return isArgument ? undefined : "the generated script's arguments";
}
