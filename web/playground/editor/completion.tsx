// Completion of tables, columns, functions and keywords, and a function's documentation on hover.

import { autocompletion, type Completion, type CompletionContext, ifNotIn } from '@codemirror/autocomplete';
import type { CompletionResult } from '@codemirror/autocomplete';
import type { Extension } from '@codemirror/state';
import { hoverTooltip } from '@codemirror/view';
import { render } from 'preact';

import { database } from '../state/database.js';
import { quoteName, type TableInfo, tables } from '../state/schema.js';
import { KEYWORDS, TYPES } from './dialect.js';

interface FunctionDoc {
  name: string;
  aliasOf: string;
  summary: string;
  example: string;
  family: string;
}

let functionDocs: Promise<FunctionDoc[]> | undefined;

function functions(): Promise<FunctionDoc[]> {
  const list = async () => (await database()).sql<FunctionDoc>`
    SELECT name, alias_to AS aliasOf, description AS summary, examples AS example, categories AS family
    FROM system.functions`;
  return (functionDocs ??= list().catch(() => []));
}

function docCard({ name, aliasOf, summary, example }: FunctionDoc): HTMLElement {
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

function columnsOf(table: TableInfo, boost: number): Completion[] {
  return table.columns.map(({ name, type }) => {
    return { label: name, apply: quoteName(name), detail: type, type: 'property', boost };
  });
}

/** The table that a name before a dot stands for, itself or as an alias. */
function tableCalled(qualifier: string, text: string): TableInfo | undefined {
  const aliased = new RegExp(`(\\w+)\`?\\s+(?:AS\\s+)?${qualifier}\\b(?!\\.)`, 'gi');
  const names = [qualifier, ...Array.from(text.matchAll(aliased), (match) => match[1])];
  return tables.value.find((table) => names.includes(table.name));
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/[\p{L}\d_]*/u);
  if (!word || /^\d/.test(word.text)) return null;
  const text = context.state.doc.toString();
  const before = text.slice(Math.max(0, word.from - 100), word.from);
  const offer = (options: Completion[]) => ({ from: word.from, options, validFor: /^[\p{L}\d_]*$/u });

  const qualifier = /(\w+)\.$/.exec(before)?.[1];
  if (qualifier) {
    const table = tableCalled(qualifier, text);
    return table ? offer(columnsOf(table, 0)) : null;
  }
  if (!word.text && !context.explicit) return null;
  const tableNames = tables.value.map((table): Completion => {
    return { label: table.label, apply: table.reference, detail: table.engine, type: 'class', boost: 2 };
  });
  if (/\b(FROM|(?<!ARRAY\s+)JOIN|INTO|TABLE)\s+$/i.test(before)) return offer(tableNames);

  const named = tables.value.filter((table) => text.includes(table.name));
  return offer([
    ...(named.length > 0 ? named : tables.value).flatMap((table) => columnsOf(table, 3)),
    ...tableNames,
    ...KEYWORDS.map((label) => ({ label, type: 'keyword', boost: 1 })),
    ...TYPES.map((label) => ({ label, type: 'type', boost: -1 })),
    ...(await functions()).map((doc) => {
      return { label: doc.name, type: 'function', info: doc.summary ? () => docCard(doc) : undefined };
    }),
  ]);
}

const docsOnHover = hoverTooltip(async ({ state }, position) => {
  const word = state.wordAt(position);
  if (!word || state.sliceDoc(word.to, word.to + 1) !== '(') return null;
  const doc = (await functions()).find(({ name }) => name === state.sliceDoc(word.from, word.to));
  return doc?.summary ? { pos: word.from, end: word.to, create: () => ({ dom: docCard(doc) }) } : null;
});

export const completion: Extension = [
  autocompletion({ override: [ifNotIn(['String', 'LineComment', 'BlockComment', 'QuotedIdentifier'], complete)] }),
  docsOnHover,
];
