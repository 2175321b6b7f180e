// npm run bench:docs: writes the results in the benchmark's --json files into docs/performance.md and its chart.

import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { fail, inRoot } from '../../../web/scripts/shell.js';
import { ratioChart } from './chart.js';
import { isCompared, resultsMarkdown } from './tables.js';

const PAGE = inRoot('docs/performance.md');
const CHART = 'performance.svg';
const MARKED = /(?<=<!-- results: .* -->\n)[^]*(?=<!-- end of results -->)/;

const read = (file) => JSON.parse(readFileSync(path.resolve(process.env.INIT_CWD ?? '.', file), 'utf8'));
const suites = process.argv.slice(2).flatMap(read);
if (!suites.some(isCompared))
  fail('npm run bench:docs -- <JSON file>...\nAt least one must be of a run with the peer.');
const page = readFileSync(PAGE, 'utf8');
if (!MARKED.test(page)) fail(`${PAGE} has lost the comments that mark its results.`);

writeFileSync(
  PAGE,
  page.replace(MARKED, () => `\n${resultsMarkdown(suites, CHART)}\n\n`),
);
writeFileSync(inRoot('docs', CHART), ratioChart(suites.filter(isCompared)));
console.log(`Wrote docs/performance.md and docs/${CHART}`);
