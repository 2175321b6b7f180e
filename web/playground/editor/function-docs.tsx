// The engine's functions, and the card that documents one.

import { hoverTooltip } from '@codemirror/view';
import { render } from 'preact';

import { database, rowsOf } from '../state/database.js';

interface FunctionDoc {
  name: string;
  aliasOf: string;
  summary: string;
  example: string;
}

let functionDocs: Promise<FunctionDoc[]> | undefined;

export function functions(): Promise<FunctionDoc[]> {
  const list = async () =>
    rowsOf<FunctionDoc>(
      await database(),
      'SELECT name, alias_to AS aliasOf, description AS summary, examples AS example FROM system.functions',
    );
  return (functionDocs ??= list().catch(() => []));
}

export function docCard({ name, aliasOf, summary, example }: FunctionDoc): HTMLElement {
  const card = Object.assign(document.createElement('div'), { className: 'function-doc' });
  render(
    <>
      <strong>{aliasOf ? `${name} → ${aliasOf}` : name}</strong>
      <p>{summary.split('`').map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</p>
      {example && <pre>{example}</pre>}
    </>,
    card,
  );
  return card;
}

export const docsOnHover = hoverTooltip(async ({ state }, position) => {
  const word = state.wordAt(position);
  if (!word || state.sliceDoc(word.to, word.to + 1) !== '(') return null;
  const doc = (await functions()).find(({ name }) => name === state.sliceDoc(word.from, word.to));
  return doc?.summary ? { pos: word.from, end: word.to, create: () => ({ dom: docCard(doc) }) } : null;
});
