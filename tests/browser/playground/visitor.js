// A visitor of the playground, and the things that one does there.

import { readFile } from 'node:fs/promises';

import { buildPlayground, servePlayground } from '../../../web/scripts/playground.js';
import { expect, test as base } from '../support.js';

export { expect };

/** 3,000 flights, one every ten minutes, from 20 airports in turn. They load far faster than the real ones. */
const FEW_FLIGHTS = Array.from({ length: 3000 }, (_, index) => {
  const date = new Date(Date.UTC(2001, 0, 1, 5, 10 * index)).toISOString().slice(0, 19).replace('T', ' ');
  return `${date},A${index % 20},B${index % 7},500,${20 + (index % 50)}\n`;
});

class Visitor {
  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.editor = page.getByRole('textbox', { name: 'SQL' });
    this.status = page.getByRole('status');
    this.cells = page.getByRole('gridcell');
    this.tables = page.locator('.table summary > span');
    this.dialog = page.getByRole('dialog');
    this.keeping = page.getByRole('switch', { name: 'Keep tables across reloads' });
  }

  /** The same visitor, in a second tab. */
  async inNewTab() {
    const other = new Visitor(await this.page.context().newPage(), this.url);
    await other.arrive();
    return other;
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** Waits for the sample tables and the first example's answer. */
  async arrive({ hasRealFlights = false } = {}) {
    const body = ['date,origin,destination,distance,delay\n', ...FEW_FLIGHTS].join('');
    if (!hasRealFlights) await this.page.route('**/flights-*.parquet', (route) => route.fulfill({ body }));
    await this.page.goto(this.url);
    await expect(this.status).toHaveText(/^(\d|Failed)/, { timeout: 90_000 });
    expect(await this.page.getByRole('alert').allTextContents()).toEqual([]);
    await expect(this.page.getByRole('progressbar')).toHaveCount(0);
  }

  async write(sql) {
    await this.editor.press('ControlOrMeta+a');
    await this.page.keyboard.insertText(sql);
  }

  async run(sql) {
    await this.write(sql);
    await this.editor.press('ControlOrMeta+Shift+Enter');
  }

  show(view) {
    return this.page.getByRole('tab', { name: view }).click();
  }

  /** Drops a file, and imports it as it is inferred. */
  async drop(name, text) {
    await this.offer(name, text);
    await this.acceptImport();
  }

  /** Opens the import dialog with the button Add files. */
  pick(name, buffer) {
    return this.page.locator('input[type=file]').setInputFiles({ name, mimeType: '', buffer });
  }

  async acceptImport() {
    await expect(this.dialog.locator('form')).toHaveAttribute('aria-busy', 'false');
    await this.button('Import').click();
  }

  /** A statement that runs behind the dialog has a Cancel button too. */
  cancelDialog() {
    return this.dialog.getByRole('button', { name: 'Cancel', exact: true }).click();
  }

  /** Drops a file, which opens the import dialog. */
  async offer(name, text) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      [name, text],
    );
    await this.editor.dispatchEvent('dragenter', { dataTransfer });
    await expect(this.page.getByText('Drop to make a table')).toBeVisible();
    await this.editor.dispatchEvent('drop', { dataTransfer });
  }

  /** Gives the bytes of the downloaded file. */
  async export(format) {
    await this.button('Export').click();
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.button(format).click()]);
    return readFile(await download.path());
  }
}

let built;

export const test = base.extend({
  /** Also fails the test if the page throws, logs an error or asks another host for anything. */
  async visitor({ page, isolated }, use) {
    await (built ??= buildPlayground());
    const server = await servePlayground({ isolated });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => new URL(request.url()).origin === server.url || faults.push(request.url()));
    page.setDefaultTimeout(30_000);
    await use(new Visitor(page, server.url));
    await page.close();
    server.close();
    expect(faults).toEqual([]);
  },
});
