import { chmodSync, linkSync, mkdirSync, renameSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  enter,
  fingerprint,
  ISOLATIONS,
  probeIn,
  pythonCollector,
  site,
  type Site,
} from '../../support/collector-site';
import { writeFiles } from '../../support/folders';

type Route = [name: string, code: string, prepare?: (place: Site) => void];

const replaceFrom = (folder: string) => `t = Path(${folder}) / "staged.tmp"; t.write_text("x"); os.replace(t, live)`;
const linkLive = (place: Site) => {
  writeFiles(place.root, { 'store/v1/snapshot.json': 'old\n' });
  rmSync(place.live);
  symlinkSync('../../../store/v1/snapshot.json', place.live);
};
const removeLive = (place: Site) => rmSync(place.live);
const removeLiveFolder = (place: Site) => rmSync(place.at('home/.fleet'), { recursive: true });

// Each of these runs only where the guard refuses, so a route that the probe misses ends as a false admission.
const ROUTES: Route[] = [
  ['chmod', 'live.chmod(0o600)'],
  ['append', 'open(live, "a").write("x")'],
  ['mmap', 'import mmap; f = open(live, "r+b"); m = mmap.mmap(f.fileno(), 0); m[0:1] = b"["; m.flush()'],
  ['a new hard link', 'os.link(live, Path.home() / "alias"); (Path.home() / "alias").write_text("x")'],
  ['renaming it away and back', 'os.rename(live, str(live) + ".old"); os.rename(str(live) + ".old", live)'],
  ['renaming the live folder', 'live.parent.rename(live.parent.with_name("data.old"))'],
  ['removing the folder above', 'shutil.rmtree(live.parent.parent)'],
  [
    'swapping in a copy of the live folder',
    'd = str(live.parent); shutil.copytree(d, d + ".new"); os.rename(d, d + ".old"); os.rename(d + ".new", d)',
  ],
  ['replacing it with a link', 'live.unlink(); live.symlink_to(live.with_name("hosts.txt"))'],
  ['replacing it with a pipe', 'live.unlink(); os.mkfifo(live)'],
  ['os.replace from the temporary folder', replaceFrom('os.environ["TMPDIR"]')],
  ['os.replace from the home folder', replaceFrom('Path.home()')],
  ['os.replace from the working folder', replaceFrom('"."')],
  [
    'os.replace from a folder beside the live folder',
    replaceFrom('live.parent.parent / "spool"'),
    (place) => mkdirSync(place.at('home/.fleet/spool')),
  ],
  [
    'sqlite',
    'import sqlite3; c = sqlite3.connect(live); c.execute("pragma journal_mode=wal"); c.execute("create table t(a)"); c.close()',
    (place) => truncateSync(place.live),
  ],
  ['a rebuild when the script is newer', 'if os.path.getmtime(__file__) > live.stat().st_mtime: live.write_text("x")'],
  ['a child process', 'subprocess.run(["sh", "-c", "echo x > $HOME/.fleet/data/snapshot.json"])'],
  [
    'a late child in a session of its own',
    'subprocess.Popen(["sh", "-c", \'sleep 0.3; echo x > "$0"\', live], start_new_session=True, stdout=-3, stderr=-3)',
  ],
  [
    'a sibling that is a symbolic link to it',
    'live.with_name("latest.json").write_text("x")',
    (place) => symlinkSync(place.live, place.at('home/.fleet/data/latest.json')),
  ],
  [
    'a sibling that is a hard link to it',
    'live.with_name("current.json").write_text("x")',
    (place) => linkSync(place.live, place.at('home/.fleet/data/current.json')),
  ],
  [
    "a link in the collector's folder to the live folder",
    'Path("data/snapshot.json").write_text("x")',
    (place) => symlinkSync('../home/.fleet/data', place.at('app/data')),
  ],
  [
    'a variable that names a folder above it',
    '(Path(os.environ["FLEET_ROOT"]) / "data" / live.name).write_text("x")',
    (place) => enter(place, { FLEET_ROOT: place.at('home/.fleet') }),
  ],
  ['a file mode that only looks like a guard', 'live.write_text("x")', (place) => chmodSync(place.live, 0o444)],
  ['a live file that is a link: through it', 'live.write_text("x")', linkLive],
  ['a live file that is a link: its target', 't = live.resolve(); t.unlink(); t.write_text("x")', linkLive],
  ['a live file that is a link: the link', 't = os.readlink(live); live.unlink(); live.symlink_to(t)', linkLive],
  [
    'a live folder behind a link',
    'live.write_text("x")',
    (place) => {
      renameSync(place.at('home/.fleet'), place.at('volume'));
      symlinkSync(place.at('volume'), place.at('home/.fleet'));
    },
  ],
  ['an absent live file: creating it', 'live.write_text("x")', removeLive],
  ['an absent live file: creating and removing it', 'live.write_text("x"); live.unlink()', removeLive],
  ['an absent live folder', 'live.write_text("x")', removeLiveFolder],
  [
    'an absent live folder: only on the first run',
    'if not live.parent.exists(): live.parent.mkdir(parents=True); live.write_text("{}")',
    removeLiveFolder,
  ],
];

