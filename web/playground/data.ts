// Fills the playground's tables.

import type { Database } from 'headrace';

/** Makes a table of a file, named after it, and gives that name. */
export async function loadFile(db: Database, file: File): Promise<string> {
  const table = file.name
    .replace(/\.\w+(\.gz|\.zst)?$/, '')
    .replace(/\W/g, '_')
    .replace(/^(?=\d|$)/, '_');
  await db.load(table, file);
  return table;
}

export async function loadSamples(db: Database): Promise<void> {
  await db.exec(`
    CREATE TABLE flights (date DateTime, origin String, destination String, distance UInt16, delay Int16)
    ENGINE = Memory`);
  await Promise.all([db.load('flights', 'data/flights-3m.parquet'), db.load('airports', 'data/airports.csv')]);
}
