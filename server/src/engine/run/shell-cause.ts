import type { Command } from '../check/syntax/shell/program/ast';
import { programOf } from '../check/syntax/shell/program/lower';
import { findAll } from '../check/syntax/shell/program/walk';
import { scriptSource } from '../check/syntax/shell/source';
import { LineIndex } from '../text/lines';

/** Turns the lines that bash tells into the ones that a reader would point at. */
export class ScriptLines {
  private readonly lines: LineIndex;
  private readonly commands: readonly Command[];

  constructor(script: string) {
    this.lines = new LineIndex(script);
    this.commands = programOf(scriptSource(script)).commands;
  }

  /** Bash may name any line of a command that has several. */
  startOfCommand(line: number): number {
    const starts = findAll(this.commands, 'simple')
      .filter((command) => this.holds(command, line))
      .map(({ start }) => this.lines.lineOf(start));
    return starts.length > 0 ? Math.max(...starts) : line;
  }

  /**
   * Bash stops before simple commands only, so the redirect of a loop or a group, as in `done >file`, seems to be
   * the work of whatever ran before. This is that redirect's line, if the step between two lines opened one.
   */
  redirectEntered(from: number | undefined, to: number): number | undefined {
    const redirect = findAll(this.commands, 'group')
      .filter((group) => this.holds(group, to) && !this.holds(group, from))
      .flatMap(({ redirects }) => redirects)
      .find(({ operator }) => operator.includes('>'));
    return redirect && this.lines.lineOf(redirect.start);
  }

  private holds({ start, end }: Command, line: number | undefined): boolean {
    return line !== undefined && this.lines.lineOf(start) <= line && line <= this.lines.lineOf(end - 1);
  }
}
