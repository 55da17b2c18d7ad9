import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Range, type Diagnostic, type Position } from 'vscode-languageserver/node';
import { shortPath } from '../../app/evidence/editor';
import type { Cause, CollectorView, RehearsalView, Status } from '../../protocol/panel';
import { blameHover, blameMessage, blamesOf, causesOf, inTest, type Blame } from '../../report/run/blame';
import { evidenceHover } from '../../report/evidence/inline';
import { statusDiagnostic } from '../conversions';
import type { HoverPart, ServerContext } from '../feature';
import { fileOf } from '../workspace';
import { commandLink, withLink, withPanelLink } from './links';

interface Mark {
  readonly cause: Cause;
  readonly status: Status;
  readonly message: string;
  hover(): string;
}

/** The error and the hover on each line that caused a refusal or failed a gate, in whichever file it lies. */
export class CauseSurfaces {
  private readonly marks = new Map<string, readonly Mark[]>();

  constructor(private readonly context: ServerContext) {}

  /** Replaces the marks of a collector or a rehearsal, and gives the files that have to be drawn again. */
  update(key: string, view: CollectorView | RehearsalView | undefined): string[] {
    const earlier = this.marks.get(key) ?? [];
    const marks = !view
      ? []
      : 'safe' in view
        ? blamesOf(view).map((blame) => this.ofRehearsal(view, blame))
        : this.ofCollector(view);
    if (marks.length > 0) this.marks.set(key, marks);
    else this.marks.delete(key);
    return [...new Set([...earlier, ...marks].map(({ cause }) => cause.path))];
  }

  has(file: string): boolean {
    return this.in(file).length > 0;
  }

  diagnostics(document: TextDocument): Diagnostic[] {
    return this.in(fileOf(document.uri)).map(({ cause, status, message }) =>
      statusDiagnostic(status, codeOn(document, cause.line - 1), message),
    );
  }

  hover(document: TextDocument, { line }: Position): HoverPart[] {
    const here = this.in(fileOf(document.uri)).filter(({ cause }) => cause.line - 1 === line);
    return here.map((mark) => ({ markdown: mark.hover(), range: codeOn(document, line) }));
  }

  private in(file: string | undefined): Mark[] {
    return [...this.marks.values()].flat().filter(({ cause }) => cause.path === file);
  }

  private ofRehearsal(view: RehearsalView, blame: Blame): Mark {
    const { key, status, canRun } = view;
    const linkTo = (action: 'diff' | 'allow', { path }: { path: string }): string | undefined => {
      const address = { key, run: 'safe', path };
      if (action === 'diff') return commandLink('Show Diff', 'showChange', address, this.context);
      return canRun ? commandLink('Allow This Path', 'allowPath', address, this.context) : undefined;
    };
    return {
      cause: blame.cause,
      status,
      message: blameMessage(blame, view, this.short),
      hover: () => withPanelLink(blameHover(blame, view, this.short, linkTo), key, this.context),
    };
  }

  private ofCollector(view: CollectorView): Mark[] {
    const { key, name, status, evidence } = view;
    const leg =
      status.state === 'refused' ? evidence?.legs.find((each) => each.name === evidence.decidingLeg) : undefined;
    const diff =
      leg?.diff && commandLink('Show Diff', 'showChange', { key, run: 'safe', path: leg.live.path }, this.context);
    return causesOf(view).map((cause) => ({
      cause,
      status,
      message: `${cause.path === key ? '' : `${name}: `}${status.summary} This line did it${inTest(cause)}.`,
      hover: () => withPanelLink(withLink(evidenceHover(view, this.short) ?? '', diff), key, this.context),
    }));
  }

  private readonly short = (file: string): string => shortPath(file, this.context.workspace.folders);
}

/** A line without the blanks around it. */
function codeOn(document: TextDocument, line: number): Range {
  const text = document.getText(Range.create(line, 0, line + 1, 0)).trimEnd();
  return Range.create(line, text.length - text.trimStart().length, line, text.length);
}
