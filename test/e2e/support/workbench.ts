import type { Locator, Page } from 'playwright-core';
import { PATIENCE } from '../../support/fleet';

const THEME_CLASSES = {
  'Dark Modern': 'vs-dark',
  'Light Modern': 'vs',
  'Dark High Contrast': 'hc-black',
  'Light High Contrast': 'hc-light',
};

export type Theme = keyof typeof THEME_CLASSES;

const PATIENCE_MS = PATIENCE.timeout;
const ATTEMPT_MS = 5_000;

/** What a user does in a VS Code window, and where they look. */
export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
  }

  /** The text editor that was used last. */
  get editor() {
    return this.page.locator('.editor-group-container.active .editor-instance > .monaco-editor');
  }

  /** The evidence panel's document. */
  get panel() {
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  get sideBar() {
    return this.page.locator('.part.sidebar');
  }

  lens(text: string | RegExp) {
    return this.page.locator('.codelens-decoration > *').filter({ hasText: loosely(text), visible: true });
  }

  notification(text: string | RegExp) {
    return this.page.locator('.notifications-toasts .notification-list-item').filter({ hasText: text });
  }

  squiggles(severity: 'error' | 'warning' | 'info') {
    return this.page.locator(`.editor-instance .squiggly-${severity}`);
  }

  line(text: string | RegExp) {
    return this.page.locator('.editor-instance .view-line').filter({ hasText: loosely(text) });
  }

  row(text: string | RegExp) {
    return this.sideBar.locator('.monaco-list-row').filter({ hasText: text });
  }

  /** A file or a diagnostic in Problems. */
  problem(text: string | RegExp) {
    return this.page.locator('.markers-panel .monaco-list-row').filter({ hasText: text });
  }

  /** An entry of the Testing view, once it is in this state. */
  testRow(name: string | RegExp, state: 'passed' | 'failed' | 'error' | 'skipped') {
    return this.row(name).filter({ has: this.page.locator(`.codicon-testing-${state}-icon`) });
  }

  /** A collector's row in the panel's probe matrix. */
  matrixRow(name: string) {
    return this.panel.getByRole('grid').getByRole('row').filter({ hasText: name });
  }

  /** Opens the language status popup, and gives gateproof's entry once it holds this text. */
  async languageStatus(text: string | RegExp) {
    const entry = this.page.locator('.hover-language-status').filter({ hasText: text });
    await retry(async () => {
      await this.dismissHover();
      await this.page.locator('[id="status.languageStatus"]').click();
      await entry.waitFor({ timeout: ATTEMPT_MS });
    });
    return entry;
  }

  /** A CodeLens ignores a click while it is being redrawn, so this clicks until `effect` shows. */
  async clickLens(text: string | RegExp, effect: Locator) {
    await retry(async () => {
      if (!(await effect.first().isVisible())) await this.lens(text).click({ timeout: ATTEMPT_MS });
      await effect.first().waitFor({ timeout: 2 * ATTEMPT_MS });
    });
  }

  get panelTab() {
    return this.page.locator('.tab').filter({ hasText: /^Evidence$/ });
  }

  /** Runs the palette entry with exactly this title, category included. */
  async command(title: string) {
    await this.quickOpen(`>${title}`, title);
  }

  async reload() {
    const reloaded = this.page.waitForEvent('load');
    await this.command('Developer: Reload Window');
    await reloaded;
  }

  /** Opens a file by its path in the workspace. */
  async open(file: string) {
    const name = file.split('/').at(-1);
    await this.quickOpen(file, name);
    await this.page.locator('.editor-group-container.active .tab.active').filter({ hasText: name }).waitFor();
    await this.editor.locator('.view-line').first().waitFor();
  }

  /** Types into the input box or list with this prompt, and accepts. */
  async answer(prompt: string | RegExp, text?: string) {
    const box = this.page.locator('.quick-input-widget').filter({ hasText: prompt, visible: true });
    await box.waitFor();
    if (text !== undefined) await box.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  async pick(label: string) {
    await this.listEntry(label).click();
  }

  /** Points at a piece of text in the editor until a hover that holds `expected` shows, and gives that hover. */
  async hover(text: string, expected: string | RegExp): Promise<Locator> {
    const hover = this.page.locator('.monaco-hover').filter({ hasText: expected, visible: true }).first();
    await retry(async () => {
      await this.dismissHover();
      const { x, y } = await this.pointOf(text);
      await this.page.mouse.move(x, y, { steps: 3 });
      await hover.waitFor({ timeout: ATTEMPT_MS });
    });
    return hover;
  }

  async dismissHover() {
    await this.page.mouse.move(0, 0);
  }

  async clickText(text: string) {
    await this.dismissHover();
    const { x, y } = await this.pointOf(text);
    await this.page.mouse.click(x, y);
  }

  /** Adds to the end of the active editor, and leaves that unsaved. */
  async append(text: string) {
    await this.command('View: Focus First Editor Group');
    await this.page.keyboard.press('Control+End');
    await this.page.keyboard.insertText(text);
  }

  async setTheme(theme: Theme) {
    await this.command('Preferences: Color Theme');
    await this.page.getByPlaceholder(/Select Color Theme/).fill(theme);
    await this.pick(theme);
    await this.page.locator(`.monaco-workbench.${THEME_CLASSES[theme]}`).waitFor();
  }

  /** Closes editors, dialogs and notifications, so that the next test starts from an empty window. */
  async tidy() {
    await this.page.keyboard.press('Escape');
    for (const unsaved = this.page.locator('.tab.dirty'); (await unsaved.count()) > 0;) {
      const count = await unsaved.count();
      await this.command('View: Focus First Editor Group');
      await this.command('View: Revert and Close Editor');
      await unsaved.nth(count - 1).waitFor({ state: 'detached' });
    }
    if ((await this.page.locator('.tab').count()) > 0) await this.command('View: Close All Editor Groups');
    await this.page.locator('.tab').first().waitFor({ state: 'detached' });
    if (await this.page.locator('.part.panel').isVisible()) await this.command('View: Toggle Panel Visibility');
    if ((await this.notification('').count()) > 0) await this.command('Notifications: Clear All Notifications');
  }

  /** The list closes whenever something else takes the focus, and an extension's entries come late: so ask again. */
  private async quickOpen(query: string, label: string) {
    const input = this.page.locator('.quick-input-widget .quick-input-box input');
    await retry(async () => {
      await this.dismissHover();
      if (await input.isVisible()) await input.press('Escape', { timeout: ATTEMPT_MS });
      await this.page.locator('.command-center-center').click({ timeout: ATTEMPT_MS });
      await input.fill(query, { timeout: ATTEMPT_MS });
      await this.listEntry(label).waitFor({ timeout: ATTEMPT_MS });
    });
    await this.pick(label);
  }

  private listEntry(label: string) {
    return this.page.locator('.quick-input-list .label-name').getByText(label, { exact: true }).first();
  }

  /** The middle of the first place where an editor shows this text. */
  private async pointOf(text: string) {
    return this.line(text)
      .first()
      .evaluate((line, wanted) => {
        let offset = line.textContent.replaceAll('\u00a0', ' ').indexOf(wanted) + Math.floor(wanted.length / 2);
        const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        while (nodes.nextNode() && offset >= nodes.currentNode.textContent.length) {
          offset -= nodes.currentNode.textContent.length;
        }
        const range = document.createRange();
        range.setStart(nodes.currentNode, offset);
        range.setEnd(nodes.currentNode, offset + 1);
        const box = range.getBoundingClientRect();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      }, text);
  }
}

/** Repeats an action that the workbench may drop while it is busy. */
export async function retry(attempt: () => Promise<void>) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error.name !== 'TimeoutError' || Date.now() > deadline) throw error;
    }
  }
}

/** The text of an element, with each run of white space as one space. */
export async function textOf(locator: Locator) {
  return (await locator.innerText()).replace(/\s+/g, ' ').trim();
}

/** The editor draws spaces as no-break spaces. */
function loosely(text: string | RegExp) {
  const source = typeof text === 'string' ? text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : text.source;
  return new RegExp(source.replaceAll(' ', '\\s'));
}
