import path from 'node:path';
import type { StoredFile } from '../../engine/ledger/receipt/statement';
import { displayPath } from '../../host/files/paths';
import { storedName } from '../../host/ledger/layout';
import { storedFileFault } from '../../host/ledger/stored-files';

const NOUNS = { log: 'log', xml: 'test report', json: 'record', patch: 'patch' } as const;

/** Checks stored files against their digests, each only once however many receipts name it. */
export class FileChecker {
  private readonly faults = new Map<string, string | undefined>();

  constructor(private readonly cwd: string) {}

  /** Words for each of these files that `folder` does not hold as it was signed. */
  async problems(folder: string, files: readonly StoredFile[]): Promise<string[]> {
    const problems: string[] = [];
    for (const stored of files) {
      const file = path.join(folder, storedName(stored));
      if (!this.faults.has(file)) this.faults.set(file, await storedFileFault(file, stored.sha256));
      const fault = this.faults.get(file);
      if (fault) problems.push(`its ${NOUNS[stored.type]} ${displayPath(file, this.cwd)} ${fault}`);
    }
    return problems;
  }
}
