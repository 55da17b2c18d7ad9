import { words } from '../../syntax/shell/words';
import { namesThisScript, printsLines, printsValue } from './commands';
import type { Surroundings } from './passage';

/** "Last run" and "machine type" are labels, not orders. */
const INVITATION =
  /\b(?<!\b(?:last|first|next|test|machine|disk|memory|system|file|cpu|the|this|in) )(?:run|rerun|use|try|call|type|see|execute|invoke|enter|e\.g\.,?|such as|same as|instead of|falls? back to|GNU|BSD|output of|(?:by|after|before|try) (?:running|using|calling)) ["'(]?$/i;
const ADVICE = /(?:^|[.!:] )\W{0,4}(?:avoid|prefer|(?:do not|don't|never|always)(?: \w+)?) $/i;
const ERRAND =
  /\b(?:check|verify|confirm|find|list|view|show|inspect|get|start|stop)\b[^`.:]{0,40} (?:with|by|using|via) $|\b(?:it|them) with $/i;
const DESCRIBED =
  /^["')]?(?: (?:command|subcommand|utility|builtin|prints|returns|says|gives|expands|(?:shows|lists|displays|tells|outputs) \w+|(?:will|would|to) (?:print|show|list|see|tell))\b|, which \w+s\b)/i;
const KIND_OF_NAME =
  /^["')]? (?:command|tool|function|helper|program|binary|flag|option|column|field|keyword|file|key|setting|variable|parameter|argument|output)s?\b/i;
/** A verb and the start of its object, as in "… deletes everything". */
const PREDICATE =
  /^ (?:(?:will|would|can(?:not|'t)?|must|should|may|does) \w|[a-z]{2,}s (?:the|an?|all|every\w*|your|it|them|nothing)\b)/;
const VALUE_SLOT = /(?:\b(?:is|are|was|at|on|by|as|has|have|took|found)|[:=]) +["'(]?$/i;
/** The small words that hold an English sentence together, less those that are keywords of most languages. */
const JOINING_WORDS = words(`the a an this that these your you we it its is are was be been has have will can must
  should to of with for and or but not so when first now again instead into about after before`);
const WORD = /^[("'*_]{0,3}\p{L}[\p{L}\p{M}'’-]*[.,:;!?)"'*_，。]{0,4}$/u;

/** `clear` has the grammar of a sentence; `words` is only words in a row, as a title or a line of settings is. */
export type Wording = 'clear' | 'words' | 'none';

export function wordingOf({ before, after }: Surroundings): Wording {
  // In a file that is not UTF-8, each accented letter arrives as U+FFFD.
  const line = `${before} ${after}`.replaceAll('\ufffd', 'é').replace(/\\?`[^`]*`|\\[nt]/g, ' ');
  const tokens = line.split(/\s+/).filter((token) => /[\p{L}${}=<>|]|^;/u.test(token));
  const plain = tokens.filter((token) => WORD.test(token));
  if (plain.length === 0 || plain.length < 0.6 * tokens.length) return 'none';
  const isJoined = plain.some((word) => JOINING_WORDS.has(word.toLowerCase().replace(/\W/g, '')));
  const isPunctuated = /^\W*\p{Lu}\p{Ll}/u.test(line) && /[.!?]\W{0,3}$/.test(line);
  const isOtherScript = /(?![\0-~])\p{L}/u.test(line);
  return (isJoined && plain.length > 1) || isPunctuated || isOtherScript ? 'clear' : 'words';
}

/** Whether the sentence talks about the command, as "run ..." and "the ... command" do. */
export function isTalkedAbout(code: string, { before, after }: Surroundings): boolean {
  if (namesThisScript(code)) return false;
  const lead = before.slice(-80);
  if (/\buse $/i.test(lead) && printsValue(code) && countsThings(after)) return false;
  if (INVITATION.test(lead) || ADVICE.test(lead) || ERRAND.test(lead) || DESCRIBED.test(after)) return true;
  if (/\b(?:that|because) $/i.test(lead) && /^ [a-z]{3,}s \w/.test(after) && !code.includes('|')) return true;
  return /\b(?:the|a|an) ["'(]?$/i.test(lead) && KIND_OF_NAME.test(after);
}

/** As in "Use ... cores", where a plural follows and no verb. */
function countsThings(after: string): boolean {
  const next = /^ ([a-z]{2,}[^su\W]s)\b/.exec(after)?.[1];
  if (next === undefined || JOINING_WORDS.has(next) || /(?:wards|ways|times)$/.test(next)) return false;
  return !DESCRIBED.test(after) && !KIND_OF_NAME.test(after) && !PREDICATE.test(after);
}

/** As in "Created container ...", where the span may give the name of the thing before it. */
export function followsNoun({ before }: Surroundings): boolean {
  const last = /(\p{L}{3,}) $/u.exec(before.slice(-40))?.[1]?.toLowerCase();
  return last !== undefined && !JOINING_WORDS.has(last) && !/(?:s|ed|ing|ly)$|^(?:then|from|via)$/.test(last);
}

/** Whether the span is a word that names something, such as `id` at the head of a table row or `ls` in a sentence. */
export function isUsedAsName(code: string, { before, after }: Surroundings): boolean {
  const inSentence = /\w $/.test(before) && /^[ ,.]/.test(after) && !/\d|\|/.test(code);
  if (inSentence && printsLines(code)) return true;
  return /^\w+$/.test(code) && /^\s*[-*|] $/.test(before) && /^(?::| [|—-]) \S/.test(after);
}

/** Whether the sentence says what the span does, or a list describes it. */
export function isDescribed({ before, after }: Surroundings): boolean {
  return PREDICATE.test(after) || (/^[\s#*-]*$/.test(before) && /^:?\s+\S+\s+\S/.test(after));
}

/** Whether a value would fit here, as in "The address is ...". */
export function isValueSlot({ before }: Surroundings): boolean {
  return VALUE_SLOT.test(before.slice(-20));
}

/** Whether a value could stand here as well as a name, as in "Connect to ...". */
export function followsPreposition(around: Surroundings): boolean {
  return isValueSlot(around) || /\b(?:to|from|for|in|of|into) ["'(]?$/i.test(around.before.slice(-20));
}

/** As in "Set ..." and "Missing ...", which take the name of a thing. */
export function isObjectOfOrder({ before }: Surroundings): boolean {
  return /\b(?:set|edit|change|rename|pass|install|missing|requires?|needs?|find) $/i.test(before.slice(-20));
}

/** As in "... field". */
export function isGivenAKind({ after }: Surroundings): boolean {
  return KIND_OF_NAME.test(after);
}
