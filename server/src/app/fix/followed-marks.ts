import { textDigest, type Hunk } from '../../engine/fix/hunks/hunk';
import { movedLines } from '../evidence/moved-lines';
import type { FileMarks } from './signed-hunks';

/** A file's text in the editor, or else on disk. */
export type ReadText = (file: string) => string | undefined;

/** One file's marks, as that file and the rest of its patch are edited. */
export class FollowedMarks {
  private readonly edited = new Set<string>();

  /** `judgedTexts` holds each text that was seen to match, by its digest. With it, stale marks follow their lines. */
  private constructor(
    private readonly file: string,
    readonly marks: FileMarks,
    private readonly read: ReadText,
    private readonly judgedTexts: Map<string, string>,
  ) {
    for (const each of marks.texts.keys()) this.reread(each);
  }

  /** The newest marks that still hold, or else the newest that were made for the working tree. */
  static choose(
    file: string,
    all: readonly FileMarks[],
    read: ReadText,
    judgedTexts: Map<string, string>,
  ): FollowedMarks | undefined {
    const followed = all.map((marks) => new FollowedMarks(file, marks, read, judgedTexts));
    return followed.find(({ isStale }) => !isStale) ?? followed.find(({ marks }) => marks.wasWorkingTree);
  }

  /** What one hunk does can depend on the others and on the tests, so an edit to any of them counts. */
  get isStale(): boolean {
    return this.edited.size > 0;
  }

  /** Tells whether the marks turned stale, or hold again. */
  reread(file: string): boolean {
    const [wasStale, digest] = [this.isStale, this.marks.texts.get(file)];
    const text = digest === undefined ? undefined : this.read(file);
    if (text !== undefined && textDigest(text) === digest) {
      this.edited.delete(file);
      if (file === this.file) this.judgedTexts.set(digest, text);
    } else if (digest !== undefined) this.edited.add(file);
    return wasStale !== this.isStale;
  }

  /** Each hunk with its lines in the file as it is now, from 0. */
  placed(): { hunk: Hunk; first: number; last: number }[] {
    const judged = this.edited.has(this.file) ? this.judgedTexts.get(this.marks.texts.get(this.file) ?? '') : undefined;
    const moved = judged === undefined ? undefined : movedLines(judged, this.read(this.file) ?? '');
    const placeOf = (line: number): number => {
      // A line that was edited lies below the nearest one that was not.
      for (let above = line; moved && above >= 0; above--) {
        const found = moved.get(above);
        if (found !== undefined) return found + line - above;
      }
      return line;
    };
    return this.marks.hunks.map((hunk) => ({ hunk, first: placeOf(hunk.line - 1), last: placeOf(hunk.endLine - 1) }));
  }
}
