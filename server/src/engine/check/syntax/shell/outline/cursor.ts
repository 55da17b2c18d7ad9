const DEEPEST = 40;

const ESCAPE = /\\[^]/;
const BACKTICKS = /`[^`\\]*(?:\\[^][^`\\]*)*`/;
const PLAIN_DOLLAR = /\$(?:\$|\{[^\s{}'"`$\\]+\}|(?![({[']|\\\n))/;
const PLAIN_STRING = /"[^"`$\\]*(?:\$\w[^"`$\\]*)*"/;
const SINGLE_QUOTES = /'[^']*'|\$'[^'\\]*(?:\\[^][^'\\]*)*'/;
/** A `#` that starts no comment. Where it follows an escaped blank or a `)`, that is not certain. */
const HASH_IN_WORD = /#(?<![\s;&|()<>]#)/;
/** Not a line continuation that may lie inside a reserved word or an operator. */
const ESCAPE_IN_WORD = /\\(?![ \t;&|()<>]#|(?<![ \t]\\)\n#|(?<![\s"'=,]\\)\n[^ \t"'])[^]/;

const IN_STRING = anyOf(/[^"`$\\]+|\$'/, PLAIN_DOLLAR, ESCAPE, BACKTICKS);
/** Whether single quotes protect anything there depends on the operator and the shell. */
const IN_BRACES = anyOf(/[^}'"`$\\]+|\$?'(?:[^'"`$\\}]|\\\w)*'/, PLAIN_DOLLAR, ESCAPE, BACKTICKS);
const IN_PARENTHESES = wordsWith(/[^()#'"`$\\]+|#(?<=\s#)[^\n]*/);
const HEREDOC = /<<(-?)[ \t]*(?:'([^'\n]+)'|"([^"`$\\\n]+)"|\\?([^\s;&|()<>'"`$\\]+))(?=[ \t\n;&|()<>])/y;

export const UNCERTAIN = new Error('The outline is uncertain.');

export function expect(condition: boolean): void {
  if (!condition) throw UNCERTAIN;
}

/** A sticky pattern for any run of these, and of the quotes, escapes and expansions that nest nothing. */
export function wordsWith(...patterns: readonly RegExp[]): RegExp {
  return anyOf(...patterns, PLAIN_STRING, SINGLE_QUOTES, PLAIN_DOLLAR, BACKTICKS, ESCAPE_IN_WORD, HASH_IN_WORD);
}

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(`(?:${patterns.map(({ source }) => source).join('|')})*`, 'y');
}

/** Moves over words and heredoc bodies without taking them apart. */
export abstract class Cursor {
  protected at = 0;
  private depth = 0;
  private heredocs: { readonly word: string; readonly stripsTabs: boolean }[] = [];

  constructor(protected readonly text: string) {}

  /** Passes the commands after a `$(`, and the `)`. */
  protected abstract substitution(): void;

  /** Whether a heredoc's body starts on the next line. */
  protected get awaitsBody(): boolean {
    return this.heredocs.length > 0;
  }

  protected take(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  /** Passes what a pattern takes, and the strings and expansions between. Returns the character that it stops at. */
  protected pass(plain: RegExp): string {
    for (;;) {
      this.take(plain);
      const stop = this.at < this.text.length ? this.text.charAt(this.at) : '';
      if (stop === '$') this.expansion();
      else if (stop !== '"' || plain === IN_STRING) return stop;
      else {
        this.at++;
        this.passThrough('"', IN_STRING);
      }
    }
  }

  protected passThrough(closer: string, plain: RegExp): void {
    this.descend();
    expect(this.pass(plain) === closer);
    this.ascend();
    this.at++;
  }

  /** From just inside a `(` to just after its `)`. */
  protected parentheses(plain = IN_PARENTHESES): void {
    this.descend();
    for (let stop = this.pass(plain); stop !== ')'; stop = this.pass(plain)) {
      expect(stop === '(');
      this.at++;
      this.parentheses(plain);
    }
    this.ascend();
    this.at++;
  }

  /** Unless it ends in `))`, the `((` opened two subshells. */
  protected arithmetic(): void {
    this.parentheses();
    expect(this.text[this.at++] === ')');
  }

  protected opener(): void {
    HEREDOC.lastIndex = this.at;
    const match = HEREDOC.exec(this.text);
    if (!match) throw UNCERTAIN;
    this.heredocs.push({ word: match[2] ?? match[3] ?? match[4] ?? '', stripsTabs: match[1] === '-' });
    this.at = HEREDOC.lastIndex;
  }

  /** Passes a line feed, and the bodies that follow it. */
  protected lineEnd(): void {
    this.at++;
    if (!this.awaitsBody) return;
    for (const { word, stripsTabs } of this.heredocs) this.body(word, stripsTabs);
    this.heredocs = [];
  }

  protected descend(): void {
    expect(++this.depth < DEEPEST);
  }

  protected ascend(): void {
    this.depth--;
  }

  private expansion(): void {
    const { text, at } = this;
    this.at += 2;
    if (text[at + 1] === '{') {
      // `${ command; }` holds commands.
      expect(!/[\s|]/.test(text.charAt(at + 2)));
      this.passThrough('}', IN_BRACES);
    } else if (text.startsWith('((', at + 1)) {
      this.at++;
      this.arithmetic();
    } else {
      expect(text[at + 1] === '(');
      this.substitution();
    }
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
}
