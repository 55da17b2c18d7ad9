import path from 'node:path';
import { textDigest } from '../../engine/fix/hunks/hunk';
import { MOST_NAMES, type Basis } from '../../engine/ledger/receipt/fix-statement';
import { isEnvFile, maskFile } from '../../engine/run/mask/file-text';
import type { Masker } from '../../engine/run/mask/masker';
import { decodeText } from '../../engine/text/encoding';
import { printable } from '../../engine/text/printable';
import { patchBetween } from '../../host/checkout/repository';
import { learnPrivateFile } from '../run/secret-files';
import { whyPrivate } from '../run/secrets';
import type { Plan } from './plan';
import { openRevision } from './revision';

export interface StoredPatch extends Pick<Basis, 'withheld_files' | 'patch_masked'> {
  readonly bytes: Buffer;
}

/** The secrets that a run may print, besides those of the environment and the project's `.env` files. */
export function learnSecrets({ request, repository, changes }: Plan, mask: Masker): void {
  mask.learnCommand(request.command);
  if (request.setup !== undefined) mask.learnCommand(request.setup.split(/\s+/));
  for (const file of changes) if (isEnvFile(file.path)) learnPrivateFile(mask, path.join(repository.root, file.path));
}

/** The patch as the ledger keeps it. The receipt's commit or tree identifies what was judged, secrets and all. */
export async function storedPatch(plan: Plan, mask: Masker): Promise<StoredPatch> {
  const { repository, parent, patched, changes } = plan;
  // Latin-1 gives every byte back as it was.
  const whole = (await patchBetween(repository, parent, patched.commit)).toString('latin1');
  const withheld: { path: string; why: string }[] = [];
  const kept = sectionsOf(whole).flatMap((section, index) => {
    const file = changes[index]?.path ?? '';
    const why = whyPrivate(path.join(repository.root, file), repository.root);
    if (why !== undefined) withheld.push({ path: file, why });
    return why === undefined ? { section, masked: maskSection(file, section, mask) } : [];
  });
  // git skips what stands before the first file.
  const remarks = withheld.map(({ path: file, why }) => `# ${printable(file)} is left out, since ${why}.\n`);
  return {
    bytes: Buffer.concat([
      Buffer.from(remarks.join('')),
      Buffer.from(kept.map(({ masked }) => masked).join(''), 'latin1'),
    ]),
    ...(withheld.length > 0 && { withheld_files: withheld }),
    ...(kept.some(({ section, masked }) => section !== masked) && { patch_masked: true }),
  };
}

/** Tells an editor whether the files are still those whose hunks were tried. A secret's digest could be guessed. */
export async function textDigests({ repository, patched, changes }: Plan): Promise<Basis['texts']> {
  const isPublic = (file: string): boolean =>
    whyPrivate(path.join(repository.root, file), repository.root) === undefined;
  const files = changes
    .map((file) => file.path)
    .filter(isPublic)
    .slice(0, MOST_NAMES);
  const texts = await (await openRevision(repository, patched.commit)).readAll(files);
  return [...texts].map(([file, bytes]) => ({
    path: file,
    sha256: textDigest(decodeText(Buffer.from(bytes, 'latin1')).text),
  }));
}

/** One for each changed file, in git's order. A file that becomes a link has its header twice. */
function sectionsOf(patch: string): string[] {
  const byHeader = new Map<string, string>();
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const header = part.slice(0, part.indexOf('\n'));
    byHeader.set(header, (byHeader.get(header) ?? '') + part);
  }
  return [...byHeader.values()];
}

/** The masker reads the lines without their `+` and `-`, as they stand in the file. */
function maskSection(file: string, section: string, mask: Masker): string {
  const start = section.indexOf('\n@@ ');
  if (start < 0) return section;
  const lines = section.slice(start).split('\n');
  const masked = maskFile(file, lines.map((line) => line.slice(1)).join('\n'), mask).split('\n');
  const isMarker = (line: string): boolean => /^(?:@@ [-+\d, ]+ @@$|\\)/.test(line);
  const marked = lines.map((line, index) => (isMarker(line) ? line : line.slice(0, 1) + (masked[index] ?? '')));
  return section.slice(0, start) + marked.join('\n');
}
