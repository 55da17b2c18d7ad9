import type { TextDocument } from 'vscode-languageserver-textdocument';
import { DiagnosticSeverity, Range, type Diagnostic, type Position } from 'vscode-languageserver/node';
import { shortPath } from '../../app/evidence/editor';
import { movedLines, textAsRecorded } from '../../app/evidence/moved-lines';
import type { SubjectView } from '../../protocol/panel';
import { subjectHover } from '../../report/evidence/inline';
import { blameHover, blameMessage, blamesOf, callersOf, type Blame, type LinkTo } from '../../report/run/blame';
import { statusDiagnostic } from '../conversions';
import type { HoverPart, ServerContext } from '../feature';
import { fileOf, uriOf } from '../workspace';
import { commandLink, subjectLinks } from './links';

interface Mark {
  readonly blame: Blame;
  readonly subject: SubjectView;
  /** The text of the line's file at the run, by which the line is found again after an edit. */
  readonly recordedText: string | undefined;
}

/** The error and the hover on each line that caused a refusal or failed a gate, in whichever file it lies. */
export class CauseSurfaces {
  private readonly marks = new Map<string, readonly Mark[]>();

  constructor(private readonly context: ServerContext) {}

  /** Replaces the marks of a subject, and gives the files that have to be drawn again. */
  update(key: string, subject: SubjectView | undefined): string[] {
    const earlier = this.marks.get(key) ?? [];
    const ofSameRun = earlier.filter((mark) => mark.subject.result?.recordedAt === subject?.result?.recordedAt);
    const texts = new Map(ofSameRun.map(({ blame, recordedText }) => [blame.cause.path, recordedText]));
    // Nothing would ever clear the stale marks of what cannot be run again.
    const isShown = subject && (subject.canRun || subject.status.stale.length === 0);
    const marks = (isShown ? blamesOf(subject).map((blame) => ({ blame, subject })) : []).map((mark) => {
      const { cause, run } = mark.blame;
      const named = mark.subject.result?.files.filter(({ path }) => path === cause.path) ?? [];
      const recordedText =
        texts.get(cause.path) ?? textAsRecorded(cause.path, named.at(run.name === 'suite' ? -1 : 0)?.sha256);
      texts.set(cause.path, recordedText);
      return { ...mark, recordedText };
    });
    if (marks.length > 0) this.marks.set(key, marks);
    else this.marks.delete(key);
    return [...new Set([...earlier, ...marks].map(({ blame }) => blame.cause.path))];
  }

  has(file: string): boolean {
    return this.in(file).length > 0;
  }

  diagnostics(document: TextDocument): Diagnostic[] {
    return this.placed(document).map(({ blame, subject, line }) => {
      const { status } = subject;
      const relatedInformation = (status.stale.length > 0 ? undefined : blame.cause.callers)?.map((caller) => ({
        location: { uri: uriOf(caller.path), range: Range.create(caller.line - 1, 0, caller.line - 1, 0) },
        message: 'Called from here.',
      }));
      return {
        ...statusDiagnostic(status, codeOn(document, line), blameMessage(blame, subject, this.short)),
        ...(status.stale.length > 0 && { severity: DiagnosticSeverity.Warning, code: 'stale' }),
        ...(relatedInformation && { relatedInformation }),
      };
    });
  }

  hover(document: TextDocument, { line }: Position): HoverPart[] {
    const here = this.placed(document).filter((mark) => mark.line === line);
    return here.map((mark) => ({ markdown: this.markdownOf(mark), range: codeOn(document, line) }));
  }

  /** A line that was edited may be mended, and loses its mark. The others keep theirs, wherever they have moved. */
  private placed(document: TextDocument): (Mark & { line: number })[] {
    const moves = new Map<string, Map<number, number>>();
    return this.in(fileOf(document.uri)).flatMap((mark) => {
      const { blame, subject, recordedText } = mark;
      const recorded = blame.cause.line - 1;
      if (recordedText === undefined) return subject.status.stale.length > 0 ? [] : { ...mark, line: recorded };
      const moved = moves.get(recordedText) ?? movedLines(recordedText, document.getText());
      moves.set(recordedText, moved);
      const line = moved.get(recorded) ?? (subject.status.stale.length > 0 ? undefined : recorded);
      return line === undefined ? [] : { ...mark, line };
    });
  }

  private in(file: string | undefined): Mark[] {
    return [...this.marks.values()].flat().filter(({ blame }) => blame.cause.path === file);
  }

  private markdownOf({ blame, subject }: Mark): string {
    const { key, kind, canRun, status } = subject;
    const linkTo = (action: Parameters<LinkTo>[0], { path }: { path: string }): string | undefined => {
      const address = { key, run: blame.run.name, path };
      if (action === 'diff') return commandLink('Show Diff', 'showChange', address, this.context);
      const isAllowable = canRun && blame.run.name !== 'suite' && !blame.changes.some((change) => 'watched' in change);
      return isAllowable ? commandLink('Allow This Path', 'allowPath', address, this.context) : undefined;
    };
    if (blame.changes.length + blame.actions.length > 0 && status.stale.length === 0) {
      return blameHover(blame, subject, this.short, subjectLinks(subject, this.context, 'allow'), linkTo);
    }
    const written =
      kind === 'collector' &&
      subject.evidence?.legs.find(({ name, diff }) => diff && name === subject.evidence?.decidingLeg);
    const diff = (written && blame.run.name === 'probe' && linkTo('diff', written.live)) || [];
    const hover = subjectHover(subject, this.short, subjectLinks(subject, this.context).concat(diff));
    return [hover, callersOf(blame.cause, this.short)].filter(Boolean).join('\n\n');
  }

  private readonly short = (file: string): string => shortPath(file, this.context.workspace.folders);
}

/** A line without the blanks around it. */
function codeOn(document: TextDocument, line: number): Range {
  const text = document.getText(Range.create(line, 0, line + 1, 0)).trimEnd();
  return Range.create(line, text.length - text.trimStart().length, line, text.length);
}
