// Checks that what the manual names is there: the targets of links, the scripts and files of commands, quoted code.
// The commands themselves take minutes, and other suites run them: `tests/apps` packs and installs the package.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';

import { ISOLATION } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { blocksOfKind, FENCED, pages, read } from './manual.js';

const manifest = JSON.parse(read('package.json'));
const proseOf = (page) => read(page).replace(FENCED, '');

function anchorsOf(page) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

it('has no broken link', () => {
  const broken = [...pages, 'CHANGELOG.md', 'examples/README.md'].flatMap((page) => {
    const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
    const links = [...prose.matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)];
    const isBroken = ([, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return !existsSync(inRoot(target)) || (anchor && !anchorsOf(target).includes(anchor));
    };
    return links.filter(isBroken).map(([link]) => `${page}: ${link}`);
  });
  assert.deepEqual(broken, []);
});

it('has no indented block, which no test would take', () => {
  const indented = pages.filter((page) => /\n\n {4}|^ +```/m.test(proseOf(page)));
  assert.deepEqual(indented, []);
});

function isScript(name, rest) {
  const script = manifest.scripts[name];
  if (!script) return false;
  const file = script.match(/^node (\S+)/)?.[1];
  if (!file) return true;
  // The options of the build are declared in package.js.
  const source = read(file) + read('web/scripts/package.js');
  return [...rest.matchAll(/--([a-z-]+)/g)].every(([, option]) => source.includes(option));
}

const isInstallable = (name) =>
  name.endsWith(`/${manifest.name}-${manifest.version}.tgz`) || name in manifest.devDependencies;

const COMMANDS = [
  [/^npm (?:run )?(?!install|pack)([\w:]+)(.*)$/, isScript],
  [/^npm pack$/, () => 'prepack' in manifest.scripts],
  [/^npm install git\+<.*>$/, () => 'prepare' in manifest.scripts],
  [/^npm install (.+)$/, (names) => names.split(' ').every(isInstallable)],
  [/^npx (\w+)$/, (name) => existsSync(inRoot('node_modules/.bin', name))],
  [
    /^(\w+)=\S+ cargo test -p headrace-(\w+) --test (\w+)$/,
    (variable, crate, test) => read(`crate/${crate}/tests/${test}.rs`).includes(`"${variable}"`),
  ],
];

for (const { place, code } of blocksOfKind('shell')) {
  it(`the commands at ${place} name what there is`, () => {
    for (const line of code.trim().split('\n')) {
      const command = line.replace(/ +#.*/, '');
      const [pattern, holds] = COMMANDS.find(([form]) => form.test(command)) ?? assert.fail(`Unknown: ${command}`);
      assert.ok(holds(...command.match(pattern).slice(1)), command);
    }
  });
}

for (const { place, path: file, code } of blocksOfKind('excerpt')) {
  it(`the code at ${place} is in ${file}`, () => {
    const withoutSpaces = (text) => text.replace(/\s/g, '');
    assert.ok(withoutSpaces(read(file)).includes(withoutSpaces(code)));
  });
}

for (const { place, code } of blocksOfKind('headers')) {
  it(`the headers at ${place} are those that isolate the browser tests`, () => {
    const lines = code.trim().split('\n');
    assert.deepEqual(Object.fromEntries(lines.map((line) => line.split(': '))), ISOLATION);
  });
}
