// The package beside Kysely, Mosaic, React on a server, Vue, and Node's own habits.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { getEventListeners } from 'node:events';
import { it } from 'node:test';
import { Coordinator, queryFieldInfo } from '@uwdata/mosaic-core';
import * as mosaic from '@uwdata/mosaic-sql';
import { sql } from 'headrace';
import { HeadraceDialect } from 'headrace/kysely';
import { headraceConnector } from 'headrace/mosaic';
import { HeadraceProvider, useQuery } from 'headrace/react';
import { Kysely, Migrator } from 'kysely';
import { jsonArrayFrom, jsonBuildObject, jsonObjectFrom } from 'kysely/helpers/postgres';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { ref } from 'vue';
import { inRoot } from '../../web/scripts/shell.js';
import { failsWith, withOpen } from './support.js';

const using = (use, options) => withOpen({ threads: 1, ...options }, use);

it('Kysely migrates, writes, reads and rolls back', () =>
  using(async (db) => {
    const kysely = new Kysely({ dialect: new HeadraceDialect(db) });
    const up = ({ schema }) =>
      schema
        .createTable('people')
        .addColumn('id', 'serial', (column) => column.primaryKey())
        .addColumn('name', 'varchar(40)', (column) => column.notNull().unique())
        .addColumn('odd\\"', 'timestamp')
        .execute();
    const migrator = new Migrator({ db: kysely, provider: { getMigrations: async () => ({ first: { up } }) } });
    assert.deepEqual(await migrator.migrateToLatest(), {
      results: [{ migrationName: 'first', direction: 'Up', status: 'Success' }],
    });
    assert.deepEqual(await migrator.migrateToLatest(), { results: [] });

    const people = [{ name: "O'Neil\\", 'odd\\"': new Date(5) }, { name: 'Li' }];
    assert.deepEqual(await kysely.insertInto('people').values(people).returning('id').execute(), [
      { id: 1 },
      { id: 2 },
    ]);
    const updated = await kysely.updateTable('people').set({ name: 'Lu' }).where('id', 'in', [2, 9]).executeTakeFirst();
    assert.equal(updated.numUpdatedRows, 1n);
    const undone = kysely.transaction().execute(async (tx) => {
      await tx.deleteFrom('people').where('id', '=', 1).execute();
      await tx.insertInto('people').values({ name: 'Lu' }).execute();
    });
    await assert.rejects(undone, { name: 'HeadraceError' });
    const all = kysely.selectFrom('people').selectAll().orderBy('id').limit(5);
    const expected = [
      { id: 1, ...people[0] },
      { id: 2, name: 'Lu', 'odd\\"': null },
    ];
    assert.deepEqual(await all.execute(), expected);
    for await (const row of all.stream()) assert.deepEqual(row, expected.shift());
    const [{ name, columns }, ...others] = await kysely.introspection.getTables();
    assert.deepEqual(
      [name, columns.map((column) => column.isNullable), others, expected],
      ['people', [false, false, true], [], []],
    );
  }));

it('Kysely nests related rows', () =>
  using(async (db) => {
    await db.insert('people', [{ id: 1 }, { id: 2 }]);
    await db.insert('pets', [
      { owner: 1, name: 'Rex' },
      { owner: 1, name: 'Kit' },
    ]);
    const petsOf = (eb) => eb.selectFrom('pets').select('name').whereRef('owner', '=', 'people.id').orderBy('name');
    const rows = await new Kysely({ dialect: new HeadraceDialect(db) })
      .selectFrom('people')
      .select((eb) => [
        jsonBuildObject({ id: eb.ref('id') }).as('person'),
        jsonArrayFrom(petsOf(eb)).as('pets'),
        jsonObjectFrom(petsOf(eb).limit(1)).as('first'),
      ])
      .orderBy('id')
      .execute();
    assert.deepEqual(rows, [
      { person: { id: 1 }, pets: [{ name: 'Kit' }, { name: 'Rex' }], first: { name: 'Kit' } },
      { person: { id: 2 }, pets: [], first: null },
    ]);
  }));

