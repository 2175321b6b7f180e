// The benchmark's judge must accept any choice among ties, and nothing else.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { disagreement, withoutLimit } from '../bench/page/answers.js';

const REFERENCE = [
  ['a', 9n],
  ['b', 5n],
  ['c', 5n],
  ['d', 5n],
  ['e', 1n],
];

function judge(rows, offset = 0) {
  const columns = [0, 1].map((column) => (row) => REFERENCE[row][column]);
  return disagreement({ types: ['String', 'UInt64'], rows }, { rowCount: 5, columns }, { offset, keys: [1] });
}

it('accepts any of the rows that tie', () => {
  assert.equal(
    judge([
      ['a', 9],
      ['d', 5],
      ['b', 5],
    ]),
    undefined,
  );
  assert.equal(
    judge(
      [
        ['b', 5],
        ['e', 1],
      ],
      3,
    ),
    undefined,
  );
});

it('refuses a wrong value, a wrong order and a repeated row', () => {
  assert.match(
    judge([
      ['a', 9],
      ['b', 6],
    ]),
    /Row 2/,
  );
  assert.match(
    judge([
      ['b', 5],
      ['a', 9],
    ]),
    /Row 1/,
  );
  assert.match(
    judge([
      ['a', 9],
      ['c', 5],
      ['c', 5],
    ]),
    /Row 3/,
  );
});

it('turns sort keys into columns', () => {
  assert.deepEqual(withoutLimit("SELECT extract(day FROM d) FROM t ORDER BY f(a, ',') DESC, 1 LIMIT 5 OFFSET 7;", 1), {
    sql: "SELECT extract(day FROM d), f(a, ',') AS sort_key_0, 1 AS sort_key_1 FROM t ORDER BY f(a, ',') DESC, 1",
    offset: 7,
    keys: [1, 0],
  });
});
