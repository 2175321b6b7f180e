// The sample tables, from the vega-datasets package, and the database that examples write to.

import { signal } from '@preact/signals';
import type { Progress } from 'headrace';

import { bytes } from '../format.js';
import { database, isKept, PAGE_SETTINGS } from './database.js';
import { claimedNames, fileDefaults, loadProgress } from './files.js';
import { schemaChanged, type TableInfo, tables } from './schema.js';
import { readStored, writeStored } from './stored.js';
import { runTask, type Task } from './tasks.js';

const samples = {
  flights: {
    url: new URL('../../../node_modules/vega-datasets/data/flights-3m.parquet', import.meta.url),
    columns: 'date DateTime, origin String, destination String, distance UInt16, delay Int16',
    key: 'date',
  },
  airports: {
    url: new URL('../../../node_modules/vega-datasets/data/airports.csv', import.meta.url),
    columns: 'iata String, name String, city String, state String, country String, latitude Float64, longitude Float64',
    key: 'iata',
  },
  weather: {
    url: new URL('../../../node_modules/vega-datasets/data/weather.csv', import.meta.url),
    columns:
      'location String, date Date, precipitation Float64, temp_max Float64, temp_min Float64, wind Float64, weather String',
    key: '(location, date)',
  },
};

type Sample = keyof typeof samples;
type Home = 'default' | 'examples';

const names = Object.keys(samples) as Sample[];
const EXAMPLE_TABLES = [...names, 'departures', 'departure_totals'];

/** By database and name. */
const loading = new Map<string, Promise<unknown>>();
/** The sizes of the samples as they were loaded, which tell whether the visitor has changed them. */
const loadedSizes = signal<Partial<Record<string, string>>>({});
let startup: Promise<void> | undefined;
let hasStarted = false;

const sizeOf = ({ rows, bytes }: TableInfo) => `${rows} ${bytes}`;

const tableAt = (home: Home, name: Sample) =>
  tables.value.find((table) => table.database === home && table.name === name);

const hasColumnsOf = (name: Sample, table: TableInfo | undefined) =>
  table?.columns.map((column) => `${column.name} ${column.type}`).join(', ') === samples[name].columns;

/** Whether the page made the table, and can make it again. */
export function isProvided(table: TableInfo): boolean {
  if (table.database === 'examples') return EXAMPLE_TABLES.includes(table.name);
  const path = `${table.database}.${table.name}`;
  return loadedSizes.value[path] === sizeOf(table) || loading.has(path);
}

async function download(url: URL, { progress, stop }: Task): Promise<Blob> {
  const response = await fetch(url, { signal: stop.signal });
  if (!response.ok || !response.body) throw new Error(`${url.href} answered ${response.status}`);
  const size = Number(response.headers.get('Content-Length'));
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller) {
      received += piece.length;
      progress.value = { share: received <= size ? received / size : undefined, detail: bytes(received) };
      controller.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter)).blob();
}

/** One statement makes and fills the table, so a reload leaves it whole or absent. Another tab may be first. */
async function load(home: Home, name: Sample, task: Task): Promise<void> {
  const { url, columns, key } = samples[name];
  const path = `${home}.${name}`;
  const file = await download(url, task);
  const db = await database();
  const rows = `SELECT ${columns.replace(/ \w+(?=,|$)/g, '')} FROM file('${path}-sample', 'auto', '${columns}')`;
  await schemaChanged();
  const existing = tableAt(home, name);
  if (existing && (existing.rows !== 0 || !hasColumnsOf(name, existing))) return;
  const statement = existing
    ? `INSERT INTO ${path} ${rows} WHERE (SELECT count() FROM ${path}) = 0`
    : `CREATE TABLE IF NOT EXISTS ${path} (${columns}) ENGINE = MergeTree ORDER BY ${key} AS ${rows}`;
  await db.registerFile(`${path}-sample`, file);
  try {
    const onProgress = (read: Progress) => (task.progress.value = loadProgress(read, file.size));
    const settings = { ...(await fileDefaults(db)), ...PAGE_SETTINGS };
    await db.exec(`CREATE DATABASE IF NOT EXISTS ${home}; ${statement}`, {
      signal: task.stop.signal,
      onProgress,
      settings,
    });
    await schemaChanged();
    const table = tableAt(home, name);
    if (table) loadedSizes.value = { ...loadedSizes.value, [path]: sizeOf(table) };
  } finally {
    await db.unregisterFile(`${path}-sample`);
  }
}

function startLoading(home: Home, name: Sample): Promise<unknown> {
  const path = `${home}.${name}`;
  const started = loading.get(path);
  if (started) return started;
  if (home === 'default') claimedNames.add(name);
  const done = runTask(`Loading ${name}`, (task) => load(home, name, task)).finally(() => {
    loading.delete(path);
    if (home === 'default') claimedNames.delete(name);
    return schemaChanged();
  });
  loading.set(path, done);
  return done;
}

const isLeftEmpty = (name: Sample) =>
  tableAt('default', name)?.rows === 0 && hasColumnsOf(name, tableAt('default', name));

/** An empty database gets all. A kept one gets those that a reload interrupted, but not those that were dropped. */
function dueSamples(): Sample[] {
  if (tables.value.length === 0) return names;
  // Without the list, the database is from a release that made a sample's table before it filled it.
  const due = readStored<Sample[]>('samples-due') ?? names.filter(isLeftEmpty);
  return due.filter((name) => !tableAt('default', name) || isLeftEmpty(name));
}

function loadDueSamples(): void {
  hasStarted = true;
  const due = new Set(dueSamples());
  const noteDue = () => isKept.value && writeStored('samples-due', [...due]);
  noteDue();
  for (const name of due) {
    void startLoading('default', name).then(() => {
      // A download also fails when the page is being left, and is then still due.
      if (tableAt('default', name)?.rows) due.delete(name);
      noteDue();
    });
  }
}

/** Resolves once it is known which samples there are, or will be. */
export function startSamples(): Promise<void> {
  // The top bar tells of an engine that does not start.
  return (startup = database().then(schemaChanged).then(loadDueSamples, console.warn));
}

/** An example as it must be written now. Where a sample's name is gone or is the visitor's, it reads its own copy. */
export function withSamples(sql: string): string {
  const isAtHand = (name: Sample) => {
    const table = tables.value.find(({ label }) => label === name);
    if (table) return hasColumnsOf(name, table);
    return loading.has(`default.${name}`) || !hasStarted;
  };
  return sql.replace(/\b(FROM|JOIN) (flights|airports|weather)\b/g, (whole, keyword: string, name: Sample) =>
    isAtHand(name) ? whole : `${keyword} examples.${name}`,
  );
}

/** Waits for the samples that a query may name. With `restores`, loads the examples' own copies that it names. */
export async function samplesFor(sql: string, restores = false): Promise<void> {
  await startup;
  const named = names.filter((name) => sql.includes(name));
  for (const name of named) {
    if (restores && sql.includes(`examples.${name}`) && !tableAt('examples', name)) void startLoading('examples', name);
  }
  const paths = named.flatMap((name) => [`default.${name}`, `examples.${name}`]);
  await Promise.all(paths.flatMap((path) => loading.get(path) ?? []));
}
