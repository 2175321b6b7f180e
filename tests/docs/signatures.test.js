// Holds the signatures and the tables of options in the manual to the package's declarations.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import ts from 'typescript';

import { inRoot } from '../../web/scripts/shell.js';
import { blocksOfKind, read } from './manual.js';

const entry = inRoot('pkg/index.d.ts');
const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, lib: ['lib.es2022.d.ts'], types: [] });
const checker = program.getTypeChecker();
const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));

const named = (name) => exported.find((symbol) => symbol.name === name);
const membersOf = (name) => checker.getDeclaredTypeOfSymbol(named(name)).getProperties();

/** The declarations of those symbols that are functions, as the manual writes them. */
function signaturesOf(symbols, prefix = '') {
  const listed = (nodes) => nodes.map((node) => node.getText()).join(', ');
  return symbols
    .filter((symbol) => /^[a-z]/.test(symbol.name))
    .flatMap((symbol) =>
      checker
        .getTypeOfSymbol(symbol)
        .getCallSignatures()
        .map(({ declaration: { typeParameters, parameters, type } }) => {
          const generics = typeParameters ? `<${listed(typeParameters)}>` : '';
          return `${prefix}${symbol.name}${generics}(${listed(parameters)}): ${type.getText()}`;
        }),
    );
}

it('shows the signature of every call, as it is declared', () => {
  const declared = [
    ...signaturesOf(exported),
    ...signaturesOf(checker.getTypeOfSymbol(named('sql')).getProperties(), 'sql.'),
    ...signaturesOf(membersOf('Database'), 'db.'),
    ...signaturesOf(membersOf('Result'), 'result.'),
  ];
  const shown = blocksOfKind('signature').flatMap(({ code }) => code.trim().split('\n'));
  assert.deepEqual(shown.sort(), declared.sort());
});

const PAGES_OF_TYPES = {
  'docs/api.md': ['OpenOptions', 'QueryOptions', 'WatchOptions', 'BytesOptions', 'Info'],
  'docs/formats.md': ['LoadOptions'],
  'docs/loading.md': ['LoadResult'],
  'docs/servers.md': ['ServerOptions'],
};

for (const [page, types] of Object.entries(PAGES_OF_TYPES)) {
  it(`${page} names every member of ${types.join(', ')}`, () => {
    const text = read(page);
    const missing = types.flatMap(membersOf).filter(({ name }) => !text.includes(`\`${name}\``));
    assert.deepEqual(
      missing.map(({ name }) => name),
      [],
    );
  });
}
