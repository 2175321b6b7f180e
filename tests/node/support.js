// What the Node tests share. They run on the built package, through its own name.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe } from 'node:test';

import { HeadraceError, open } from 'headrace';

/** Declares tests once for each build. `db` stands for a database that is open while they run. */
export function onBothBuilds(title, declare) {
  for (const threads of [1, 2]) {
    describe(`${title}, ${threads === 1 ? 'st' : 'mt'}`, () => {
      let opened;
      before(async () => (opened = await open({ threads })));
      after(() => opened.close());
      const member = (_, name) => (typeof opened[name] === 'function' ? opened[name].bind(opened) : opened[name]);
      declare(new Proxy({}, { get: member }), threads);
    });
  }
}

export async function valueOf(db, sql, options) {
  return (await db.query(sql, options)).arrays()[0][0];
}

export function failsWith(promise, type, message = /./) {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof HeadraceError, error);
    assert.equal(error.type, type, error.message);
    assert.match(error.message, message);
    return true;
  });
}

export const ENDLESS = 'SELECT max(number) FROM system.numbers';

/** A folder that goes when the test ends. */
export function newFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), 'headrace-'));
  context.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function withOpen(options, use) {
  const db = await open(options);
  return use(db).finally(() => db.close());
}
