// A process that works on a database until it is killed.

import { writeSync } from 'node:fs';

import { open } from 'headrace';

import { MEMORY_LIMIT, work } from './workload.js';

const { persist, threads, ...plan } = JSON.parse(process.argv[2]);
const report = (event) => writeSync(1, `${JSON.stringify(event)}\n`);
try {
  const db = await open({ persist, threads, memoryLimit: MEMORY_LIMIT, onDownload: () => report({ phase: 'open' }) });
  await work(db, plan, report);
} catch (error) {
  report({ fault: error.message });
}
