// Reads a suite's folder.

import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { fail } from '../../web/scripts/shell.js';

export function readSuite(folder, data, withPeer) {
  const read = (name) => {
    const file = path.join(folder, name);
    return existsSync(file) ? readFileSync(file, 'utf8') : fail(`The suite has no ${file}`);
  };
  const lines = (name) =>
    read(name)
      .split(/\r?\n/)
      .filter((line) => line.trim());
  const name = path.basename(folder);
  const schema = read('schema.sql');
  const tables = Array.from(schema.matchAll(/CREATE TABLE (\w+)/gi), (match) => match[1]);
  const candidates = data ? [path.join(data, name), data] : [folder];
  const dataFolder = candidates.find((place) => tables.every((table) => existsSync(path.join(place, `${table}.csv`))));
  if (!dataFolder) fail(`Found no ${tables.join('.csv, ')}.csv in ${candidates.join(' or ')}. Pass --data DIR.`);
  const peerQueries = withPeer ? lines('queries.duckdb.sql') : [];
  const queries = lines('queries.sql').map((sql, index) => ({ number: index + 1, sql, peerSql: peerQueries[index] }));
  return { name, schema, peerSchema: withPeer && read('schema.duckdb.sql'), tables, dataFolder, queries };
}

/** `choice` is a list such as `1,5-9`. */
export function chooseQueries(queries, choice) {
  if (!choice) return queries;
  const ranges = choice.split(',').map((range) => range.replace(/q/gi, '').split('-').map(Number));
  const chosen = queries.filter(({ number }) => ranges.some(([from, to = from]) => from <= number && number <= to));
  return chosen.length > 0 ? chosen : fail(`--queries ${choice} names none of the ${queries.length} queries`);
}
