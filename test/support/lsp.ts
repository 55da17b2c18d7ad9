import { spawn } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { CLI } from './cli';

interface Options {
  folders?: string[];
  capabilities?: object;
  initializationOptions?: object;
  env?: Record<string, string | undefined>;
}

const LANGUAGES = { '.py': 'python', '.yml': 'yaml', '.json': 'jsonc', '.md': 'markdown', '.log': 'log' };

/** Starts the built `gateproof lsp --stdio` on a folder, as any editor would. It ends with the running test. */
export async function startLanguageServer(folder: string, options: Options = {}) {
  const child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
    cwd: folder,
    env: { ...process.env, ...options.env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  onTestFinished(async () => {
    connection.dispose();
    child.kill();
    await exited;
  });

  /** Every notification and request that the server sent, in order. */
  const received: { method: string; params: any }[] = [];
  connection.onNotification((method, params) => void received.push({ method, params }));
  connection.onRequest((method, params) => {
    received.push({ method, params });
    return null;
  });
  connection.listen();

  const uriOf = (name: string) =>
    name.startsWith('untitled:') ? name : pathToFileURL(path.resolve(folder, name)).href;
  const initialized: any = await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: uriOf('.'),
    workspaceFolders: (options.folders ?? ['.']).map((name) => ({ name, uri: uriOf(name) })),
    capabilities: options.capabilities ?? {},
    initializationOptions: options.initializationOptions,
  });
  await connection.sendNotification('initialized', {});

  const versions = new Map<string, number>();
  const published = (name: string) =>
    received.findLast(
      ({ method, params }) => method === 'textDocument/publishDiagnostics' && params.uri === uriOf(name),
    )?.params;
  const request = (method: string, params: object): Promise<any> => connection.sendRequest(method, params);

  /** The latest diagnostics of the document's current version, once they satisfy `until`. */
  const diagnostics = (name: string, until = (_diagnostics: any[]) => true): Promise<any[]> =>
    vi.waitUntil(
      () => {
        const latest = published(name);
        return latest && latest.version === versions.get(name) && until(latest.diagnostics) && latest.diagnostics;
      },
      { timeout: 60_000, interval: 10 },
    );

  return {
    child,
    exited,
    connection,
    received,
    capabilities: initialized.capabilities,
    uriOf,
    request,
    diagnostics,
    async open(name: string, text: string, languageId: string = LANGUAGES[path.extname(name)] ?? 'shellscript') {
      versions.set(name, 1);
      await connection.sendNotification('textDocument/didOpen', {
        textDocument: { uri: uriOf(name), languageId, version: 1, text },
      });
      return diagnostics(name);
    },
    /** Replaces the whole text, or `range`, without waiting for diagnostics. */
    async change(name: string, text: string, range?: object) {
      const version = (versions.get(name) ?? 0) + 1;
      versions.set(name, version);
      await connection.sendNotification('textDocument/didChange', {
        textDocument: { uri: uriOf(name), version },
        contentChanges: [{ text, range }],
      });
    },
    async close(name: string) {
      versions.delete(name);
      await connection.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf(name) } });
    },
    /** Positions start at 0, as in the protocol. */
    async hover(name: string, line: number, character: number): Promise<string | undefined> {
      const hover = await request('textDocument/hover', {
        textDocument: { uri: uriOf(name) },
        position: { line, character },
      });
      return hover?.contents.value;
    },
  };
}
