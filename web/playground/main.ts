// The playground: a box for SQL, and its result.

import { type Database, type Field, open, type Progress } from 'headrace';

import { loadFile, loadSamples } from './data.js';
import { examples } from './examples.js';
import { element, renderTable } from './table.js';

/** The query is stopped once it has given more. */
const MOST_ROWS = 1000;

const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const editor = byId<HTMLTextAreaElement>('sql');
const runButton = byId<HTMLButtonElement>('run');
const cancelButton = byId<HTMLButtonElement>('cancel');
const status = byId('status');
const errorBox = byId('error');

const counted = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

let running: AbortController | undefined;

function showError(thrown: unknown): void {
  errorBox.textContent = thrown instanceof Error ? thrown.message : String(thrown);
  errorBox.hidden = false;
  status.textContent = 'Failed';
}

async function listTables(db: Database): Promise<void> {
  const describe = async ([table]: unknown[]) => {
    const columns = await db.query<Field>('DESCRIBE TABLE {table:Identifier}', { params: { table } });
    const lines = columns.rows().map(({ name, type }) => element('div', name, element('small', type)));
    return Object.assign(element('details', element('summary', String(table)), ...lines), { open: true });
  };
  const tables = (await db.query('SHOW TABLES')).arrays();
  byId('tables').replaceChildren(...(await Promise.all(tables.map(describe))));
}

async function showResult(db: Database, sql: string, signal: AbortSignal): Promise<void> {
  const startedAt = performance.now();
  let rowsRead = 0;
  const onProgress = (progress: Progress) => {
    rowsRead = progress.rowsRead;
    const share = progress.totalRows > 0 ? ` (${Math.floor((100 * rowsRead) / progress.totalRows)}%)` : '';
    status.textContent = `Running: read ${counted(rowsRead, 'row')}${share}`;
  };
  let schema: Field[] = [];
  let rows: unknown[][] = [];
  let totals: unknown[] | undefined;
  for await (const block of db.stream(sql, { signal, onProgress })) {
    schema = block.schema;
    rows = rows.concat(block.arrays());
    const totalsRow = block.totals;
    totals = totalsRow && schema.map(({ name }) => totalsRow[name]);
    if (rows.length > MOST_ROWS) break;
  }
  const elapsed = (performance.now() - startedAt).toFixed(1);
  renderTable(byId('result'), schema, rows.slice(0, MOST_ROWS), totals);
  const shown = rows.length > MOST_ROWS ? `The first ${counted(MOST_ROWS, 'row')}` : counted(rows.length, 'row');
  status.textContent = `${shown} in ${elapsed} ms, from ${counted(rowsRead, 'row')} read`;
}

async function run(db: Database, sql = editor.value): Promise<void> {
  running?.abort();
  const controller = (running = new AbortController());
  editor.value = sql;
  errorBox.hidden = true;
  cancelButton.disabled = false;
  status.textContent = 'Running';
  byId('result').replaceChildren();
  try {
    await showResult(db, sql, controller.signal);
  } catch (thrown) {
    if (running !== controller) return;
    if (controller.signal.aborted) status.textContent = 'Cancelled';
    else showError(thrown);
  }
  cancelButton.disabled = true;
  await listTables(db);
}

async function addFile(db: Database, picker: HTMLInputElement): Promise<void> {
  const file = picker.files?.[0];
  if (!file) return;
  picker.value = '';
  status.textContent = `Reading ${file.name}`;
  await run(db, `SELECT *\nFROM \`${await loadFile(db, file)}\`\nLIMIT 100`);
}

async function start(): Promise<void> {
  const db = await open();
  byId('engine').textContent = [counted(db.threads, 'thread'), db.info.reason].filter(Boolean).join('. ');
  await loadSamples(db);
  const runSql = (sql?: string) => void run(db, sql).catch(showError);
  const link = ([title, sql]: [string, string]) =>
    Object.assign(element('button', title), { onclick: () => runSql(sql) });
  byId('examples').append(...Object.entries(examples).map(link));
  runButton.onclick = () => runSql();
  cancelButton.onclick = () => running?.abort();
  editor.onkeydown = (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    runSql();
  };
  const picker = byId<HTMLInputElement>('file');
  picker.onchange = () => void addFile(db, picker).catch(showError);
  runButton.disabled = false;
  runSql(Object.values(examples)[0]);
}

start().catch(showError);
