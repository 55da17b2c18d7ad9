import type { Command, CommandOf } from '../../check/syntax/shell/program/ast';
import { programOf } from '../../check/syntax/shell/program/lower';
import { findAll } from '../../check/syntax/shell/program/walk';
import { scriptSource } from '../../check/syntax/shell/source';
import { LineIndex } from '../../text/lines';

/** Turns the lines that bash tells into the ones that a reader would point at. */
export class ScriptLines {
  private readonly lines: LineIndex;
  private readonly simple: readonly Command[];
  private readonly redirected: readonly CommandOf<'group'>[];
  private readonly starts = new Map<number, number>();

  constructor(script: string) {
    const { commands } = programOf(scriptSource(script));
    this.lines = new LineIndex(script);
    this.simple = findAll(commands, 'simple');
    this.redirected = findAll(commands, 'group').filter(({ redirects }) => redirects.length > 0);
  }

  /** Bash may name any line of a command that has several. */
  startOfCommand(line: number): number {
    if (!this.starts.has(line)) {
      const holding = this.simple.filter((command) => this.holds(command, line));
      this.starts.set(line, Math.max(0, ...holding.map(({ start }) => this.lines.lineOf(start))) || line);
    }
    return this.starts.get(line) ?? line;
  }

  /**
   * Bash stops before simple commands only, so the redirect of a loop or a group, as in `done >file`, seems to be
   * the work of whatever ran before. These are the lines of those that open a file on the step between two lines.
   */
  redirectsEntered(from: number | undefined, to: number): number[] {
    return this.redirected
      .filter((group) => this.holds(group, to) && !this.holds(group, from))
      .flatMap(({ redirects }) => redirects)
      .filter(({ operator }) => operator.includes('>') && !operator.endsWith('&'))
      .map(({ start }) => this.lines.lineOf(start));
  }

  private holds({ start, end }: Command, line: number | undefined): boolean {
    return line !== undefined && this.lines.lineOf(start) <= line && line <= this.lines.lineOf(end - 1);
  }
}
