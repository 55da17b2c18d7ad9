import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Range, type CodeLens, type Position } from 'vscode-languageserver/node';
import { describeFailure } from '../../app/errors';
import { textOnDisk } from '../../app/evidence/editor';
import { FollowedMarks } from '../../app/fix/followed-marks';
import { marksFor } from '../../app/fix/signed-hunks';
import { COMMANDS } from '../../protocol/names';
import { hunkHover, hunkLens } from '../../report/fix/inline';
import type { Keys } from '../evidence/keys';
import { commandLink } from '../evidence/links';
import type { HoverPart, ServerContext } from '../feature';
import { fileOf } from '../workspace';

const RECEIPTS = /[\\/]\.gateproof([\\/](receipts|quarantine)([\\/]|$)|$)/;

/** A lens and a hover on each hunk of a verified patch. Typing reads no ledger, and starts no process. */
export class HunkSurfaces {
  private readonly loading = new Map<string, Promise<FollowedMarks | undefined>>();
  private readonly shown = new Map<string, FollowedMarks>();
  private readonly judgedTexts = new Map<string, string>();

  constructor(
    private readonly context: ServerContext,
    private readonly keys: Keys,
    private readonly redraw: () => void,
  ) {
    context.documents.onDidChangeContent(({ document }) => {
      const file = fileOf(document.uri) ?? '';
      if ([...this.shown.values()].filter((followed) => followed.reread(file)).length > 0) redraw();
    });
    context.documents.onDidClose(({ document }) => {
      const file = fileOf(document.uri) ?? '';
      this.loading.delete(file);
      this.shown.delete(file);
      // The document is still listed during this event, and its unsaved edits go with it.
      queueMicrotask(() => this.filesChanged([file]));
    });
  }

  async codeLenses(document: TextDocument): Promise<CodeLens[]> {
    const followed = await this.marksOf(document);
    if (!followed) return [];
    const { isStale, marks } = followed;
    const action = isStale
      ? { command: COMMANDS.verifyFix }
      : { command: COMMANDS.showEvidence, arguments: [marks.receipt] };
    return followed.placed().map(({ hunk, first }) => {
      const line = Math.min(first, document.lineCount - 1);
      return { range: Range.create(line, 0, line, 0), command: { title: hunkLens(hunk, isStale), ...action } };
    });
  }

  async hover(document: TextDocument, { line }: Position): Promise<HoverPart[]> {
    const followed = await this.marksOf(document);
    const found = followed?.placed().find(({ first, last }) => first <= line && line <= last);
    if (!followed || !found) return [];
    const { receipt, verdict } = followed.marks;
    const link = commandLink('Show Evidence', 'showEvidence', receipt, this.context);
    const markdown = [hunkHover(found.hunk, verdict, followed.isStale), link].filter(Boolean).join('\n\n');
    return [{ markdown, range: Range.create(line, 0, line + 1, 0) }];
  }

  filesChanged(files: readonly string[]): void {
    const isInPatch = (file: string): boolean => [...this.shown.values()].some(({ marks }) => marks.texts.has(file));
    if (files.some((file) => RECEIPTS.test(file) || isInPatch(file))) this.reset();
  }

  reset(): void {
    this.loading.clear();
    this.shown.clear();
    this.redraw();
  }

  private marksOf({ uri }: TextDocument): Promise<FollowedMarks | undefined> {
    const file = fileOf(uri);
    if (file === undefined) return Promise.resolve(undefined);
    const loading = this.loading.get(file) ?? this.load(file);
    this.loading.set(file, loading);
    return loading;
  }

  private async load(file: string): Promise<FollowedMarks | undefined> {
    const { documents, connection } = this.context;
    const read = (each: string): string | undefined =>
      documents
        .all()
        .find(({ uri }) => fileOf(uri) === each)
        ?.getText() ?? textOnDisk(each);
    try {
      const followed = FollowedMarks.choose(
        file,
        await marksFor(file, () => this.keys.trusted()),
        read,
        this.judgedTexts,
      );
      if (followed) this.shown.set(file, followed);
      return followed;
    } catch (error) {
      // The panel tells of a ledger or a key that cannot be read, and the other lenses must still show.
      connection.console.error(describeFailure(error).message);
      return undefined;
    }
  }
}
