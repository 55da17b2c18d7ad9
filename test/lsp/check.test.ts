import { rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { CancellationTokenSource } from 'vscode-jsonrpc/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { lines, MENDED_SCRIPT, PROSE, PROSE_SCRIPT } from '../support/check';
import { scratch, writeFiles } from '../support/folders';
import { startLanguageServer } from '../support/lsp';

const RULE = 'heredoc/backtick-runs';
const WORKFLOW = lines(
  'jobs:',
  '  a:',
  '    steps:',
  '    - run: |',
  '        cat <<EOF',
  `        $HOME ${PROSE}`,
  '        EOF',
);
const range = (line: number, from: number, to: number) => ({
  start: { line, character: from },
  end: { line, character: to },
});
const none = (diagnostics: unknown[]) => diagnostics.length === 0;
const some = (diagnostics: unknown[]) => diagnostics.length > 0;

describe('while typing', () => {
  test('diagnostics follow the unsaved text, and end with the document', async () => {
    const server = await startLanguageServer(scratch({ 'a.sh': 'true\n' }));
    expect(await server.open('a.sh', PROSE_SCRIPT)).toMatchObject([
      { source: 'gateproof', code: RULE, severity: 1, range: range(2, 4, 15) },
    ]);
    await server.change('a.sh', "'EOF'", range(1, 6, 9));
    expect(await server.diagnostics('a.sh')).toEqual([]);
    await server.change('a.sh', PROSE_SCRIPT);
    expect(await server.diagnostics('a.sh')).toHaveLength(1);
    await server.close('a.sh');
    expect(await server.diagnostics('a.sh')).toEqual([]);
  });

  test.each([
    ['untitled:Untitled-1', 'shellscript', lines('cat <<EOF', PROSE, 'EOF'), RULE, range(1, 4, 15)],
    ['ci.yml', 'yaml', WORKFLOW.replaceAll('\n', '\r\n'), RULE, range(5, 18, 29)],
    ['untitled:Untitled-2', 'markdown', lines('~~~sh', 'cat <<EOF', PROSE, 'EOF', '~~~'), RULE, range(2, 4, 15)],
    ['justfile', 'plaintext', lines('a:', '  #!/bin/sh', '  cat <<EOF', `  ${PROSE}`, '  EOF'), RULE, range(3, 6, 17)],
    [
      'untitled:Untitled-3',
      'dockercompose',
      lines('services:', ' a:', '  command: |', "   sh -c 'cat <<EOF", `   ${PROSE}`, "   EOF'"),
      RULE,
      range(4, 7, 18),
    ],
    ['Dockerfile', 'dockerfile', lines('FROM a', 'RUN cat <<EOF', PROSE, 'EOF'), RULE, range(2, 4, 15)],
    [
      'collect.py',
      'python',
      '# --deploy\nprint(SNAPSHOT_PATH.resolve())\n',
      'collector/marker-not-in-code',
      range(0, 2, 10),
    ],
  ])('%s is checked', async (name, languageId, text, code, at) => {
    const server = await startLanguageServer(scratch());
    expect(await server.open(name, text, languageId)).toContainEqual(expect.objectContaining({ code, range: at }));
  });

  test('a file that cannot be analysed gets a notice that is no finding', async () => {
    const server = await startLanguageServer(scratch());
    expect(await server.open('.github/workflows/a.yml', 'jobs: [\nrun: cat <<EOF')).toMatchObject([
      { code: 'not-analysed', severity: 3 },
    ]);
  });

  test('a burst of edits is answered for its last version, never for an older one afterwards', async () => {
    const server = await startLanguageServer(scratch());
    await server.open('a.sh', '');
    await Promise.all(
      Array.from({ length: 300 }, (_, index) =>
        server.change('a.sh', `${'\n'.repeat(index)}cat <<EOF\n${PROSE}\nEOF\n`),
      ),
    );
    expect(await server.diagnostics('a.sh')).toMatchObject([{ range: range(300, 4, 15) }]);
    const versions = server.received.flatMap(({ params }) => params?.version ?? []);
    expect(versions).toEqual(versions.toSorted((first, second) => first - second));
  });

  test('a hover explains a finding, and previews a heredoc', async () => {
    const server = await startLanguageServer(scratch());
    await server.open('ci.yml', WORKFLOW);
    expect(await server.hover('ci.yml', 5, 20)).toMatch(/tool sync[^]*What happens[^]*Why it is refused[^]*What to do/);
    expect(await server.hover('ci.yml', 4, 13)).toMatch(/HOME[^]*tool sync/);
    expect(await server.hover('ci.yml', 0, 1)).toBeUndefined();
  });

  test('what runs and what expands are coloured', async () => {
    const server = await startLanguageServer(scratch());
    await server.open('ci.yml', WORKFLOW);
    const { data } = await server.request('textDocument/semanticTokens/full', {
      textDocument: { uri: server.uriOf('ci.yml') },
    });
    const type = (name: string) => server.capabilities.semanticTokensProvider.legend.tokenTypes.indexOf(name);
    expect(data).toEqual([5, 8, 5, type('heredocVariable'), 0, 0, 10, 11, type('heredocCommand'), 0]);
  });

  test('quick fixes mend or suppress, and fix-all takes the safe ones', async () => {
    const server = await startLanguageServer(scratch());
    const uri = server.uriOf('a.sh');
    const text = `${PROSE_SCRIPT}{ cat <<END\n  END\n}\n`;
    await server.open('a.sh', text);
    const actions = (only?: string[]) =>
      server.request('textDocument/codeAction', {
        textDocument: { uri },
        range: range(2, 6, 6),
        context: { diagnostics: [], only },
      });
    const applied = ({ edit }) => TextDocument.applyEdits(TextDocument.create(uri, '', 0, text), edit.changes[uri]);

    const quick = await actions();
    expect(quick[0]).toMatchObject({ kind: 'quickfix', isPreferred: true });
    expect(applied(quick[0])).toBe(text.replace(PROSE_SCRIPT, MENDED_SCRIPT));
    expect(applied(quick.at(-1))).toMatch(
      /^#!\/bin\/sh\n# gateproof: ignore heredoc\/backtick-runs -- .+\ncat <<EOF\n/,
    );
    const unexplained = await server.open('b.sh', applied(quick.at(-1)));
    expect(unexplained.map(({ code }) => code).sort()).toEqual([
      RULE,
      'heredoc/unterminated',
      'meta/invalid-suppression',
    ]);
    const all = await actions(['source.fixAll']);
    expect(all).toMatchObject([{ kind: 'source.fixAll.gateproof' }]);
    expect(applied(all[0])).toBe(text.replace('  END', 'END'));
  });
});

describe('settings', () => {
  const levelled = (level: string) => ({ 'gateproof.json': `{ "rules": { "${RULE}": "${level}" } }` });

  test('a changed project file applies at once, and a broken one leaves the last good one in force', async () => {
    const folder = scratch(levelled('warning'));
    const server = await startLanguageServer(folder);
    expect(await server.open('a.sh', PROSE_SCRIPT)).toMatchObject([{ severity: 2 }]);
    writeFiles(folder, levelled('off'));
    await server.diagnostics('a.sh', none);

    writeFiles(folder, { 'gateproof.json': '{\n  "rulez": {} }' });
    expect(await server.diagnostics('gateproof.json', some)).toMatchObject([
      { range: range(1, 2, 9), message: expect.stringContaining('Did you mean "rules"?') },
    ]);
    await server.change('a.sh', `${PROSE_SCRIPT}\n`);
    expect(await server.diagnostics('a.sh')).toEqual([]);

    rmSync(path.join(folder, 'gateproof.json'));
    expect(await server.diagnostics('a.sh', some)).toMatchObject([{ severity: 1 }]);
    await server.diagnostics('gateproof.json', none);
  });

  test('a new project file applies when the editor reports it', async () => {
    const folder = scratch();
    const server = await startLanguageServer(folder);
    await server.open('vendor/a.sh', PROSE_SCRIPT);
    writeFiles(folder, { 'gateproof.json': '{ "exclude": ["vendor"] }' });
    await server.connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: [{ uri: server.uriOf('gateproof.json'), type: 1 }],
    });
    expect(await server.diagnostics('vendor/a.sh', none)).toEqual([]);
  });

  test('a damaged baseline hides nothing', async () => {
    const server = await startLanguageServer(scratch({ 'gateproof-baseline.json': '{' }));
    expect(await server.open('a.sh', PROSE_SCRIPT)).toHaveLength(1);
  });
});

