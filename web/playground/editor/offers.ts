// What completion offers at the cursor.

import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import type { Field } from 'headrace';

import { database, PAGE_SETTINGS } from '../state/database.js';
import { quoteName, tables } from '../state/schema.js';
import { nameAt } from './brackets.js';
import { docCard, functions } from './function-docs.js';
import { KEYWORDS, TYPES } from './language.js';
import { type Scope, scopeAt, type Source } from './scope.js';
import { tokensOf } from './statements.js';

/** The engine has no table that lists these. */
const TABLE_FUNCTIONS =
  'dictionary file format generate_series null numbers numbers_mt remote unnest url values view zeros zeros_mt';
const BUILT_IN_TABLES = {
  system: 'columns databases functions metrics numbers numbers_mt one parts settings tables zeros zeros_mt',
  information_schema: 'columns key_column_usage schemata table_constraints tables views',
};

/** A long write holds DESCRIBE up, and completion goes on without it. */
const DESCRIBE_TIMEOUT_MS = 1500;

const isSameName = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();

function offerOf(name: string, type: string, boost: number, detail?: string): Completion {
  return { label: name, apply: quoteName(name), type, boost, detail };
}

const columnOffer = ({ name, type }: Field) => offerOf(name, 'property', 3, type);

/** Only the engine knows the columns of a WITH table, a subquery or a table function. */
async function columnsOf({ sql }: Source, { withItems, withTables }: Scope): Promise<Field[]> {
  const [first, second] = sql.split(/\s+/);
  const stored = tables.value.find(({ reference }) => reference === first && !second?.startsWith('('));
  if (stored && !withTables.includes(stored.name)) return stored.columns;
  const withClause = withItems.length > 0 ? `WITH ${withItems.join(', ')}` : '';
  const options = { settings: { ...PAGE_SETTINGS, readonly: 1 }, signal: AbortSignal.timeout(DESCRIBE_TIMEOUT_MS) };
  try {
    return (await (await database()).query<Field>(`DESCRIBE (${withClause} SELECT * FROM ${sql})`, options)).rows();
  } catch {
    // It is still being written.
    return [];
  }
}

function tablesOf(databaseName: string): Completion[] {
  const builtIn = Object.entries(BUILT_IN_TABLES).find(([name]) => isSameName(name, databaseName));
  if (builtIn) return builtIn[1].split(' ').map((name) => offerOf(name, 'class', 2));
  const found = tables.value.filter((table) => isSameName(table.database, databaseName));
  return found.map(({ name, engine }) => offerOf(name, 'class', 2, engine));
}

function tableOffers({ withTables }: Scope): Completion[] {
  return [
    ...withTables.map((name) => offerOf(name, 'class', 3, 'WITH')),
    ...tables.value.map(({ label, reference, engine }) => ({
      ...offerOf(label, 'class', 2, engine),
      apply: reference,
    })),
    ...Object.keys(BUILT_IN_TABLES).map((name) => offerOf(name, 'namespace', 0, 'database')),
    ...TABLE_FUNCTIONS.split(' ').map((label) => ({ label, type: 'function', detail: 'table function' })),
  ];
}

async function expressionOffers(scope: Scope): Promise<Completion[]> {
  // Before FROM is written, any table may be meant.
  const columns =
    scope.sources.length > 0
      ? await Promise.all(scope.sources.map((source) => columnsOf(source, scope)))
      : tables.value.map((table) => table.columns);
  const names = [
    ...scope.sources.flatMap(({ name }) => (name ? [offerOf(name, 'class', 2)] : [])),
    ...scope.aliases.map((name) => offerOf(name, 'variable', 4, 'alias')),
    ...columns.flat().map(columnOffer),
  ];
  return [
    ...new Map(names.map((offer) => [offer.label, offer])).values(),
    ...KEYWORDS.map((label) => ({ label, type: 'keyword', boost: 1 })),
    ...TYPES.map((label) => ({ label, type: 'type', boost: -1 })),
    ...(await functions()).map((doc) => {
      return { label: doc.name, type: 'function', info: doc.summary ? () => docCard(doc) : undefined };
    }),
  ];
}

async function qualifiedOffers(qualifier: string, scope: Scope): Promise<Completion[]> {
  const source =
    scope.sources.find(({ name }) => isSameName(name, qualifier)) ??
    ([...scope.withTables, ...tables.value.map(({ label }) => label)].includes(qualifier)
      ? { sql: quoteName(qualifier) }
      : undefined);
  return source && !scope.expectsTable ? (await columnsOf(source, scope)).map(columnOffer) : tablesOf(qualifier);
}

export async function offersAt(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/[\p{L}\d_]*/u);
  if (!word || /^\d/.test(word.text)) return null;
  const sql = context.state.doc.toString();
  const tokens = tokensOf(sql);
  const result = (options: Completion[]) => ({ from: word.from, options, validFor: /^[\p{L}\d_]*$/u });

  const dot = tokens.findIndex(({ upper, to }) => upper === '.' && to === word.from);
  if (dot >= 0) {
    const qualifier = nameAt(tokens[dot - 1]);
    return qualifier ? result(await qualifiedOffers(qualifier, scopeAt(sql, tokens[dot - 1].from))) : null;
  }
  if (!word.text && !context.explicit) return null;
  const scope = scopeAt(sql, word.from);
  return result(scope.expectsTable ? tableOffers(scope) : await expressionOffers(scope));
}
