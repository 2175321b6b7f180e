// npm run bench:docs: writes the results in the benchmark's --json files into the README and the docs.

import { readFileSync, writeFileSync } from 'node:fs';

import { fail, fromCaller, inRoot } from '../../../web/scripts/shell.js';
import { recorded } from '../record.js';
import { ratioChart } from './chart.js';
import { headlineMarkdown, isCompared, queriesMarkdown, summaryMarkdown } from './tables.js';

const CHART = 'performance.svg';
const MARKED = /(?<=<!-- results: .* -->\n)[^]*(?=<!-- end of results -->)/;

const read = (file) => JSON.parse(readFileSync(fromCaller(file), 'utf8'));
const suites = process.argv.slice(2).flatMap(read);
if (!suites.some(isCompared))
  fail('npm run bench:docs -- <JSON file>...\nAt least one must be of a run with the peer.');

function rewriteResults(name, markdown) {
  const page = readFileSync(inRoot(name), 'utf8');
  if (!MARKED.test(page)) fail(`${name} has lost the comments that mark its results.`);
  writeFileSync(
    inRoot(name),
    page.replace(MARKED, () => `\n${markdown}\n\n`),
  );
}

rewriteResults('README.md', headlineMarkdown(suites));
rewriteResults('docs/performance.md', summaryMarkdown(suites, recorded()));
writeFileSync(inRoot('docs/performance-queries.md'), `${queriesMarkdown(suites, CHART)}\n`);
writeFileSync(inRoot('docs', CHART), ratioChart(suites.filter(isCompared)));
console.log(`Wrote README.md, docs/performance.md, docs/performance-queries.md and docs/${CHART}`);
