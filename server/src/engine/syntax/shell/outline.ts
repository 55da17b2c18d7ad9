import { matchesAround } from '../../text/matches';

// Finds where top-level statements end, several times faster than the parser, so that only those which matter are
// parsed. It decides nothing else, and gives up at whatever it does not know for certain.

const DEEPEST = 40;

const ESCAPE = /\\[^]/;
const BACKTICKS = /`[^`\\]*(?:\\[^][^`\\]*)*`/;
const PLAIN_DOLLAR = /\$(?:\$|\{[^\s{}'"`$\\]+\}|(?![({[]))/;
const PLAIN_STRING = /"[^"`$\\]*(?:\$\w[^"`$\\]*)*"/;
const SINGLE_QUOTES = /'[^']*'|\$'[^'\\]*(?:\\[^][^'\\]*)*'/;
/** A `#` that starts no comment. Where it follows an escaped blank or a `)`, that is not certain. */
const HASH_IN_WORD = /#(?<![\s;&|()<>]#)/;
const ESCAPE_IN_WORD = /\\(?![ \t;&|()<>]#|(?<![ \t]\\)\n#)[^]/;
const WORD_PARTS = [PLAIN_STRING, SINGLE_QUOTES, PLAIN_DOLLAR, BACKTICKS, ESCAPE_IN_WORD, HASH_IN_WORD];

const IN_STRING = anyOf(/[^"`$\\]+/, PLAIN_DOLLAR, ESCAPE, BACKTICKS);
/** Whether single quotes protect anything there depends on the operator and the shell. */
const IN_BRACES = anyOf(/[^}'"`$\\]+|'[^'"`$\\}]*'/, PLAIN_DOLLAR, ESCAPE, BACKTICKS);
const IN_PARENTHESES = anyOf(/[^()#'"`$\\]+|#(?<=\s#)[^\n]*/, ...WORD_PARTS);
const IN_CONDITION = anyOf(/[^\]#'"`$\\]+|\](?<![ \t\n)]\])|\](?!\][\s;&|)])/, ...WORD_PARTS);
const IN_PATTERN = anyOf(/[^\n;&()<>#'"`$\\]+/, ...WORD_PARTS);
const IN_WORD = anyOf(/[^\s;&|()<>#'"`$\\]+/, ...WORD_PARTS);
const COMMAND_TEXT = /[^\n;&|()<>#'"`$\\]+|>[&|]?|&>|<<<|<&|<(?!<)/;
const IN_COMMAND = anyOf(COMMAND_TEXT, ...WORD_PARTS);

const BLANKS = /[ \t]*(?:\\\n[ \t]*)*(?:#[^\n]*)?/y;
const EMPTY_LINES = /[ \t\n]*(?:(?:#[^\n]*(?:\n|$)|\\\n)[ \t\n]*)*/y;
const RESERVED =
  /(?:if|then|elif|else|fi|while|until|do|done|(?:for|select)(?:[ \t]+\w+)?|case|esac|function|coproc|time|[{}!]|\[\[)(?=[ \t\n;&|()<>]|\\\n|$)|\(\(?|\)|;;&?|;&/y;
/** Within a block it does not matter where one simple command ends and the next begins. */
const IN_COMMANDS = anyOf(
  COMMAND_TEXT,
  new RegExp(
    `(?:\\n|;(?![;&])|&&|\\|[|&]?)${EMPTY_LINES.source}(?:(?:then|else|do)(?=\\s)${EMPTY_LINES.source})?(?![\\s#\\\\|&]|${RESERVED.source})`,
  ),
  ...WORD_PARTS,
);
const JOINER = /&&|\|[|&]?/y;
const NO_PARAMETERS = /\([ \t]*\)/y;
const HEREDOC = /<<(-?)[ \t]*(?:'([^'\n]+)'|"([^"`$\\\n]+)"|\\?([^\s;&|()<>'"`$\\]+))(?=[ \t\n;&|()<>])/y;
const IN = /in(?=[ \t\n])/y;
const ESAC = /esac(?=[ \t\n;&|)<>]|$)/y;
/** A line continuation that may lie inside a reserved word or an operator. */
const SPLITS_TOKEN = /(?<=[^\s"'=,])\\\n(?![ \t"'])/y;

const UNCERTAIN = new Error('The outline is uncertain.');

/**
 * Ascending offsets, the text's length last, at which one top-level statement has ended and the next has not begun.
 * `undefined` for a text with a fault, or with rare syntax.
 */
export function statementEnds(text: string): readonly number[] | undefined {
  if (matchesAround(text, '\\\n', SPLITS_TOKEN).length > 0) return undefined;
  try {
    return new Outliner(text).script();
  } catch (error) {
    if (error === UNCERTAIN) return undefined;
    throw error;
  }
}

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(`(?:${patterns.map(({ source }) => source).join('|')})*`, 'y');
}

function expect(condition: boolean): void {
  if (!condition) throw UNCERTAIN;
}

class Outliner {
  private at = 0;
  private depth = 0;
  private readonly ends: number[] = [];
  /** Those whose bodies start on the next line. */
  private heredocs: { readonly word: string; readonly stripsTabs: boolean }[] = [];

  constructor(private readonly text: string) {}

  script(): number[] {
    expect(this.commands() === '' && this.heredocs.length === 0);
    if (this.ends.at(-1) !== this.at) this.ends.push(this.at);
    return this.ends;
  }

  /** Returns the word or operator that closes them, or nothing at the end of the text. */
  private commands(): string {
    const { text } = this;
    const isTop = this.depth === 0;
    expect(++this.depth < DEEPEST);
    let closer = '';
    for (let goesOn = false; closer === '';) {
      if (text[this.at] !== '\n') this.take(BLANKS);
      if (this.at === text.length) break;
      if (text[this.at] === '\n') {
        this.endLine();
        if (isTop && !goesOn) this.ends.push(this.at);
        this.take(EMPTY_LINES);
        if (this.at === text.length) break;
      }
      const start = this.at;
      if (!this.take(RESERVED)) goesOn = this.simpleCommand();
      else {
        const word = text.slice(start, this.at);
        if (!this.compound(word)) closer = word;
        goesOn = word === 'function';
      }
    }
    this.depth--;
    return closer;
  }

  /** Passes what a reserved word opens. False for one that closes something. */
  private compound(word: string): boolean {
    switch (word) {
      case 'if':
        expect(this.commands() === 'fi');
        return true;
      case '{':
        expect(this.commands() === '}');
        return true;
      case '(':
        expect(this.commands() === ')');
        return true;
      case '((':
        this.arithmetic();
        return true;
      case '[[':
        this.upTo(']', IN_CONDITION);
        this.at++;
        return true;
      case 'case':
        this.arms();
        return true;
      case 'function':
        this.word();
        this.take(NO_PARAMETERS);
        return true;
      case 'then':
      case 'elif':
      case 'else':
      case 'do':
        return this.depth > 1;
      case '!':
      case 'time':
        return true;
      default:
        if (!/^(?:while|until|for|select)/.test(word)) return false;
        expect(this.commands() === 'done');
        return true;
    }
  }

  /** Passes it with its separator, and returns whether the statement goes on even after a line break. */
  private simpleCommand(): boolean {
    const { text } = this;
    for (;;) {
      const stop = this.pass(this.depth > 1 && this.heredocs.length === 0 ? IN_COMMANDS : IN_COMMAND);
      if (stop === '\n' || stop === ')' || stop === '') return false;
      if (stop === '<') this.opener();
      else if (stop === '(') {
        const before = text.charAt(this.at - 1);
        if (before !== '=' && this.take(NO_PARAMETERS)) return true;
        expect('<>=?*+@!'.includes(before));
        this.at++;
        if (before === '<' || before === '>') expect(this.commands() === ')');
        else this.parentheses();
      } else if (stop === '#') {
        expect(' \t\n'.includes(text.charAt(this.at - 1)));
        return false;
      } else if (stop === ';') {
        if (text[this.at + 1] !== ';' && text[this.at + 1] !== '&') this.at++;
        return false;
      } else if (this.take(JOINER)) return true;
      else {
        expect(stop === '&');
        this.at++;
        return false;
      }
    }
  }

  private arms(): void {
    this.word();
    this.passLineBreaks();
    expect(this.take(IN));
    for (this.passLineBreaks(); !this.take(ESAC); this.passLineBreaks()) {
      if (this.text[this.at] === '(') this.at++;
      this.parentheses(IN_PATTERN);
      const closer = this.commands();
      if (closer === 'esac') return;
      expect(closer.startsWith(';'));
    }
  }

  private opener(): void {
    HEREDOC.lastIndex = this.at;
    const [whole, dash, single, double, bare] = HEREDOC.exec(this.text) ?? [''];
    expect(whole !== '');
    this.heredocs.push({ word: single ?? double ?? bare ?? '', stripsTabs: dash === '-' });
    this.at += whole.length;
  }

  private endLine(): void {
    this.at++;
    if (this.heredocs.length === 0) return;
    for (const { word, stripsTabs } of this.heredocs) this.body(word, stripsTabs);
    this.heredocs = [];
  }

  private body(word: string, stripsTabs: boolean): void {
    const { text } = this;
    for (let found = text.indexOf(word, this.at); ; found = text.indexOf(word, found + 1)) {
      expect(found >= 0);
      const end = found + word.length;
      if (end < text.length && text[end] !== '\n') continue;
      let start = found;
      if (stripsTabs) while (text[start - 1] === '\t') start--;
      if (text[start - 1] !== '\n') continue;
      expect(text[start - 2] !== '\\');
      this.at = Math.min(end + 1, text.length);
      return;
    }
  }

  private passLineBreaks(): void {
    this.take(BLANKS);
    if (this.text[this.at] !== '\n') return;
    this.endLine();
    this.take(EMPTY_LINES);
  }

  private word(): void {
    this.take(BLANKS);
    const start = this.at;
    this.pass(IN_WORD);
    expect(this.at > start);
    this.take(BLANKS);
  }

  /** Passes what a pattern takes, and the strings and expansions between. Returns the character that it stops at. */
  private pass(plain: RegExp): string {
    for (;;) {
      this.take(plain);
      const stop = this.at < this.text.length ? this.text.charAt(this.at) : '';
      if (stop === '$') this.expansion();
      else if (stop !== '"' || plain === IN_STRING) return stop;
      else {
        this.at++;
        this.upTo('"', IN_STRING);
      }
    }
  }

  private upTo(closer: string, plain: RegExp): void {
    expect(++this.depth < DEEPEST && this.pass(plain) === closer);
    this.depth--;
    this.at++;
  }

  private expansion(): void {
    const { text, at } = this;
    this.at += 2;
    if (text[at + 1] === '{') {
      // `${ command; }` holds commands.
      expect(!/[\s|]/.test(text.charAt(at + 2)));
      this.upTo('}', IN_BRACES);
    } else if (text.startsWith('((', at + 1)) {
      this.at++;
      this.arithmetic();
    } else expect(text[at + 1] === '(' && this.commands() === ')');
  }

  /** Unless it ends in `))`, the `((` opened two subshells. */
  private arithmetic(): void {
    this.parentheses();
    expect(this.text[this.at++] === ')');
  }

  private parentheses(plain = IN_PARENTHESES): void {
    expect(++this.depth < DEEPEST);
    for (let stop = this.pass(plain); stop !== ')'; stop = this.pass(plain)) {
      expect(stop === '(');
      this.at++;
      this.parentheses(plain);
    }
    this.depth--;
    this.at++;
  }

  private take(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }
}
