import { matchesAt } from '../../../../text/matches';
import type { Span } from '../../../../text/span';
import { NONE } from '../program/compact';
import { words } from '../words';
import { Cursor, expect, UNCERTAIN, wordsWith } from './cursor';

// Finds where statements end, several times faster than the parser, so that only those which matter are parsed.
// It decides nothing else, and gives up at whatever it does not know for certain.

/** Whole statements, which read the same alone as in their place. Nothing around them is piped or redirected. */
export interface Section extends Span {
  readonly functionName: string | undefined;
  /** Those in its blocks, in order. A short section has none. */
  readonly inner: readonly Section[];
}

/** What ties the next command to the last, even over a line break. */
type Link = 'none' | 'condition' | 'pipe' | { readonly functionName: string };

/** How many times the shortest section's length. */
const WORTH_DIVIDING = 5;
const LONGEST_INDENT = 16;
const BLANKS = /(?!(?<=[&|;(])(?:\\\n)+[&|;(])[ \t]*(?:\\\n[ \t]*)*(?:#[^\n]*)?/y;
const EMPTY_LINES = /[ \t\n]*(?:(?:#[^\n]*(?:\n|$)|\\\n)[ \t\n]*)*/y;
const RESERVED =
  /(?:if|then|elif|else|fi|while|until|do|done|(?:for|select)(?:[ \t]+\w+)?|case|esac|function|coproc|time|[{}!]|\[\[)(?=[ \t\n;&|()<>]|\\\n[ \t]|$)|\(\(?|\)|;;&?|;&/y;
/** No caller expects a `coproc`, which ends the outline. */
const CLOSERS = words('then elif else fi do done esac } ) ;; ;& ;;& coproc');
const COMMAND_TEXT = /[^\n;&|()<>#'"`$\\]+|>[&|]?|&>|<<<|<&|<(?!<)/;
const IN_COMMAND = wordsWith(COMMAND_TEXT);
const SEPARATOR = new RegExp(`(?:\\n|;(?![;&])|&&|\\|[|&]?)${EMPTY_LINES.source}(?![\\s#\\\\|&]|${RESERVED.source})`);
/** Within a block, simple commands that follow each other are passed many at once. */
const IN_COMMANDS = new RegExp(`${IN_COMMAND.source}(?:${SEPARATOR.source}${IN_COMMAND.source}){0,100}`, 'y');
const IN_CONDITION = wordsWith(/[^\]#'"`$\\;\n]+|\n(?<=[&|] ?\n)|\](?<![ \t\n)]\])|\](?!\][\s;&|)])/);
const IN_PATTERN = wordsWith(/[^\n;&()<>#'"`$\\]+/);
const IN_WORD = wordsWith(/[^\s;&|()<>#'"`$\\]+/);
const AND_OR = /&&|\|\|/y;
const PIPE = /\|&?/y;
const NO_PARAMETERS = /[ \t]*\([ \t]*\)/y;
const FUNCTION_NAME = /(?<=(?:^|(?<!\\)[\s;&|(])([^\s;&|()<>'"`$\\]+)[ \t]*)/y;
const NOT_REDIRECTED = /[ \t]*(?:[\n;#)]|&&|\|\||$)/y;
const IN = /in(?=[ \t\n])/y;
const ESAC = /esac(?=[ \t\n;&|)<>]|$)/y;

/**
 * The top-level sections, which cover the text. Statements are joined until they are `shortest` long.
 * `undefined` for a text with a fault, or with rare syntax.
 */
export function outlineOf(text: string, shortest: number): readonly Section[] | undefined {
  try {
    return new Outliner(text, shortest).script();
  } catch (error) {
    // A pattern runs out of stack on millions of like lines.
    if (error === UNCERTAIN || error instanceof RangeError) return undefined;
    throw error;
  }
}

class Outliner extends Cursor {
  constructor(
    text: string,
    private readonly shortest: number,
  ) {
    super(text);
  }

  script(): Section[] {
    const sections: Section[] = [];
    expect(this.commands(sections, undefined, IN_COMMAND) === '' && !this.awaitsBody);
    return sections;
  }

  protected substitution(): void {
    expect(this.commands([], undefined) === ')');
  }

  /** Adds their sections, and returns the word or operator that closes them: nothing at the end of the text. */
  private commands(sections: Section[], functionName: string | undefined, plain = IN_COMMANDS): string {
    const { text } = this;
    // Between an opener and its body no section can start or end.
    let start = this.awaitsBody ? undefined : this.at;
    let inner: Section[] = [];
    let link: Link = 'none';
    this.descend();
    for (;;) {
      if (text[this.at] !== '\n') this.take(BLANKS);
      if (text[this.at] === '\n') {
        this.lineEnd();
        if (link === 'none' && (start === undefined || this.at - start >= this.shortest)) {
          if (start !== undefined) sections.push(this.section(start, this.at, functionName, inner));
          start = this.at;
          inner = [];
        }
        this.take(EMPTY_LINES);
      }
      const end = this.at;
      if (end < text.length && !this.take(RESERVED)) {
        link = this.simpleCommand(plain);
        continue;
      }
      const word = text.slice(end, this.at);
      if (word === '' || CLOSERS.has(word)) {
        if (start !== undefined && start < end && !this.awaitsBody)
          sections.push(this.section(start, end, functionName, inner));
        this.ascend();
        return word;
      }
      if (word === 'function') link = this.keywordHead();
      else if (word !== '!' && word !== 'time') {
        const known = inner.length;
        this.compound(word, inner, typeof link === 'object' ? link.functionName : functionName);
        if (link === 'pipe' || !matchesAt(text, this.at, NOT_REDIRECTED)) inner.length = known;
        link = 'none';
      }
    }
  }

  private section(start: number, end: number, functionName: string | undefined, inner: Section[]): Section {
    return { start, end, functionName, inner: end - start < WORTH_DIVIDING * this.shortest ? NONE : inner };
  }

  private compound(word: string, sections: Section[], functionName: string | undefined): void {
    switch (word) {
      case '{':
      case '(':
        return expect(this.commands(sections, functionName) === (word === '{' ? '}' : ')'));
      case '((':
        return this.arithmetic();
      case '[[':
        this.passThrough(']', IN_CONDITION);
        this.at++;
        return;
      case 'case':
        return this.arms(sections, functionName);
      case 'if':
        return this.branches(sections, functionName);
      default:
        // What stands between `for` and `do` is no command.
        expect(this.commands(word === 'while' || word === 'until' ? sections : [], functionName) === 'do');
        expect(this.commands(sections, functionName) === 'done');
    }
  }

  private branches(sections: Section[], functionName: string | undefined): void {
    let closer = 'elif';
    while (closer === 'elif') {
      expect(this.commands(sections, functionName) === 'then');
      closer = this.commands(sections, functionName);
    }
    expect((closer === 'else' ? this.commands(sections, functionName) : closer) === 'fi');
  }

  private arms(sections: Section[], functionName: string | undefined): void {
    this.word();
    this.lineBreaks(sections);
    expect(this.take(IN));
    for (this.lineBreaks(sections); !this.take(ESAC); this.lineBreaks(sections)) {
      if (this.text[this.at] === '(') this.at++;
      this.parentheses(IN_PATTERN);
      const closer = this.commands(sections, functionName);
      if (closer === 'esac') return;
      expect(closer.startsWith(';'));
    }
  }

  /** Passes it with its separator. */
  private simpleCommand(plain: RegExp): Link {
    const { text } = this;
    for (;;) {
      const stop = this.pass(this.awaitsBody ? IN_COMMAND : plain);
      if (stop === '<') this.opener();
      else if (stop !== '(') return this.separator(stop);
      else if (text[this.at - 1] !== '=' && matchesAt(text, this.at, NO_PARAMETERS)) return this.functionHead();
      else {
        // A process substitution, an array or a pattern.
        const before = text.charAt(this.at++ - 1);
        expect('<>=?*+@!'.includes(before));
        if (before === '<' || before === '>') this.substitution();
        else this.parentheses();
      }
    }
  }

  private separator(stop: string): Link {
    const { text } = this;
    if (stop === '\n' || stop === ')' || stop === '') return 'none';
    if (stop === '#') expect(' \t\n'.includes(text.charAt(this.at - 1)));
    else if (stop === ';') this.at += text[this.at + 1] === ';' || text[this.at + 1] === '&' ? 0 : 1;
    else if (this.take(AND_OR)) return 'condition';
    else if (this.take(PIPE)) return 'pipe';
    else expect(text[this.at++] === '&');
    return 'none';
  }

  private keywordHead(): Link {
    this.word();
    return this.functionHead();
  }

  /** From just after the function's name. */
  private functionHead(): Link {
    FUNCTION_NAME.lastIndex = this.at;
    const functionName = FUNCTION_NAME.exec(this.text)?.[1];
    if (functionName === undefined) throw UNCERTAIN;
    this.take(NO_PARAMETERS);
    return { functionName };
  }

  /** Comments between the arms of a `case` get a section, or a backtick in one would have the whole `case` parsed. */
  private lineBreaks(sections: Section[]): void {
    const [start, canStart] = [this.at, !this.awaitsBody];
    this.take(BLANKS);
    if (this.text[this.at] !== '\n') return;
    this.lineEnd();
    this.take(EMPTY_LINES);
    if (canStart && this.at - start > LONGEST_INDENT)
      sections.push({ start, end: this.at, functionName: undefined, inner: NONE });
  }

  private word(): void {
    this.take(BLANKS);
    const start = this.at;
    expect(this.pass(IN_WORD) !== '\\' && this.at > start);
  }
}
