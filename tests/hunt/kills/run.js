// npm run hunt:kills -- [node] [chromium] [--kills N] [--seed N]

import { parseArgs } from 'node:util';

import { fail } from '../../../web/scripts/shell.js';
import { killProcesses } from './processes.js';
import { killTabs } from './tabs.js';

const HUNTS = { node: killProcesses, chromium: killTabs };

const { values, positionals } = parseArgs({
  options: { kills: { type: 'string', default: '500' }, seed: { type: 'string', default: '1' } },
  allowPositionals: true,
});

for (const name of positionals.length > 0 ? positionals : Object.keys(HUNTS)) {
  if (!HUNTS[name]) fail(`The kills are in node or chromium, not ${name}`);
  const startedAt = performance.now();
  const { counts, faults } = await HUNTS[name]({ kills: Number(values.kills), seed: Number(values.seed) });
  console.log(`${name}: ${faults.length} faults in ${Math.round((performance.now() - startedAt) / 1000)} s`);
  for (const [what, count] of Object.entries(counts).sort()) console.log(`  ${what}: ${count}`);
  for (const fault of faults) console.log(fault);
  if (faults.length > 0) process.exitCode = 1;
}
