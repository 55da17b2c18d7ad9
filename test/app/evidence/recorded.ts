import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { settingsFor } from '../../../server/src/app/collector/collector-settings';
import { recordEvidence, type RecordOptions } from '../../../server/src/app/ledger/record';
import { digestOf, sha256 } from '../../../server/src/engine/text/digest';

export const COLLECTOR = 'SNAPSHOT_PATH = "live.json"  # --deploy SNAPSHOT_PATH.resolve()\n';

let clock = Date.parse('2030-01-01T00:00:00Z');

export const digestOfFile = (file: string) => (existsSync(file) ? digestOf(readFileSync(file)) : null);

interface Recording extends RecordOptions {
  /** The ledger, from the folder. */
  ledger?: string;
  /** Files that the evidence lists beside the collector, by role. */
  suite?: string;
  artifacts?: string[];
  deployed?: string;
  gate?: 'passed' | 'failed';
  fields?: object;
}

/** Records evidence about the files as they are now, without running anything. Each record is later than the last. */
export async function record(folder: string, name: string, recording: Recording = {}) {
  const { ledger = '.gateproof', suite, artifacts = [], deployed, gate, fields, ...options } = recording;
  const at = (file: string) => path.join(folder, file);
  const artifact = (role: string, file: string) => ({ role, path: at(file), digest: digestOfFile(at(file)) });
  const live = digestOfFile(at('live.json'));
  const reading = live
    ? { exists: true, bytes: live.bytes, sha256: live.sha256, mtimeNs: '1', ctimeNs: '1', inode: '1' }
    : { exists: false };
  const delta = { path: at('live.json'), before: reading, after: reading, changed: [] };
  const digest = digestOfFile(at(name));
  const evidence = {
    path: at(name),
    verdict: 'admitted',
    reason: 'guard-held',
    detail: 'The guard held.',
    mode: 'sandbox',
    digest,
    settingsSha256: (await settingsFor(at(name))).settingsSha256,
    sourceCheck: { outcome: 'passed', missingMarkers: [], assignmentLine: 1 },
    livePath: delta.path,
    legs: [
      {
        name: 'bare',
        outcome: 'passed',
        command: ['python3', at(name)],
        exitCode: 2,
        timedOut: false,
        durationMs: 20,
        stdoutTail: '',
        stderrTail: 'needs --deploy',
        wrote: false,
        calls: [],
        requests: [],
        hindrances: [],
        standIn: delta,
        live: delta,
      },
    ],
    artifacts: [
      {
        ...artifact('collector', name),
        ...(deployed && { deployed: { path: at(deployed), digest: digestOfFile(at(deployed)), identical: false } }),
      },
      ...(suite ? [artifact('suite', suite)] : []),
      ...artifacts.map((file) => artifact('artifact', file)),
    ],
    ...(gate && {
      gate: {
        outcome: gate,
        reason: gate === 'passed' ? 'tests-pass' : 'clean',
        detail: `The gate ${gate}.`,
        suite: ['true'],
        repeat: 1,
        runs: [],
        pair: { collectorSha256: digest.sha256, suiteSha256: suite ? digestOfFile(at(suite)).sha256 : sha256('true') },
      },
    }),
    notes: [],
    recordedAt: new Date((clock += 60_000)).toISOString(),
    gateVersion: '0.1.0',
    ...fields,
  };
  return { evidence, ...(await recordEvidence({ dir: at(ledger) }, evidence as never, options)) };
}
