// npm run hunt:allocations -- [--stride N]

import { parseArgs } from 'node:util';

import { open } from 'headrace';

import { STATEMENTS, sweep } from './sweep.js';

const { values } = parseArgs({ options: { stride: { type: 'string', default: '1' } } });

for (const threads of [1, 2]) {
  const db = await open({ threads });
  for (const name of STATEMENTS.keys()) {
    console.log(`${db.info.build}: ${await sweep(db, name, Number(values.stride))} refusals in ${name}`);
  }
  await db.close();
}
