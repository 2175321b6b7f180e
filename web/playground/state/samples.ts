// The sample tables, from the vega-datasets package.

import { HeadraceError, type Progress } from 'headrace';

import { bytes } from '../format.js';
import { database } from './database.js';
import { claimedNames, loadProgress } from './files.js';
import { schemaChanged, tables } from './schema.js';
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
    columns: `location String, date Date, precipitation Float64, temp_max Float64, temp_min Float64, wind Float64,
      weather String`,
    key: '(location, date)',
  },
};

type Sample = keyof typeof samples;

const names = Object.keys(samples) as Sample[];
const loading = new Map<Sample, Promise<unknown>>();
let startup: Promise<void> | undefined;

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

async function load(name: Sample, task: Task): Promise<void> {
  const { url, columns, key } = samples[name];
  const [db, file] = await Promise.all([database(), download(url, task)]);
  try {
    await db.exec(`CREATE TABLE ${name} (${columns}) ENGINE = MergeTree ORDER BY ${key}`);
  } catch (thrown) {
    // Another tab is loading it into the kept database.
    if (thrown instanceof HeadraceError && thrown.type === 'TABLE_ALREADY_EXISTS') return;
    throw thrown;
  }
  try {
    const onProgress = (read: Progress) => (task.progress.value = loadProgress(read, file.size));
    await db.load(name, file, { signal: task.stop.signal, onProgress });
  } catch (thrown) {
    await db.exec(`DROP TABLE ${name}`);
    throw thrown;
  } finally {
    await schemaChanged();
  }
}

function startLoading(name: Sample): void {
  if (loading.has(name) || tables.value.some((table) => table.label === name)) return;
  claimedNames.add(name);
  const done = runTask(`Loading ${name}`, (task) => load(name, task)).finally(() => {
    loading.delete(name);
    claimedNames.delete(name);
  });
  loading.set(name, done);
}

export function loadSamplesIfEmpty(): void {
  const loadAll = () => void (tables.value.length === 0 && names.forEach(startLoading));
  // The top bar tells of an engine that does not start.
  startup = database().then(schemaChanged).then(loadAll, console.warn);
}

/** Waits for the samples that a query may name. With `restores`, brings back those that are gone. */
export async function samplesFor(sql: string, restores = false): Promise<void> {
  await startup;
  const named = names.filter((name) => sql.includes(name));
  if (restores) named.forEach(startLoading);
  await Promise.all(named.flatMap((name) => loading.get(name) ?? []));
}
