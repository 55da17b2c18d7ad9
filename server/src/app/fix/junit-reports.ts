import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import { isReport, joinReports, maskReport } from '../../engine/fix/junit-text';
import type { Masker } from '../../engine/run/mask/masker';
import { decodeText } from '../../engine/text/encoding';
import { displayPath } from '../../host/files/paths';

/**
 * Keeps the reports among the files that a run wrote as one masked `file`, or gives `null` if there is none. `named`
 * is a file, a folder or a glob, from `cwd`.
 */
export async function keepReports(
  named: string,
  cwd: string,
  written: readonly string[],
  file: string,
  mask: Masker,
): Promise<{ file: string } | null> {
  const exact = path.join(cwd, named);
  const glob = displayPath(exact, cwd).replace(/^\.$/, '**');
  const matches = picomatch([glob, `${glob}/**/*.xml`], { dot: true });
  const isWanted = (each: string): boolean => each.endsWith('.xml') && matches(displayPath(each, cwd));
  const isOneFile = written.includes(exact);
  const reports: string[] = [];
  for (const each of isOneFile ? [exact] : written.filter(isWanted).sort()) {
    const { text } = decodeText(await readFile(each));
    if (isOneFile || isReport(text)) reports.push(maskReport(text, mask));
  }
  if (reports.length === 0) return null;
  await writeFile(file, joinReports(reports));
  return { file };
}