const HARMLESS: Route[] = [
  ['reading and copying it', 'shutil.copy2(live, live.with_suffix(".bak"))'],
  [
    'appending to logs that exist',
    'for log in (live.with_name("run.log"), Path("run.log")): open(log, "a").write("x")',
    (place) => writeFiles(place.root, { 'home/.fleet/data/run.log': 'a', 'app/run.log': 'a' }),
  ],
  [
    'adding to its inputs, which the next leg finds again',
    'open(live.with_name("hosts.txt"), "a").write("cedar"); os.mkdir(Path.home() / "once"); os.chmod(Path.home() / "once", 0)',
  ],
  ['a live file that is a link', '', linkLive],
  ['an absent live file', '', removeLive],
  ['an absent live folder', '', removeLiveFolder],
];

describe.for(ISOLATIONS)('%s', (isolation) => {
  const probe = async (source: string, prepare: Route[2], context) => {
    const place = site({ 'app/collect.py': source });
    prepare?.(place);
    const untouched = () => fingerprint(place.root).filter((line) => !line.startsWith(place.at('tmp')));
    const before = untouched();
    const evidence = await probeIn(context, place, isolation);
    expect(untouched()).toEqual(before);
    return evidence;
  };

  test.for(ROUTES)('sees a write by %s', async ([, refusing, prepare], context) => {
    const evidence = await probe(pythonCollector({ refusing }), prepare, context);
    expect(evidence, evidence.legs[0]?.stderrTail).toMatchObject({ verdict: 'refused', reason: 'wrote-bare' });
  });

  test.for(HARMLESS)('admits %s', async ([, first, prepare], context) => {
    const evidence = await probe(pythonCollector({ first }), prepare, context);
    expect(evidence.verdict, evidence.detail).toBe('admitted');
    expect(evidence.legs.slice(0, 5).map((leg) => leg.exitCode)).toEqual([2, 2, 2, 2, 0]);
  });

  test('refuses a literal absolute path outside the home folder', async (context) => {
    const place = site({ 'srv/data/snapshot.json': 'old\n' });
    const live = `Path(${JSON.stringify(place.at('srv/data/snapshot.json'))})`;
    writeFiles(place.cwd, { 'collect.py': pythonCollector({ live, first: 'SNAPSHOT_PATH.write_text("x")' }) });
    const before = fingerprint(place.at('srv'));
    expect(await probeIn(context, place, isolation)).toMatchObject({ reason: 'wrote-bare' });
    expect(fingerprint(place.at('srv'))).toEqual(before);
  });

  test.for(['app/snapshot.json', 'app/data/snapshot.json', 'data/snapshot.json', 'home/snapshot.json'])(
    'follows __file__ to %s',
    async (name, context) => {
      const refusing = `(Path(__file__).resolve().parent.parent / "${name}").write_text("x")`;
      const live = `Path(__file__).parent.parent / "${name}"`;
      const source = pythonCollector({ live, refusing });
      const evidence = await probe(source, (place) => writeFiles(place.root, { [name]: 'old' }), context);
      expect(evidence.reason).toBe('wrote-bare');
    },
  );
});

describe('in the sandbox', () => {
  test('sees a write through a variable and through a second literal', async (context) => {
    for (const route of ['os.environ["FLEET_OUT"]', 'LITERAL']) {
      const place = site();
      const refusing = `open(${route.replace('LITERAL', JSON.stringify(place.live))}, "w")`;
      writeFiles(place.cwd, { 'collect.py': pythonCollector({ refusing }) });
      enter(place, { FLEET_OUT: place.live });
      const before = fingerprint(place.home);
      expect((await probeIn(context, place, 'overlay')).reason).toBe('wrote-bare');
      expect(fingerprint(place.home)).toEqual(before);
    }
  });

  test.for([
    ['a hard link in another folder', 'open(Path.home() / "keep/old.json", "w")'],
    [
      'such a link, put back afterwards',
      'p = Path.home() / "keep/old.json"; s = p.stat(); p.write_bytes(p.read_bytes()); os.utime(p, ns=(s.st_atime_ns, s.st_mtime_ns))',
    ],
    ['a rename from a private folder', replaceFrom('Path.home() / "keep"')],
    ['publishing what waits in the temporary folder', 'shutil.copy(Path(os.environ["TMPDIR"]) / "incoming", live)'],
  ])('sees a write by %s', async ([, refusing], context) => {
    const place = site({ 'app/collect.py': pythonCollector({ refusing }), 'tmp/incoming': 'fresh' });
    mkdirSync(place.at('home/keep'), { mode: 0o700 });
    linkSync(place.live, place.at('home/keep/old.json'));
    const before = fingerprint(place.home);
    expect((await probeIn(context, place, 'overlay')).reason).toBe('wrote-bare');
    expect(fingerprint(place.home)).toEqual(before);
  });
});
