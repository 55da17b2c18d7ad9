import { statSync } from 'node:fs';
import type { FileNow } from '../../engine/evidence/staleness';
import { errorCode } from '../../host/files/paths';
import { sha256OfFile } from '../../host/files/file-digest';

// A file system's clock is coarse: a file written twice within one tick keeps its stamp.
const SETTLED_MS = 2000;
const MOST_REMEMBERED = 100_000;

const remembered = new Map<string, { readonly stamp: string; readonly sha256: string }>();

/** What a file holds now. The editor asks often, so a digest is kept while the file's stamp holds. */
export async function fileState(file: string): Promise<FileNow> {
  try {
    const stats = statSync(file, { bigint: true });
    if (!stats.isFile()) return { kind: 'absent' };
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
    const known = remembered.get(file);
    if (known?.stamp === stamp) return { kind: 'present', sha256: known.sha256 };
    const settled = Date.now() - Number(stats.ctimeMs) > SETTLED_MS;
    const sha256 = await sha256OfFile(file);
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    if (settled) remembered.set(file, { stamp, sha256 });
    return { kind: 'present', sha256 };
  } catch (error) {
    return { kind: errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR' ? 'absent' : 'unreadable' };
  }
}
