import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, vi, type TestContext } from 'vitest';
import { launchBrowser } from '../../support/browser';
import { ROOT } from '../../support/folders';
import { need } from '../../support/tools';
import { startCodeServer } from './code-server';
import { Workbench } from './workbench';

export interface EditorOptions {
  /** Fills the empty workspace before the window opens. */
  prepare: (folder: string) => void;
  /** When false, the window opens in Restricted Mode. */
  trusted?: boolean;
  settings?: Record<string, unknown>;
  env?: Record<string, string>;
  /** The files of a second extension to install. */
  neighbour?: Record<string, string>;
  viewport?: { width: number; height: number };
  deviceScaleFactor?: number;
}

/** The shipped examples, without what running them has left behind. */
export function copyExamples(folder: string) {
  cpSync(path.join(ROOT, 'examples'), folder, { recursive: true, filter: (file) => !file.endsWith('.gateproof') });
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/**
 * One editor for the tests of a file. The first test that asks starts it, and each later one gets it tidied.
 * A test that fails leaves a screenshot in the system's temporary folder.
 */
export function sharedEditor(options: EditorOptions) {
  // The first test also pays for packaging and starting, on a machine that may be busy.
  vi.setConfig({ testTimeout: 600_000 });
  let started: Promise<Editor> | undefined;
  afterAll(async () => (await started)?.close());
  return async (context: TestContext) => {
    const tools = { chromium: need(context, 'chromium'), codeServer: need(context, 'code-server') };
    const editor = await (started ??= startEditor(tools, options));
    context.onTestFailed(async () => {
      const file = path.join(tmpdir(), `failed-${context.task.name.replace(/\W+/g, '-').slice(0, 60)}.png`);
      await editor.page.screenshot({ path: file });
      console.error(`The window at the failure: ${file}`);
    });
    await editor.tidy();
    return editor;
  };
}

/** Real VS Code with the packaged extension, on a workspace, a HOME and a temporary folder of its own. */
export async function startEditor(tools: { chromium: string; codeServer: string }, options: EditorOptions) {
  const { prepare, trusted = true, settings, env, viewport = { width: 1500, height: 950 } } = options;
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'editor-')));
  const [home, temporary, folder] = ['home', 'tmp', 'home/fleet'].map((name) => path.join(root, name));
  const cleanups: (() => unknown)[] = [() => rmSync(root, { recursive: true, force: true, maxRetries: 5 })];
  const close = async () => {
    while (cleanups.length > 0) await cleanups.pop()();
  };
  try {
    for (const made of [temporary, folder]) mkdirSync(made, { recursive: true });
    prepare(folder);
    const server = await startCodeServer({
      prefix: tools.codeServer,
      home,
      trusted,
      settings,
      neighbour: options.neighbour,
      env: { TMPDIR: temporary, ...env },
    });
    cleanups.push(() => server.stop());
    const browser = await launchBrowser(tools.chromium);
    cleanups.push(() => browser.close());
    const page = await browser.newPage({
      viewport,
      deviceScaleFactor: options.deviceScaleFactor,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const workbench = new Workbench(page);
    await page.goto(`${server.url}?folder=${encodeURIComponent(folder)}`);
    await workbench.sideBar.getByRole('treeitem').first().waitFor();
    if (!trusted) {
      await workbench.dialog.getByRole('button', { name: /No, I don't trust the authors/ }).click();
      await page.locator('[id="status.workspaceTrust"]').waitFor();
    }
    return Object.assign(workbench, { folder, home, temporary, languageServers: server.languageServers, close });
  } catch (error) {
    await close();
    throw error;
  }
}