describe('Check Workspace', () => {
  test('covers every root under its own settings, and forgets what was mended', async () => {
    const folder = scratch({
      'one/a.sh': PROSE_SCRIPT,
      'one/ignored.sh': PROSE_SCRIPT,
      'one/.gitignore': 'ignored.sh',
      'two/b.sh': PROSE_SCRIPT,
      'two/gateproof.json': `{ "rules": { "${RULE}": "warning" } }`,
      'outside.sh': PROSE_SCRIPT,
    });
    const server = await startLanguageServer(folder, { folders: ['one', 'two'] });
    expect(await server.request('gateproof/checkWorkspace', {})).toEqual({ files: 2, findings: 2, skipped: 0 });
    expect(await server.diagnostics('one/a.sh')).toMatchObject([{ severity: 1 }]);
    expect(await server.diagnostics('two/b.sh')).toMatchObject([{ severity: 2 }]);

    expect(await server.open('two/b.sh', MENDED_SCRIPT)).toEqual([]);
    await server.close('two/b.sh');
    expect(await server.diagnostics('two/b.sh')).toHaveLength(1);
    rmSync(path.join(folder, 'one/a.sh'));
    await server.request('gateproof/checkWorkspace', {});
    await server.diagnostics('one/a.sh', none);
  });

  test('leaves the server answering, and can be cancelled', async () => {
    const script = PROSE_SCRIPT + lines('cat <<EOF', '$HOME', 'EOF').repeat(2000);
    const server = await startLanguageServer(
      scratch(Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`${index}.sh`, script]))),
    );
    await server.open('open.sh', PROSE_SCRIPT);
    const cancel = new CancellationTokenSource();
    const checking = server.connection.sendRequest('gateproof/checkWorkspace', {}, cancel.token);
    await vi.waitUntil(() => server.received.some(({ params }) => params?.uri === server.uriOf('0.sh')), {
      timeout: 60_000,
    });

    expect(await server.hover('open.sh', 2, 6)).toContain(RULE);
    await server.change('open.sh', MENDED_SCRIPT);
    expect(await server.diagnostics('open.sh')).toEqual([]);
    cancel.cancel();
    await expect(checking).rejects.toMatchObject({ code: -32800 });
  });
});
