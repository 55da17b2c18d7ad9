import { spawnSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { lines, PROSE, PROSE_SCRIPT } from '../../support/check';
import { gateproof } from '../../support/cli';
import { scratch } from '../../support/folders';

const check = (cwd: string, ...args: string[]) => gateproof(['check', '--format', 'json', ...args], { cwd });
const pathsIn = (cwd: string, ...args: string[]) => check(cwd, ...args).json.findings.map((finding) => finding.path);
const faulty = (...names: string[]) => Object.fromEntries(names.map((name) => [name, PROSE_SCRIPT]));

describe('which files', () => {
  test('scripts count by extension or shebang', () => {
    const cwd = scratch({ ...faulty('a.bash', 'bin/tool', '.hidden/config.guess', 'notes.md'), plain: 'cat <<EOF\n' });
    expect(pathsIn(cwd)).toEqual(['.hidden/config.guess', 'a.bash', 'bin/tool']);
  });

  test('.gitignore is honoured at every level, from any folder', () => {
    const cwd = scratch({
      ...faulty(
        'src/a.sh',
        'src/x.gen.sh',
        'src/keep.gen.sh',
        'src/local.sh',
        'build/b.sh',
        'node_modules/c.sh',
        'env/d.sh',
      ),
      '.git/info/exclude': 'local.sh\n',
      '.gitignore': 'build/\r\n*.gen.sh\r\n',
      'src/.gitignore': '!keep.gen.sh\n',
      'env/pyvenv.cfg': '',
    });
    expect(pathsIn(cwd)).toEqual(['src/a.sh', 'src/keep.gen.sh']);
    expect(pathsIn(path.join(cwd, 'src'))).toEqual(['a.sh', 'keep.gen.sh']);
    expect(pathsIn(cwd, 'build', 'src/x.gen.sh')).toEqual(['build/b.sh', 'src/x.gen.sh']);
  });

  test('links are followed once, and loops end', () => {
    const outside = scratch(faulty('far.sh'));
    const cwd = scratch(faulty('real/a.sh'));
    const links = { alias: 'real', 'real/up': '..', self: 'self', 'gone.sh': 'nowhere', outside };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(cwd, name));
    symlinkSync(cwd, path.join(outside, 'back'));
    expect(pathsIn(cwd, '.', 'real/a.sh')).toEqual(['real/a.sh', 'outside/far.sh']);
  });

  test('exclude holds for named files only with --force-exclude', () => {
    const cwd = scratch({
      ...faulty('a.sh', 'vendor/b.sh', 'old/c.sh'),
      'gateproof.json': '{ "exclude": ["vendor/**", "./old/"] }',
    });
    expect(pathsIn(cwd)).toEqual(['a.sh']);
    expect(pathsIn(cwd, 'vendor/b.sh')).toEqual(['vendor/b.sh']);
    expect(check(cwd, '--force-exclude', 'vendor/b.sh').status).toBe(0);
  });

  test('standard input is shell unless its name says otherwise', () => {
    const cwd = scratch();
    const fromInput = (input: string, ...args: string[]) =>
      gateproof(['check', '-', '--format', 'json', ...args], { cwd, input }).json;
    expect(fromInput(lines('cat <<EOF', PROSE, 'EOF')).findings).toMatchObject([{ path: '<stdin>', line: 2 }]);
    const dockerfile = lines('FROM a', 'COPY <<EOF /a', PROSE, 'EOF');
    expect(fromInput(dockerfile, '--stdin-filename', 'Dockerfile')).toMatchObject({ files: 1, findings: [] });
  });

  test('a file gets the collector rules by its entry, its comment or its name', () => {
    const cwd = scratch({
      'gateproof.json': '{ "collectors": [{ "files": ["bin/*.py"] }] }',
      'bin/listed.py': 'pass\n',
      'marked.sh': '# gateproof: collector\n',
      'fleet-collect.py': 'SNAPSHOT_PATH = "a"\n',
      'collections.py': 'pass\n',
      'reader.py': 'SNAPSHOT_PATH = "a"\n',
    });
    expect([...new Set(pathsIn(cwd))]).toEqual(['bin/listed.py', 'fleet-collect.py', 'marked.sh']);
  });
});

describe('what cannot be checked is never a pass', () => {
  test('a missing path is bad usage', () => {
    expect(check(scratch(), 'nope.sh')).toMatchObject({
      status: 64,
      stdout: '',
      stderr: 'gateproof: Cannot check nope.sh: it does not exist.\n',
    });
  });

  test('an empty folder is undecided', () => {
    expect(gateproof(['check'], { cwd: scratch() })).toMatchObject({ status: 3, stdout: 'Nothing was checked.\n' });
  });

  test('each bad file is named with its cause, and the rest are still checked', () => {
    const cwd = scratch({
      'binary.sh': Buffer.from([0x7f, 0x45, 0, 0]),
      'huge.sh': 'true\n',
      'deep.sh': `${'echo $('.repeat(20_000)}cat <<EOF\n${PROSE}\nEOF\n${')'.repeat(20_000)}`,
      'notes.txt': 'text',
      'good.sh': 'true\n',
      'old-mac.sh': PROSE_SCRIPT.replaceAll('\n', '\r'),
      ...faulty('bad.sh'),
    });
    truncateSync(path.join(cwd, 'huge.sh'), 2 ** 32);
    spawnSync('mkfifo', ['pipe.sh'], { cwd });
    const names = ['binary.sh', 'huge.sh', 'deep.sh', 'notes.txt', 'pipe.sh', 'old-mac.sh', 'good.sh'];
    const { status, json, stderr } = check(cwd, ...names);
    expect(json.skipped.map(({ why }) => why)).toEqual([
      'it is a binary file',
      'it is larger than the limit of 16 MiB',
      expect.stringMatching(/nest/),
      expect.stringContaining('not a shell script'),
      'it is not a regular file',
      'its lines end in CR alone; save it with LF',
    ]);
    expect({ status, stderr }).toEqual({ status: 3, stderr: '' });
    expect(check(cwd, ...names, 'bad.sh').status).toBe(1);
  });
});
