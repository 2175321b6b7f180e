// Times loading: CSV beside duckdb-wasm, and in Node, a workbook, many small files and ten times the input.
// docs/contributing/benchmarks.md has the method.

import { parseArgs } from 'node:util';

import * as SheetJS from 'xlsx';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { ensureBrowser, ensurePackages } from '../../web/scripts/toolchain.js';
import { printImports } from './imports.js';
import { factors, record } from './record.js';

const options = { ...buildOptions, threads: { type: 'string', default: '1' }, 'no-build': { type: 'boolean' } };
const { values } = parseArgs({ options });
const [ROWS, FILES, RUNS] = [200_000, 1000, 5];

const COLUMNS = `number AS id, toDate('2024-01-01') + number % 366 AS day, concat('shop ', toString(number % 50)) AS shop,
  concat('item ', toString(intHash32(number) % 20000)) AS item, intHash32(number + 1) % 40 AS units,
  intHash32(number + 2) % 100000 / 100 AS price, intHash32(number + 3) % 30 / 100 AS discount,
  number % 3 = 0 AS returned, ['north', 'south', 'east', 'west'][number % 4 + 1] AS region, intHash32(number) AS customer`;

async function medianMs(task, runs = RUNS) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const startedAt = performance.now();
    await task();
    times.push(performance.now() - startedAt);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

ensurePackages();
ensureBrowser();
if (!values['no-build']) await buildPackage(values);
const imports = await printImports(Number(values.threads));
const db = await (await import('headrace')).open({ threads: Number(values.threads) });

const written = (rows, format) => db.queryBytes(`SELECT ${COLUMNS} FROM numbers(${rows})`, { format });

function checkRows(count, expected) {
  if (count !== expected) throw new Error(`${count} rows were read, not ${expected}`);
}

async function loadingMs(source, rows) {
  const load = async () => checkRows((await db.load('t', source, { mode: 'replace' })).rowCount, rows);
  // The first run compiles the code.
  await load();
  return medianMs(load);
}

/** The same rows as one file and as several, each under the header. */
async function csvFiles(rows, count) {
  const whole = await written(rows, 'CSVWithNames');
  const [header, ...lines] = new TextDecoder().decode(whole).trimEnd().split('\n');
  const textOf = (index) =>
    [header, ...lines.slice((index * rows) / count, ((index + 1) * rows) / count), ''].join('\n');
  const parts = Array.from({ length: count }, (_, index) => new File([textOf(index)], `${index}.csv`));
  return { whole: new File([whole], 'all.csv'), parts };
}

const results = [];
function compare(title, ms, baseMs, most) {
  const ratio = ms / baseMs;
  const times = { ms: Math.round(ms), 'against, ms': Math.round(baseMs) };
  results.push({ case: title, ...times, ratio: +ratio.toFixed(2), 'at most': +most.toFixed(2), holds: ratio <= most });
}

try {
  const [small, large] = [await csvFiles(ROWS, FILES), await csvFiles(10 * ROWS, 10 * FILES)];
  const [oneMs, manyMs] = [await loadingMs(small.whole, ROWS), await loadingMs(small.parts, ROWS)];
  compare('1,000 CSV files against one', manyMs, oneMs, 1.5);
  compare('Ten times the CSV rows', await loadingMs(large.whole, 10 * ROWS), oneMs, 12);
  compare('Ten times the CSV files', await loadingMs(large.parts, 10 * ROWS), manyMs, 12);

  const workbook = await written(ROWS, 'XLSX');
  const workbookMs = await loadingMs(workbook, ROWS);
  compare('Ten times the workbook rows', workbookMs, await loadingMs(await written(ROWS / 10, 'XLSX'), ROWS / 10), 12);
  // These are the options with which SheetJS does the least.
  const sheets = () => Object.values(SheetJS.read(workbook, { dense: true, cellText: false, cellHTML: false }).Sheets);
  const readWithSheetJS = () => checkRows(SheetJS.utils.decode_range(sheets()[0]['!ref']).e.r, ROWS);
  compare('A workbook against SheetJS', workbookMs, await medianMs(readWithSheetJS, 3), 1 / 3);

  const [files, rows, , , sheetJS] = results.map(({ ratio }) => ratio);
  record(`bench:loading${values.threads === '1' ? '' : ` -- --threads ${values.threads}`}`, {
    ...imports,
    '1,000 CSV files, to their 200,000 rows in one / ten times the rows': factors([files, rows]),
    'A workbook, to SheetJS 0.18.5 reading it': factors([sheetJS]),
  });
} finally {
  console.table(results);
  await db.close();
}
