// The pages of the manual, and their blocks of code. A block's fence says which test takes it.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';

import { inRoot } from '../../web/scripts/shell.js';

/** The file that the examples load. */
export const TRIPS = 'city,km\nOslo,4.2\nLima,9\nOslo,1.8\n';

export const FENCED = /^```(.*)\n([^]*?)^```$/gm;

export const read = (file) => readFileSync(inRoot(file), 'utf8');

const inDocs = readdirSync(inRoot('docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
export const pages = ['README.md', 'CONTRIBUTING.md', ...inDocs.map((name) => `docs/${name}`)];

const FENCES = {
  node: /^(js|sql)$/,
  browser: /^js browser$/,
  /** One file of an app, as in `js file=dashboard/main.js`. */
  appFile: /^\w+ file=(\S+)$/,
  /** A quotation from a file of the repository that another suite runs. */
  excerpt: /^\w+ from=(\S+)$/,
  signature: /^ts$/,
  shell: /^sh$/,
  headers: /^http$/,
  diagram: /^text$/,
};

function blocksOf(page) {
  const text = read(page);
  return [...text.matchAll(FENCED)].map(({ 1: fence, 2: code, index }) => {
    const place = `${page}:${text.slice(0, index).split('\n').length}`;
    const kind = Object.keys(FENCES).find((name) => FENCES[name].test(fence));
    assert.ok(kind, `${place}: no test takes a block of "${fence}". tests/docs/manual.js lists the kinds`);
    return { page, place, kind, fence, path: fence.split('=')[1], code };
  });
}

const blocks = pages.flatMap(blocksOf);

export const blocksOfKind = (kind) => blocks.filter((block) => block.kind === kind);

/**
 * The body of a function that has `load`. `// => value` after a statement of one line shows its result, and the function
 * gives each result beside the one shown. It waits for those in callbacks, where a failed assertion would be swallowed.
 */
export function asFunctionBody(code) {
  let count = 0;
  function record(_, name, expression, shown) {
    count += 1;
    return name ? `const ${name} = ${expression}; $record(${name}, ${shown});` : `$record(${expression}, ${shown});`;
  }
  const body = code
    .replace(/^import (\{.*\}) from (.*);$/gm, 'const $1 = await load($2);')
    .replace(/^ *(?:const (\w+) = )?(.*);\s*\/\/ => (.*)$/gm, record);
  assert.doesNotMatch(body, /\/\/ =>/, 'A result must follow a statement of one line');
  return `return (async () => {
    const $results = [];
    const $record = (found, shown) => $results.push({ found, shown });
    { ${body} \n}
    while ($results.length < ${count}) await new Promise((resolve) => setTimeout(resolve, 10));
    return $results;
  })();`;
}

export function assertAsShown(results) {
  for (const { found, shown } of results) assert.deepEqual(found, shown);
}
