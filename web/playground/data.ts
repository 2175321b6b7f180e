// Fills the playground's tables.

import type { Database } from 'headrace';

interface Flight {
  date: string;
  delay: number;
  distance: number;
  origin: string;
  destination: string;
}

async function download(name: string): Promise<Response> {
  const response = await fetch(`data/${name}`);
  if (!response.ok) throw new Error(`Cannot fetch ${response.url}: the server answered ${response.status}`);
  return response;
}

/** Makes a table of a file, named after it, and gives that name. */
export async function loadFile(db: Database, name: string, contents: Blob): Promise<string> {
  const table = name
    .replace(/\.\w+$/, '')
    .replace(/\W/g, '_')
    .replace(/^(?=\d|$)/, '_');
  await db.registerFile(name, contents);
  await db.exec('CREATE TABLE {table:Identifier} ENGINE = Memory AS SELECT * FROM file({name:String})', {
    params: { table, name },
  });
  return table;
}

export async function loadSamples(db: Database): Promise<void> {
  const [flights, airports] = await Promise.all([download('flights-20k.json'), download('airports.csv')]);
  await db.exec(`
    CREATE TABLE flights (departure DateTime, origin String, destination String, distance UInt16, delay Int16)
    ENGINE = MergeTree ORDER BY departure`);
  const rows = ((await flights.json()) as Flight[]).map(({ date, ...flight }) => ({
    ...flight,
    departure: `${date.replaceAll('/', '-')}:00`,
  }));
  await db.insert('flights', rows);
  await loadFile(db, 'airports.csv', await airports.blob());
}
