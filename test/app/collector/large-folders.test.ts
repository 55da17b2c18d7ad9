import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../../server/src/engine/text/digest';
import { fingerprint, ISOLATIONS, probeIn, pythonCollector, site, type Site } from '../../support/collector-site';

const GIB = 1024 ** 3;

/** The live folder holds 120 GiB, none of it on disk. */
function largeSite(source: string) {
  const large = ['archive.bin', 'history/2024.bin', 'history/2025.bin'].map((name) => `home/.fleet/data/${name}`);
  const place = site({ 'app/collect.py': source, ...Object.fromEntries(large.map((name) => [name, 'head'])) });
  for (const name of large) truncateSync(place.at(name), 40 * GIB);
  return place;
}

function copiedFiles(place: Site, folder = place.at('tmp')): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? copiedFiles(place, file) : entry.isFile() ? [file] : [];
  });
}

describe('in the sandbox', () => {
  test('large files are readable and never copied', async (context) => {
    const first = 'for name in ("archive.bin", "history/2025.bin"): assert open(live.parent / name).read(4) == "head"';
    const place = largeSite(pythonCollector({ first }));
    const sizes: number[] = [];
    const onProgress = () => sizes.push(copiedFiles(place).reduce((sum, file) => sum + statSync(file).size, 0));
    expect((await probeIn(context, place, 'overlay', { onProgress })).reason).toBe('guard-held');
    expect(Math.max(...sizes)).toBeLessThan(100_000);
  });

  test("a write that finds the live file from a large neighbour's real path is seen", async (context) => {
    const refusing = '(live.with_name("archive.bin").resolve().parent / live.name).write_text("x")';
    const place = largeSite(pythonCollector({ refusing }));
    const before = fingerprint(place.home);
    expect((await probeIn(context, place, 'overlay')).reason).toBe('wrote-bare');
    expect(fingerprint(place.home)).toEqual(before);
  });

  test('a folder of thousands of files keeps them all', async (context) => {
    const files = Array.from({ length: 2500 }, (_, index) => [`home/.fleet/data/${index}.txt`, 'x']);
    const first = 'assert sum(len(f.read_text()) for f in live.parent.glob("[0-9]*.txt")) == 2500';
    const place = site({ ...Object.fromEntries(files), 'app/collect.py': pythonCollector({ first }) });
    expect((await probeIn(context, place, 'overlay')).reason).toBe('guard-held');
  });
});

test('what a leg writes under a layer is gone in the next, and never real', async (context) => {
  const first = `marker = live.parent / "history" / "ran"
assert not marker.exists(); marker.write_text("x")
open(live.with_name("archive.bin"), "w").write("x")`;
  const place = largeSite(pythonCollector({ first }));
  const before = fingerprint(place.home);
  const evidence = await probeIn(context, place, 'overlay');
  expect(evidence.legs.map((leg) => leg.exitCode)).toEqual([2, 2, 2, 2, 0, 0]);
  expect(fingerprint(place.home)).toEqual(before);
});

test('sentinel: a write among large files is undecided', async (context) => {
  const place = largeSite(pythonCollector({ first: 'open(live.parent / "history/2025.bin", "r+").write("x")' }));
  const before = fingerprint(place.home);
  expect((await probeIn(context, place, 'sentinel')).reason).toBe('could-not-run');
  expect(fingerprint(place.home)).toEqual(before);
});

test.for(ISOLATIONS)('%s: a large live file is copied once for all legs', async (isolation, context) => {
  const place = site({ 'app/collect.py': pythonCollector({ first: 'live.with_name("lock").write_text("x")' }) });
  truncateSync(place.live, 20 * 1024 * 1024);
  const { verdict, legs } = await probeIn(context, place, isolation);
  expect(verdict).toBe('admitted');
  expect(legs[0].standIn.before).toMatchObject({ sha256: sha256(readFileSync(place.live)) });
  expect(new Set(legs.map((leg) => leg.standIn.before.inode)).size).toBe(1);
});
