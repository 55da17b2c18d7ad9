import { causeSources, forReading, rehearsalJson } from '../app/rehearse/for-output';
import type { Rehearsed } from '../app/rehearse/rehearse';
import { pathShower } from '../app/show-path';
import type { Rehearsal } from '../engine/ledger/rehearsal';
import type { AnnotatedRun } from '../report/check/annotation';
import { printableLines } from '../report/terminal';
import { paintFor, printExactly, printJson, printNote, printText } from './output';

export type RehearsalFormat = 'text' | 'json' | 'markdown' | 'github' | 'sarif';

export type Signed = Rehearsed & { readonly receipt?: string };

/** Where standard output is for a program, the text goes to standard error. */
export async function printRehearsals(
  results: readonly Signed[],
  format: RehearsalFormat,
  asPatch: boolean,
): Promise<void> {
  const cwd = process.cwd();
  const rehearsals = results.map(({ rehearsal }) => rehearsal);
  if (format === 'json') {
    const jsonOf = ({ rehearsal, receipt, patch }: Signed): object => ({
      ...rehearsalJson(rehearsal, cwd, receipt),
      ...(patch && { patch: { run: patch.run, text: new TextDecoder().decode(patch.bytes) } }),
    });
    printJson({ rehearsals: results.map(jsonOf) });
  } else if (format === 'markdown') {
    const { rehearsalsMarkdown } = await import('../report/rehearse/markdown');
    if (results.length > 0) printText(rehearsalsMarkdown(rehearsals.map((rehearsal) => forReading(rehearsal, cwd))));
  } else if (format === 'sarif') {
    printJson((await import('../report/check/sarif')).sarifLog(await annotated(rehearsals, cwd)));
  } else if (format === 'github') {
    printExactly((await import('../report/check/github')).githubAnnotations(await annotated(rehearsals, cwd)));
    printNote(await textOf(rehearsals, cwd, 'stderr'));
  } else if (asPatch) {
    for (const { patch } of results) if (patch) printPatch(patch);
    printNote(await textOf(rehearsals, cwd, 'stderr'));
  } else {
    printText(await textOf(rehearsals, cwd, 'stdout'));
  }
}

/** A file or a pipe gets the very bytes, so that the patch applies. A terminal gets nothing that could drive it. */
function printPatch({ run, bytes }: NonNullable<Rehearsed['patch']>): void {
  if (run === 'armed') printText("# The safe run changed nothing that counts, so these are the armed run's changes.");
  if (process.stdout.isTTY) printText(printableLines(new TextDecoder().decode(bytes)).join('\n'));
  else printExactly(bytes);
}

async function textOf(rehearsals: readonly Rehearsal[], cwd: string, stream: 'stdout' | 'stderr'): Promise<string> {
  const { rehearsalText, tallyText } = await import('../report/rehearse/text');
  const paint = paintFor(stream);
  const texts: string[] = [];
  for (const rehearsal of rehearsals) {
    texts.push(rehearsalText(forReading(rehearsal, cwd), await causeSources(rehearsal, cwd), paint));
  }
  return [...texts, ...(rehearsals.length > 1 ? [tallyText(rehearsals, paint)] : [])].join('\n\n\n');
}

async function annotated(rehearsals: readonly Rehearsal[], cwd: string): Promise<AnnotatedRun> {
  const { repositoryPaths } = await import('../app/check/repository-paths');
  const { annotatedRehearsals } = await import('../report/rehearse/annotated');
  return annotatedRehearsals(rehearsals, { show: pathShower(cwd), place: repositoryPaths(cwd) });
}