it('Mosaic loads, describes and aggregates', () =>
  using(async (db) => {
    const coordinator = new Coordinator(headraceConnector(Promise.resolve(db)), { logger: null });
    await db.registerFile('a.csv', 'day,n,tag\n2024-01-05,1.5,a\n2024-01-20,4,b\n2024-03-01,8,a\n');
    await coordinator.exec([mosaic.loadCSV('t', 'a.csv'), mosaic.loadObjects('o', [{ n: 1 }, { n: 2 }])]);
    const fields = await queryFieldInfo(coordinator, [{ table: 't', column: '*' }]);
    assert.deepEqual(
      fields.map(({ column, type }) => `${column} ${type}`),
      ['day date', 'n number', 'tag string'],
    );
    const [{ sqlType, max, nulls }] = await queryFieldInfo(coordinator, [
      { table: 't', column: 'n', stats: ['max', 'nulls'] },
    ]);
    assert.deepEqual([sqlType, max, nulls], ['DOUBLE', 8, 0]);
    const query = mosaic.Query.from('t')
      .select({
        month: mosaic.dateBin('day', 'month'),
        ms: mosaic.min(mosaic.epoch_ms('day')),
        low: mosaic.quantile('n', 0.5),
        square: mosaic.pow(mosaic.product('n'), 2),
      })
      .where(mosaic.isBetween('day', [new Date('2024-01-01'), new Date('2024-02-01')]))
      .groupby('month');
    assert.deepEqual((await coordinator.query(query)).toArray(), [
      { month: new Date('2024-01-01'), ms: Date.parse('2024-01-05'), low: 1.5, square: 36 },
    ]);
    assert.deepEqual((await coordinator.query('SELECT n FROM o WHERE n > 5')).toArray(), []);
  }));

it('React renders on a server, with a database or without', () =>
  using(async (db) => {
    const Count = () => (useQuery(sql`SELECT ${1}`).isLoading ? 'Loading' : 'Done');
    for (const given of [undefined, db, Promise.resolve(db)]) {
      assert.equal(renderToString(createElement(HeadraceProvider, { db: given }, createElement(Count))), 'Loading');
    }
    assert.throws(() => renderToString(createElement(Count)), /HeadraceProvider/);
  }));

it("a database, a fragment and a result work from Vue's refs", () =>
  using(async (db) => {
    const result = ref(await ref(db).value.query(ref(sql`SELECT ${[1]} AS n`).value));
    assert.deepEqual(result.value.rows(), [{ n: [1] }]);
  }));

it('dates are Date objects if the database or the call says so', () =>
  using(
    async (db) => {
      const query = "SELECT DATE '0099-03-01' AS d, [toDate('2024-02-29'), NULL] AS ds";
      assert.deepEqual((await db.query(query)).rows(), [
        { d: new Date('0099-03-01'), ds: [new Date('2024-02-29'), null] },
      ]);
      assert.deepEqual((await db.query(query, { dates: 'string' })).rows(), [
        { d: '0099-03-01', ds: ['2024-02-29', null] },
      ]);
      await failsWith(db.query(query, { dates: 'date' }), 'BAD_ARGUMENTS');
    },
    { dates: 'Date' },
  ));

it('calls that share a signal share one listener, and leave none', () =>
  using(async (db) => {
    const { signal } = new AbortController();
    const calls = Array.from({ length: 50 }, () => db.query('SELECT 1', { signal }));
    const stops = Array.from({ length: 20 }, () => db.watch('SELECT 1', () => {}, { signal }));
    assert.equal(getEventListeners(signal, 'abort').length, 1);
    await Promise.all(calls);
    for (const stop of stops) stop();
    assert.equal(getEventListeners(signal, 'abort').length, 0);
  }));

it('an uncaught error prints no long line', () => {
  const program = "const db = await (await import('headrace')).open({ threads: 1 }); await db.query('SELECT nothing');";
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: inRoot(),
    encoding: 'utf8',
  });
  assert.match(stderr, /UNKNOWN_IDENTIFIER/);
  assert.ok(
    stderr.split('\n').every((line) => line.length < 300),
    stderr,
  );
});
