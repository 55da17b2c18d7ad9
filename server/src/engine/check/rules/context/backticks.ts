import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import { isComment, isInString, namesIn, namesThisScript, printsValue, programOf } from './commands';
import { acts, asks, changesAnything, commandsIn } from './effects';
import { isUpperCase } from './environment';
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

/**
 * What the author meant by a pair of backticks. `text` needs evidence in the text itself, and only then is
 * escaping safe; `doubtful` is probably text; `value` is a command whose output is wanted, or shows no sign.
 */
export type Intent = 'text' | 'doubtful' | 'value';

const EXAMPLE_LABEL =
  /\b(?:examples?|usage|commands?|run|use|try|see|fix|hint|tip|next|note|warning|help|syntax|then|steps?(?: \d+)?|to \w+[^:]{0,30})\W{0,3}:\W{0,3}$/i;
const ORDER_ABOVE = /\b(?:run|type|try|execute|examples?|steps|commands):[ \t]*\n(?:[ \t]+`.*\n){0,8}\s{0,20}$/i;
const BULLET = /^\s*(?:[-*+>]|\d+[.)]|- \[[ x]\]) +$/;
/** An option, a call, a setting, a file's name, a constant or a placeholder: the shell can make no value of these. */
const NO_COMMAND = [
  /^[^\w$"'./~(<{[!\\]|^[^\p{L}$]*$|^\.[\w.-]+$|^\{\S/u,
  /^[\w.:]+\(.*\)$|^\w+=[^\s`(]*$|^[\w-]+:[\s"]/,
  /^[\w./-]+(?:\/|\.(?:md|json|ya?ml|txt|toml|conf|ini|lock|html|css|tsx?|rs|go|[ch]))$/,
  /^(?:true|false|null|None)$|^[^"']*(?:<[a-z][\w -]*>|\.\.\.$|…)/,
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
export function backtickSpans({ expansions }: Passage): Substitution[] {
  const spans: Substitution[] = [];
  for (const expansion of expansions) {
    if (expansion.kind !== 'command' || !expansion.backticks) continue;
    const previous = spans.at(-1);
    if (previous?.end !== expansion.start || (previous.code !== '' && expansion.code !== '')) spans.push(expansion);
    else spans[spans.length - 1] = { ...expansion, start: previous.start, code: previous.code || expansion.code };
  }
  return spans;
}

export function intentOf(passage: Passage, span: Substitution): Intent {
  const { script, format } = passage;
  const code = span.code.trim();
  if (passage.receiver.kind === 'nobody' || passage.textOf(span).startsWith('``')) return 'text';
  const commands = commandsIn(code.replace(passage.kind === 'string' ? /\\([$`\\"])/g : /\\([$`\\])/g, '$1'));

  const around = passage.around(span);
  // An author who escapes backticks on this very line knows that the others run.
  const hasTwin = !script.source.typedByAgent && (around.before + around.after).includes('\\`');
  const shown: Intent = hasTwin ? 'doubtful' : 'text';
  if (!commands || NO_COMMAND.some((pattern) => pattern.test(code.slice(0, 200)))) return shown;
  if (isOwnSyntax(passage, code, around)) {
    const isOperand = format === 'sql' && /[=<>] ?$/.test(around.before);
    if (isOperand && printsValue(code)) return 'value';
    return isOperand || looksComputed(passage, code) ? 'doubtful' : shown;
  }
  if (isPartOfWord(around)) return 'value';
  if (isTalkedAbout(code, around) || isUsedAsName(code, around)) return shown;
  if (ORDER_ABOVE.test(passage.leadUpTo(span)) && !namesThisScript(code) && !code.includes(' | ')) {
    return printsValue(code) || looksComputed(passage, code) ? 'doubtful' : shown;
  }

  // Old scripts keep their commands in variables, as in `$DATE`.
  if (/^\$\{?\w+\}?$/.test(code) && format !== 'markdown' && (script.substitutesWithBackticks || script.importsNames))
    return 'value';

  const line = lineOf(passage, around);
  const functionBody = script.bodyOf(programOf(code));
  if (acts(functionBody ?? commands)) {
    if (/=\s*["']?$/.test(around.before) && !line.isMarkup) return 'value';
    return line.isMarkup || line.wording === 'clear' || (line.wording === 'words' && isProse(format))
      ? shown
      : 'doubtful';
  }
  if (printsValue(code)) return isMentioned(passage, code, line) ? 'doubtful' : 'value';
  if (functionBody) {
    const isNamed =
      line.wording === 'clear' &&
      !followsPreposition(around) &&
      (/ --?[a-z]/.test(code) || changesAnything(functionBody));
    return isNamed || isDescribed(around) ? 'doubtful' : 'value';
  }
  return hasTwin ? 'value' : intentOfUnknown(passage, code, line);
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
  const { script, format } = passage;
  if (script.source.typedByAgent && BULLET.test(line.before)) return true;
  if (/\bthat $/.test(line.before) && /^ \w/.test(line.after) && /^(?:cat \/|echo )[^|]*$/.test(code)) return true;
  if (line.wording === 'none' || isValueSlot(line) || MEASURES.test(code)) return false;
  if (SEARCHES.test(code) && /\b(?:with|uses|using|via|replaced?) $/i.test(line.before)) return true;
  const isBetweenWords = line.wording === 'clear' && !followsPreposition(line) && /^ \w/.test(line.after);
  if (isBetweenWords && !code.includes('|') && (SEARCHES.test(code) || NO_SINGLE_VALUE.test(code))) return true;
  if (followsPreposition(line) && takesValues(passage)) return false;
  // Agents write `$(...)` for a value, and name commands in backticks all the time.
  return format === 'markdown' && (script.source.typedByAgent === true || (/^\w+$/.test(code) && isGivenAKind(line)));
}

/** That we do not know a command shows nothing: only the text round it counts. */
function intentOfUnknown(passage: Passage, code: string, line: Line): Intent {
  const { script, format } = passage;
  const { wording, isMarkup, before, after } = line;
  const fitsValue = followsPreposition(line) && !isDescribed(line);
  if (QUERY.test(code) && (isValueSlot(line) || / -[vV]$/.test(code)) && !isMarkup) return 'value';
  if (fitsValue && !isMarkup && takesValues(passage)) return 'value';
  if (script.source.typedByAgent && (isMarkup || wording !== 'none')) return 'text';
  const mayNameNoun = followsNoun(line) && /[ /]/.test(code) && !isDescribed(line) && !isObjectOfOrder(line);
  const isAnswer = isValueSlot(line) ? fitsValue && !/: +$/.test(before) : mayNameNoun && /\bversion\b/.test(code);
  if (isAnswer && !isMarkup && /[ /]/.test(code) && asks(code)) return 'value';
  if (looksComputed(passage, code) || script.substitutesWithBackticks || QUERY.test(code)) {
    const isQuoted = (isMarkup && !fitsValue) || (wording === 'clear' && isDescribed(line)) || isObjectOfOrder(line);
    const isQueryInSentence = !looksComputed(passage, code) && !script.substitutesWithBackticks && wording === 'clear';
    return isQuoted || (isQueryInSentence && !fitsValue && after !== '') ? 'doubtful' : 'value';
  }
  // One line of a script's commit message may as well hold a value.
  if (mayNameNoun && passage.kind === 'string' && !passage.body.includes('\n') && isMarkup) return 'doubtful';
  if (isMarkup) return (before + after).trim() === '' || /\bby $/.test(before) ? 'doubtful' : 'text';
  if (EXAMPLE_LABEL.test(before) || (wording !== 'none' && isObjectOfOrder(line))) return 'text';
  if (isProse(format) && DESTRUCTIVE_LABEL.test(before)) return 'doubtful';
  if (isWholeValue(line)) return 'value';
  if (wording === 'clear') return fitsValue || mayNameNoun || takesValues(passage) ? 'doubtful' : 'text';
  return wording === 'words' && isProse(format) && /^\W*\p{Lu}\p{Ll}+ \p{Ll}/u.test(before) ? 'doubtful' : 'value';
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
