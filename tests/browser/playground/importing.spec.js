// The import dialog: a file's preview, and the choices that let a refused file in.

import { mkdir, writeFile } from 'node:fs/promises';

import XLSX from 'xlsx';

import { expect, test } from './visitor.js';

const PROGRAMMERS_WORDS = /`|option|setting|input_format|[a-z][A-Z][a-z]|[A-Z]_[A-Z]/;

test.beforeEach(({ visitor }) => visitor.arrive());

test('a refused file gets in by choices that hold for it alone', async ({ visitor }) => {
  const { dialog } = visitor;
  const refusal = dialog.getByRole('alert');
  const orders = 'day;shop;zip\n01/02/2024;Café;10\n03/04/2024;Bar;20;extra\n05/06/2024;Pub;30\n07/08/2024;Inn;40\n';
  await visitor.pick('orders.csv', Buffer.from(orders, 'latin1'));
  await expect(refusal).toContainText('Encoding');
  await expect(refusal).not.toContainText(PROGRAMMERS_WORDS);
  await expect(visitor.button('Import')).toBeDisabled();
  await dialog.getByLabel('Encoding').selectOption('windows-1252');
  await expect(refusal).toContainText('Dates');
  await expect(refusal).not.toContainText(PROGRAMMERS_WORDS);
  await dialog.getByLabel('Dates').selectOption('dmy');
  await expect(refusal).toContainText('Skip bad rows');
  await expect(refusal).not.toContainText(PROGRAMMERS_WORDS);
  await dialog.getByLabel('Skip bad rows').check();
  await dialog.getByText('1 bad row will be skipped').click();
  await expect(dialog.getByRole('listitem')).toContainText([/Line 3.*Bar;20;extra/]);
  await expect(dialog.locator('th option:checked')).toHaveText([/^Date/, 'String', 'Int64']);
  await expect(dialog.getByRole('cell')).toContainText(['2024-02-01', 'Café', '10']);
  await dialog.getByLabel('Type of zip').selectOption('String');
  await dialog.getByLabel('Table').fill('Weather');
  await expect(visitor.button('Import')).toBeDisabled();
  await dialog.getByLabel('Table').fill('sales');
  await visitor.acceptImport();
  await expect(visitor.editor).toContainText('FROM sales');
  await visitor.run(
    "SET input_format_date_order = 'dmy'; SET format_csv_delimiter = '|'; SELECT max(day), max(zip || '!') FROM sales",
  );
  await expect(visitor.cells).toHaveText(['2024-08-07', '40!']);

  await visitor.offer('next.csv', 'day,note\n01/02/2024,a b\n');
  await expect(refusal).toContainText('Dates');
  await dialog.getByLabel('Dates').selectOption('mdy');
  await expect(dialog.getByRole('cell')).toHaveText(['2024-01-02', 'a b']);
  await dialog.getByLabel('Separator').selectOption('Semicolon');
  await expect(dialog.getByRole('cell')).toHaveText(['01/02/2024,a b']);
  await visitor.cancelDialog();
  await expect(visitor.tables).toHaveText(['airports', 'flights', 'sales', 'weather']);
});

test('no refusal or note names an option of the API', async ({ visitor }) => {
  for (const [name, text, advice] of [
    ['prices.csv', 'a;b\n1.234;x\n', 'Numbers'],
    ['short.csv', 'a,b,c\n1,2,3\n4,5\n6,7,8\n', 'Skip bad rows'],
    ['cut.jsonl', '{"a": 1}\n{"a":\n{"a": 3}\n', 'Skip bad rows'],
    ['gaps.csv', 'a,b\n1,1\n2,2\n?,3\n4,4\n', 'Empty values'],
    ['feed.xml', '<?xml version="1.0"?>\n<a/>\n', 'Lines of text'],
    ['blob.bin', '\0\0\0\0\0\x01', 'Read as'],
  ]) {
    await visitor.offer(name, text);
    const message = visitor.dialog.locator('[role=alert], .notes');
    await expect(message).toContainText(advice);
    await expect(message).not.toContainText(PROGRAMMERS_WORDS);
    await visitor.cancelDialog();
  }
  await visitor.offer('two.json', '{"a": [{"x": 1}], "b": [{"y": 2}]}');
  await visitor.dialog.getByText('More choices').click();
  await visitor.dialog.getByLabel('Key of the rows').fill('b');
  await visitor.acceptImport();
  await expect(visitor.cells).toHaveText(['2']);
});

test('a workbook, a folder and a ZIP archive are dropped together', async ({ context, page, visitor }, testInfo) => {
  const book = XLSX.utils.book_new();
  XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet([]), 'Cover');
  XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet([['n'], [1000]]), "Ann's, 2024");
  const archive = XLSX.CFB.utils.cfb_new();
  for (const n of [100, 200]) XLSX.CFB.utils.cfb_add(archive, `${n}.csv`, Buffer.from(`n,text\n${n},a\n`));
  const contents = {
    'book.xlsx': XLSX.write(book, { type: 'buffer' }),
    'logs/year=2023/a.csv': 'n,text\n10,a\n',
    'logs/year=2024/b.csv': 'n,text\n20,b\n',
    'logs/.DS_Store': '\0',
    'parts.zip': XLSX.CFB.write(archive, { type: 'buffer', fileType: 'zip' }),
    'unclear.csv': 'day,n\n01/02/2024,1\n',
  };
  for (const year of [2023, 2024]) await mkdir(testInfo.outputPath(`logs/year=${year}`), { recursive: true });
  for (const [path, content] of Object.entries(contents)) await writeFile(testInfo.outputPath(path), content);

  // Only the browser itself can make a drag that holds a folder.
  const files = ['book.xlsx', 'logs', 'parts.zip', 'unclear.csv'].map((name) => testInfo.outputPath(name));
  const session = await context.newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 600,
      y: 500,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  await expect(visitor.dialog.getByRole('alert')).toContainText("The sheet 'Cover' is empty");
  await visitor.dialog.getByLabel('Sheet').selectOption("Ann's, 2024");
  await expect(visitor.dialog.getByRole('cell')).toHaveText(['1000']);
  await visitor.button('Import all 4').click();
  await expect(page.getByRole('dialog', { name: 'Import unclear.csv' }).getByRole('alert')).toContainText('Dates');
  await visitor.cancelDialog();
  await expect(visitor.editor).toContainText('FROM parts');
  await visitor.run('SELECT (SELECT n FROM book), (SELECT n FROM logs WHERE year = 2024), (SELECT sum(n) FROM parts)');
  await expect(visitor.cells).toHaveText(['1000', '20', '300']);
});
