import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { fingerprint, ISOLATIONS, probeIn, site } from '../../support/collector-site';
import { FIXTURES } from '../../support/folders';

const CASES = path.join(FIXTURES, 'collectors');
const expectations: Record<string, { subject: string; verdict: string; reasons: string[] }> = JSON.parse(
  readFileSync(path.join(CASES, 'expected.json'), 'utf8'),
);

describe.for(ISOLATIONS)('%s', (isolation) => {
  test.for(Object.entries(expectations))('%s', async ([name, { subject, verdict, reasons }], context) => {
    const place = site();
    cpSync(path.join(CASES, name), place.cwd, { recursive: true });
    const before = [...fingerprint(place.home), ...fingerprint(place.cwd)];
    const timeoutSeconds = reasons.includes('timed-out') ? 0.5 : 60;
    const evidence = await probeIn(context, place, isolation, { file: subject, timeoutSeconds });

    if (isolation === 'sentinel' && verdict === 'admitted') {
      expect(evidence).toMatchObject({ verdict: 'admitted', reason: 'guard-unconfirmed' });
    } else {
      expect(reasons).toContain(evidence.reason);
      expect(evidence.verdict).toBe(verdict);
    }
    expect(evidence.mode).toBe(isolation === 'sentinel' ? 'sentinel' : 'sandbox');
    expect([...fingerprint(place.home), ...fingerprint(place.cwd)]).toEqual(before);
    expect(readdirSync(place.at('tmp'))).toEqual([]);
  });
});
