import type { Expansion, Substitution } from '../../syntax/shell/heredocs/heredoc';
import type { Fix } from '../rule';
import { isComment, isInString, namesIn, namesThisScript, printsValue, programOf } from './commands';
import { acts, asks, changesAnything, commandsIn } from './effects';
import { hasDefault, isUpperCase } from './environment';
import { modernFix } from './escape';
import { isProse } from './format';
import type { Passage, Surroundings } from './passage';
import {
  followsNoun,
  followsPreposition,
  isDescribed,
  isGivenAKind,
  isObjectOfOrder,
  isTalkedAbout,
  isUsedAsName,
  isValueSlot,
  wordingOf,
  type Wording,
} from './sentences';

const EXAMPLE_LABEL =
  /\b(?:examples?|usage|commands?|run|use|try|see|fix|hint|tip|next|note|warning|help|syntax|then|steps?(?: \d+)?|to \w+[^:]{0,30})\W{0,3}:\W{0,3}$/i;
const ORDER_ABOVE = /\b(?:run|type|try|execute|examples?|steps|commands):[ \t]*\n(?:[ \t]+`.*\n){0,8}\s{0,20}$/i;
const BULLET = /^\s*(?:[-*+>]|\d+[.)]|- \[[ x]\]) +$/;
/** An option, a call, a setting, a file's name, a constant or a placeholder: the shell can make no value of these. */
const NO_COMMAND = [
  /^[^\w$"'./~(<{[!\\]|^[^\p{L}$]*$|^\.[\w.-]+$|^\{\S/u,
  /^[\w.:]+\(.*\)$|^\w+=[^\s`(]*$|^[\w-]+:[\s"]/,
  /^[\w./-]+(?:\/|\.(?:md|json|ya?ml|txt|toml|conf|ini|lock|html|css|tsx?|rs|go|[ch]))$/,
  /^(?:true|false|null|None)$|^[^"']*(?:<[a-z][\w -]*>|(?<!\/)\.\.\.$|…)/,
];
const MEASURES =
  /\|\s*(?:wc|head|tail|cut|awk)\b|^date [+-]|^git (?:rev-parse|describe) |^cat [^\s|]+$|^(?:base|dir)name /;

const SEARCHES = /^(?:tail|head|grep|find|sort|awk|sed) (?!-c |-1 |-[nm] ?1 )/;
/** A whole history, or a constant that the author could have typed. */
const NO_SINGLE_VALUE = /^git (?:log|show)\b(?!.* -(?:n ?)?1\b)|^(?:echo|printf) [^$`\\]*$/;
const DESTRUCTIVE_LABEL =
  /^\W*(?:delete|remove|drop|clear|erase|wipe|purge|reset|stop|kill|undo|uninstall)\b[\w ]{0,20}: +$/i;
/** The form of a question: a quiet download, an inline program, or a subcommand that reads. */
const QUERY =
  /^(?:curl -\w*s|wget -q|caller$)|^\S+ (?:-[vV]$|-[cepr] .|(?:\S+ )?(?:get|inspect|config|is-\w+|status)\b)/;

const MOST_NEIGHBOURS = 20;

/** To the shell a Markdown fence is three spans that touch; to its author it is one. */
export function backtickSpans({ expansions, script }: Passage): Substitution[] {
  const spans: Substitution[] = [];
  for (const expansion of script.source.typedByAgent ? expansions.flatMap(withDefaults) : expansions) {
    if (expansion.kind !== 'command' || !expansion.backticks) continue;
    const previous = spans.at(-1);
    if (previous?.end !== expansion.start || (previous.code !== '' && expansion.code !== '')) spans.push(expansion);
    else spans[spans.length - 1] = { ...expansion, start: previous.start, code: previous.code || expansion.code };
  }
  return spans;
}

/** What stands in a default value, as in `${a:-b}`, expands too. */
function withDefaults(expansion: Expansion): Expansion[] {
  return expansion.kind === 'variable' && hasDefault(expansion.operator)
    ? expansion.nested.flatMap(withDefaults)
    : [expansion];
}

export function isNoCommand(code: string): boolean {
  return NO_COMMAND.some((pattern) => pattern.test(code.trim().slice(0, 200)));
}

/** Whether the author seems to quote a command, and not to want its output. */
export function isMeantAsText(passage: Passage, span: Substitution): boolean {
  const { script, format } = passage;
  const code = span.code.trim();
  if (passage.receiver.kind === 'nobody' || passage.textOf(span).startsWith('``')) return true;
  const commands = commandsIn(code.replace(passage.kind === 'string' ? /\\([$`\\"])/g : /\\([$`\\])/g, '$1'));
  if (!commands || isNoCommand(code)) return true;

  const around = passage.around(span);
  if (isOwnSyntax(passage, code, around))
    return !(format === 'sql' && /[=<>] ?$/.test(around.before) && printsValue(code));
  if (isPartOfWord(around)) return false;
  if (isTalkedAbout(code, around) || isUsedAsName(code, around)) return true;
  if (ORDER_ABOVE.test(passage.leadUpTo(span)) && !namesThisScript(code) && !code.includes(' | ')) return true;

  // Old scripts keep their commands in variables, as in `$DATE`.
  if (/^\$\{?\w+\}?$/.test(code) && format !== 'markdown' && (script.substitutesWithBackticks || script.importsNames))
    return false;

  const line = lineOf(passage, around);
  const functionBody = script.bodyOf(programOf(code));
  if (acts(functionBody ?? commands)) return line.isMarkup || !/=\s*["']?$/.test(around.before);
  if (printsValue(code)) return isMentioned(passage, code, line);
  if (functionBody) {
    const isNamed =
      line.wording === 'clear' &&
      !followsPreposition(around) &&
      (/ --?[a-z]/.test(code) || changesAnything(functionBody));
    return isNamed || isDescribed(around);
  }
  // An author who escapes backticks on this very line knows that the others run.
  return !(around.before + around.after).includes('\\`') && isQuotedInText(passage, code, line);
}

/** Agents write `$(...)` for a value, so their backticks are a mistake either way. The likelier remedy comes first. */
export function fixesForAgent(passage: Passage, span: Substitution, escape: Fix | undefined): Fix[] {
  const around = passage.around(span);
  const isSlot = passage.body.trim() === passage.textOf(span) || isPartOfWord(around) || isWholeValue(around);
  const isValue = isSlot && passage.format !== 'markdown' && printsValue(span.code) && !isMeantAsText(passage, span);
  const fixes = [escape, modernFix(passage, span)].filter((fix) => fix !== undefined);
  return isValue ? fixes.reverse() : fixes;
}

/** The line that a span stands in. */
interface Line extends Surroundings {
  readonly wording: Wording;
  /** Markdown, a list item or a comment. */
  readonly isMarkup: boolean;
}

function lineOf({ format }: Passage, around: Surroundings): Line {
  const isMarkup = format === 'markdown' || isComment(around) || (isProse(format) && BULLET.test(around.before));
  // The keywords of a line of shell are English too.
  const isCode = format === 'shell' && !isMarkup && !isInString(around);
  return { ...around, isMarkup, wording: isCode ? 'none' : wordingOf(around) };
}

/** Whether a sentence names a command that prints, and has no use for its output. */
function isMentioned(passage: Passage, code: string, line: Line): boolean {
  if (/\bthat $/.test(line.before) && /^ \w/.test(line.after) && /^(?:cat \/|echo )[^|]*$/.test(code)) return true;
  if (line.wording === 'none' || isValueSlot(line) || MEASURES.test(code)) return false;
  if (SEARCHES.test(code) && /\b(?:with|uses|using|via|replaced?) $/i.test(line.before)) return true;
  const isBetweenWords = line.wording === 'clear' && !followsPreposition(line) && /^ \w/.test(line.after);
  if (isBetweenWords && !code.includes('|') && (SEARCHES.test(code) || NO_SINGLE_VALUE.test(code))) return true;
  if (followsPreposition(line) && takesValues(passage)) return false;
  return passage.format === 'markdown' && /^\w+$/.test(code) && isGivenAKind(line);
}

/** For a command that we do not know, where only the text round it counts. */
function isQuotedInText(passage: Passage, code: string, line: Line): boolean {
  const { script, format } = passage;
  const { wording, isMarkup, before, after } = line;
  const fitsValue = followsPreposition(line) && !isDescribed(line);
  if (QUERY.test(code) && (isValueSlot(line) || / -[vV]$/.test(code)) && !isMarkup) return false;
  if (fitsValue && !isMarkup && takesValues(passage)) return false;
  // Before a whole sentence it is a prefix, such as a time stamp or a colour.
  if (before.trim() === '' && /^ ?\p{Lu}\p{Ll}/u.test(after) && !isMarkup) return false;
  const mayNameNoun = followsNoun(line) && /[ /]/.test(code) && !isDescribed(line) && !isObjectOfOrder(line);
  const isAnswer = isValueSlot(line) ? fitsValue && !/: +$/.test(before) : mayNameNoun && /\bversion\b/.test(code);
  if (isAnswer && !isMarkup && /[ /]/.test(code) && asks(code)) return false;
  if (looksComputed(passage, code) || script.substitutesWithBackticks || QUERY.test(code)) {
    const isQuoted = (isMarkup && !fitsValue) || (wording === 'clear' && isDescribed(line)) || isObjectOfOrder(line);
    const isQueryInSentence = !looksComputed(passage, code) && !script.substitutesWithBackticks && wording === 'clear';
    return isQuoted || (isQueryInSentence && !fitsValue && after !== '');
  }
  if (isMarkup || EXAMPLE_LABEL.test(before) || (wording !== 'none' && isObjectOfOrder(line))) return true;
  if (isProse(format) && DESTRUCTIVE_LABEL.test(before)) return true;
  if (isWholeValue(line)) return false;
  return wording === 'clear' || (wording === 'words' && isProse(format) && /^\W*\p{Lu}\p{Ll}+ \p{Ll}/u.test(before));
}

/** Whether some span of the passage plainly stands for its output, as in "built on `date +%F`". */
function takesValues(passage: Passage): boolean {
  return passage.expansions.slice(0, MOST_NEIGHBOURS).some((span) => {
    if (span.kind !== 'command' || !span.backticks) return false;
    const { code } = span;
    const around = passage.around(span);
    const isComputed =
      passage.format === 'markdown' ? code.startsWith('date +') : printsValue(code) && code.includes(' ');
    return isComputed && followsPreposition(around) && !/: +$/.test(around.before) && !isTalkedAbout(code, around);
  });
}

/** Signs of code that is written to run: the script's variables, a filter, or a function of a sourced file. */
function looksComputed({ script, format }: Passage, code: string): boolean {
  const program = programOf(code);
  if (
    script.hasFunction(program) ||
    (/^"?\$\S+ /.test(code) && format !== 'javascript' && format !== 'sql') ||
    (program.includes('_') && script.importsNames)
  )
    return true;
  if (format === 'javascript' || format === 'sql') return false;
  const isScripts = (name: string): boolean => isUpperCase(name) || script.importsNames || script.sets(name);
  return /\s\|\s|2>|"\$/.test(code) || namesIn(code).some(isScripts);
}

/** SQL quotes names with backticks, and JavaScript and Go quote strings with them. */
function isOwnSyntax(passage: Passage, code: string, around: Surroundings): boolean {
  const { format, receiver } = passage;
  const { before } = around;
  if (isComment(around) || isInString(around)) return false;
  if (format === 'sql') return /^[\w$ {}-][\w$ {}.-]*$/.test(code) && !(printsValue(code) && code.includes(' '));
  const isScript = format === 'html' && /(?:\w = |\(|return )$/.test(before) && passage.holds(/<script/i);
  if (format !== 'javascript' && !isScript && !receiver.file?.endsWith('.go')) return false;
  return !printsValue(code) || (format === 'javascript' && code.includes('${'));
}

/** As in `` `brew --prefix`/bin `` and `` site-`version`.tgz ``. */
function isPartOfWord({ before, after }: Surroundings): boolean {
  return /^\/[\w$.]|^\.[a-z]{2,4}\b/.test(after) || /(?:[\w)}](?<!\\[nt])|[^`\s]\/|\w[-.@])$/.test(before.slice(-4));
}

function isWholeValue({ before, after }: Surroundings): boolean {
  if (!/[=:]\s*["']?$/.test(before) || !/^["']?[,;]?\s*$/.test(after)) return false;
  return /=\s*["']?$/.test(before) || before.trim().split(/\s+/).length <= 3;
}
